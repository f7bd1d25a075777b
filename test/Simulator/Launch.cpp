//===- Launch.cpp - Runs a kernel, a warp at a time -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Launch.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

static constexpr StringLiteral kSpecials[] = {"%tid", "%ntid", "%ctaid",
                                              "%nctaid"};

bool simulator::isSpecialRegister(StringRef name) {
  auto [stem, dim] = name.split('.');
  return name == "%laneid" || (llvm::is_contained(kSpecials, stem) &&
                               llvm::is_contained({"x", "y", "z"}, dim));
}

static uint64_t count(Dimensions sizes) {
  return uint64_t(sizes[0]) * sizes[1] * sizes[2];
}

static Dimensions locate(uint64_t index, Dimensions sizes) {
  return {unsigned(index % sizes[0]), unsigned(index / sizes[0] % sizes[1]),
          unsigned(index / sizes[0] / sizes[1])};
}

/// The limits of an A100.
static StringRef findExcess(const Launch &launch) {
  if (count(launch.grid) == 0 || count(launch.block) == 0)
    return "a launch with a size of 0";
  if (launch.grid[0] > INT32_MAX ||
      std::max(launch.grid[1], launch.grid[2]) > UINT16_MAX)
    return "a launch of too many blocks";
  if (count(launch.block) > std::min(launch.kernel.maxThreads, 1024U) ||
      launch.block[2] > 64)
    return "a launch of too many threads in a block";
  if (launch.dynamicSharedBytes + launch.kernel.staticSharedBytes >
      launch.kernel.maxSharedBytes)
    return "a launch with more shared memory than the kernel may have";
  return "";
}

static void enterBlock(Warp &warp, uint64_t block) {
  const Launch &launch = warp.launch;
  for (auto [kind, stem] : llvm::enumerate(kSpecials)) {
    for (auto [dim, suffix] :
         llvm::enumerate(ArrayRef<StringRef>{".x", ".y", ".z"})) {
      Slot slot = launch.kernel.slots.lookup((stem + suffix).str());
      for (unsigned lane = 0; slot != 0 && lane < kLanes; ++lane)
        warp[slot][lane] = std::array{
            locate(warp.index * kLanes + lane, launch.block), launch.block,
            locate(block, launch.grid), launch.grid}[kind][dim];
    }
  }
  if (Slot slot = launch.kernel.slots.lookup("%laneid"))
    std::iota(warp[slot], warp[slot] + kLanes, 0);
  warp.groups = {{0, llvm::maskTrailingOnes<Mask>(std::min<uint64_t>(
                         count(launch.block) - warp.index * kLanes, kLanes))}};
  for (std::deque<Warp::Copy> &copies : warp.copies)
    copies.clear();
}

static void addGroup(Warp &warp, Warp::Group group) {
  if (group.mask == 0)
    return;
  auto *place = llvm::find_if(
      warp.groups, [&](Warp::Group other) { return other.next >= group.next; });
  if (place != warp.groups.end() && place->next == group.next)
    place->mask |= group.mask;
  else
    warp.groups.insert(place, group);
}

/// Runs until all lanes have ended, or have passed a barrier. The earliest
/// lanes go first, so that those which have parted meet again. Returns the
/// instruction at fault, or null.
static const Instruction *advance(Warp &warp) {
  Launch &launch = warp.launch;
  ArrayRef<Instruction> code = launch.kernel.code;
  while (!warp.groups.empty()) {
    auto *chosen = llvm::find_if(warp.groups, [&](Warp::Group group) {
      return warp.groups.size() == 1 ||
             !llvm::is_contained(
                 {Instruction::Collective, Instruction::Barrier},
                 code[group.next].kind);
    });
    if (chosen == warp.groups.end()) {
      launch.fault = "a warp whose lanes wait at different instructions";
      return &code[warp.groups.front().next];
    }
    const Instruction &instruction = code[chosen->next];
    Mask active = chosen->mask;
    if (instruction.guard) {
      const uint64_t *guard = warp[*instruction.guard];
      forEachLane(chosen->mask, [&](unsigned lane) {
        active ^= Mask((guard[lane] & 1) == instruction.isGuardNegated) << lane;
      });
    }
    if (instruction.action && active != 0) {
      instruction.action(warp, active);
      if (!launch.fault.empty())
        return &instruction;
    }

    bool leaves = instruction.kind == Instruction::Branch ||
                  instruction.kind == Instruction::Exit;
    if (!leaves && warp.groups.size() == 1) {
      ++chosen->next;
    } else {
      Warp::Group group = *chosen;
      warp.groups.erase(chosen);
      addGroup(warp,
               {group.next + 1, leaves ? group.mask & ~active : group.mask});
      if (instruction.kind == Instruction::Branch)
        addGroup(warp, {unsigned(warp[instruction.target][0]), active});
    }
    if (instruction.kind == Instruction::Barrier)
      break;
  }
  return nullptr;
}

std::string Launch::run() {
  if (StringRef excess = findExcess(*this); !excess.empty())
    return llvm::formatv("{0}, of {1}", excess, kernel.name);
  std::vector<Warp> warps;
  for (unsigned index :
       llvm::seq<unsigned>(llvm::divideCeil(count(block), kLanes))) {
    Warp &warp = warps.emplace_back(Warp{*this, index});
    for (uint64_t value : kernel.firstValues)
      warp.registers.insert(warp.registers.end(), kLanes, value);
    warp.local.assign(size_t(kernel.localBytes) * kLanes, '\xff');
  }

  for (uint64_t number : llvm::seq(count(grid))) {
    shared.reset(kernel.staticSharedBytes + dynamicSharedBytes);
    for (Warp &warp : warps)
      enterBlock(warp, number);
    while (llvm::any_of(
        warps, [](const Warp &warp) { return !warp.groups.empty(); })) {
      for (Warp &warp : warps)
        if (const Instruction *culprit = advance(warp))
          return llvm::formatv("{0}, by '{1}' in warp {2} of block {3} of {4}",
                               fault, culprit->text, warp.index, number,
                               kernel.name);
      shared.passBarrier();
    }
  }
  return "";
}
