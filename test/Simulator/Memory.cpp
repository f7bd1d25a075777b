//===- Memory.cpp - Memory, and the rules for using it --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Memory.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

uint64_t GlobalMemory::allocate(size_t bytes) {
  constexpr size_t kMaxBytes = size_t(8) << 30;
  if (bytes == 0 || bytes > kMaxBytes)
    return 0;
  allocations.emplace_back(bytes, '\xff');
  return kGlobalStart + ((allocations.size() - 1) << kRangeBits);
}

bool GlobalMemory::free(uint64_t address) {
  if (!find(address, 1) || address % (uint64_t(1) << kRangeBits) != 0)
    return false;
  allocations[(address - kGlobalStart) >> kRangeBits] = std::vector<char>();
  return true;
}

char *GlobalMemory::find(uint64_t address, size_t bytes) {
  uint64_t index = (address - kGlobalStart) >> kRangeBits,
           offset = address % (uint64_t(1) << kRangeBits);
  return index < allocations.size() && bytes <= allocations[index].size() &&
                 offset <= allocations[index].size() - bytes
             ? allocations[index].data() + offset
             : nullptr;
}

size_t GlobalMemory::countAllocations() const {
  return llvm::count_if(allocations, [](const std::vector<char> &bytes) {
    return !bytes.empty();
  });
}

void SharedMemory::reset(size_t size) {
  bytes.assign(size, '\xff');
  words.assign(llvm::divideCeil(size, 4), {});
}

char *SharedMemory::use(Use kind, uint64_t address, unsigned size,
                        unsigned warp, StringRef &fault) {
  auto refuse = [&](StringRef reason) {
    fault = reason;
    return nullptr;
  };
  if (address > bytes.size() || size > bytes.size() - address)
    return refuse("an access outside shared memory");
  for (Word &word :
       MutableArrayRef(words).slice(address / 4, llvm::divideCeil(size, 4))) {
    if (word.isArriving && kind != FinishCopy)
      return refuse("a use of shared memory before the wait for its copy");
    if (kind == Read) {
      if (word.writtenIn == epoch && word.writer != warp)
        return refuse(
            "a read of what another warp wrote, with no barrier between");
      word.reader =
          word.readIn == epoch && word.reader != warp ? kSeveral : warp;
      word.readIn = epoch;
      continue;
    }
    if (word.readIn == epoch && word.reader != warp)
      return refuse(
          "a write of what another warp read, with no barrier between");
    word.isArriving = kind == StartCopy;
    word.writer = warp;
    word.writtenIn = epoch;
  }
  return bytes.data() + address;
}

void Traffic::countShared(ArrayRef<uint64_t> addresses, Mask mask,
                          unsigned size) {
  // The banks serve 128 bytes at a time, so wide accesses go in phases.
  constexpr unsigned kBanks = 32;
  unsigned wordsEach = llvm::divideCeil(size, 4),
           lanesInPhase = kBanks / wordsEach;
  for (unsigned first = 0; first < kLanes; first += lanesInPhase) {
    llvm::SmallDenseSet<uint64_t, 2 * kBanks> seen;
    unsigned depths[kBanks] = {};
    for (unsigned lane : llvm::seq(first, first + lanesInPhase))
      for (unsigned word = 0; word < wordsEach && (mask >> lane & 1); ++word)
        depths[(addresses[lane] / 4 + word) % kBanks] +=
            seen.insert(addresses[lane] / 4 + word).second;
    conflicts += std::max(*llvm::max_element(depths), 1U) - 1;
  }
}

void Traffic::countGlobal(ArrayRef<uint64_t> addresses,
                          ArrayRef<unsigned> sizes, Mask mask) {
  llvm::SmallDenseMap<uint64_t, uint32_t, 2 * kLanes> used;
  for (unsigned lane : llvm::seq(kLanes))
    if ((mask >> lane & 1) && sizes[lane] != 0)
      used[addresses[lane] / 32] |=
          llvm::maskTrailingOnes<uint32_t>(sizes[lane]) << addresses[lane] % 32;
  sectors += used.size();
  partialSectors += llvm::count_if(
      used, [](auto sector) { return sector.second != UINT32_MAX; });
}
