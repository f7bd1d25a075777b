//===- Memory.h - Memory, and the rules for using it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SIMULATOR_MEMORY_H
#define FUSE_TEST_SIMULATOR_MEMORY_H

#include "Simulator/Program.h"

namespace mlir::fuse::simulator {

/// Generic addresses of shared and local memory start here. No address of the
/// device is one of the host, which therefore cannot use it by mistake.
constexpr uint64_t kSharedWindow = uint64_t(1) << 48,
                   kLocalWindow = uint64_t(2) << 48,
                   kGlobalStart = uint64_t(1) << 56;

class GlobalMemory {
public:
  /// Returns 0 if there is no room. Every byte starts as 0xff, a NaN.
  uint64_t allocate(size_t bytes);
  bool free(uint64_t address);
  /// Null unless all the bytes lie in one allocation.
  char *find(uint64_t address, size_t bytes);
  size_t countAllocations() const;

private:
  /// Each has a range of addresses to itself, which is never used again.
  static constexpr unsigned kRangeBits = 36;
  std::vector<std::vector<char>> allocations;
};

/// A block's shared memory. It knows which warp last touched each word, and so
/// finds a missing barrier whatever order the warps run in.
class SharedMemory {
public:
  enum Use { Read, Write, StartCopy, FinishCopy };

  void reset(size_t size);
  void passBarrier() { ++epoch; }

  /// Returns the bytes, or else null and the `fault`.
  char *use(Use kind, uint64_t address, unsigned size, unsigned warp,
            StringRef &fault);

private:
  static constexpr uint8_t kSeveral = UINT8_MAX;
  struct Word {
    uint32_t writtenIn = 0, readIn = 0;
    uint8_t writer = 0, reader = 0;
    bool isArriving = false;
  };

  std::vector<char> bytes;
  std::vector<Word> words;
  uint32_t epoch = 1;
};

/// What the accesses by one kind of instruction cost.
struct Traffic {
  /// Takes the address of each lane in `mask`, or for `ldmatrix` of each row.
  void countShared(ArrayRef<uint64_t> addresses, Mask mask, unsigned size);
  void countGlobal(ArrayRef<uint64_t> addresses, ArrayRef<unsigned> sizes,
                   Mask mask);

  /// The extra passes that words in one bank need.
  uint64_t conflicts = 0;
  /// Of 32 bytes: those that a warp touches, and those that it uses only in
  /// part.
  uint64_t sectors = 0, partialSectors = 0;
};

} // namespace mlir::fuse::simulator

#endif // FUSE_TEST_SIMULATOR_MEMORY_H
