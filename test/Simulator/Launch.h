//===- Launch.h - Runs a kernel, a warp at a time -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SIMULATOR_LAUNCH_H
#define FUSE_TEST_SIMULATOR_LAUNCH_H

#include "Simulator/Memory.h"

#include <array>
#include <deque>
#include <map>

namespace mlir::fuse::simulator {

using Dimensions = std::array<unsigned, 3>;

struct Launch {
  /// Returns what went wrong, or "".
  std::string run();

  /// Null unless traffic is counted.
  Traffic *getTraffic(StringRef instruction) {
    return countsTraffic ? &traffic[instruction] : nullptr;
  }

  const Kernel &kernel;
  GlobalMemory &global;
  Dimensions grid, block;
  unsigned dynamicSharedBytes;
  std::vector<uint64_t> parameters;
  bool countsTraffic;

  SharedMemory shared = {};
  std::map<StringRef, Traffic> traffic = {};
  /// Ends the launch, once an instruction sets it.
  StringRef fault = "";
};

struct Warp {
  uint64_t *operator[](Slot slot) { return &registers[slot * size_t(kLanes)]; }

  /// Lanes that are at the same instruction.
  struct Group {
    unsigned next;
    Mask mask;
  };
  /// A `cp.async`, which lands only when it is waited for.
  struct Copy {
    uint64_t target;
    const char *source;
    unsigned size, sourceSize, group;
  };

  Launch &launch;
  unsigned index;
  std::vector<uint64_t> registers = {};
  std::vector<char> local = {};
  SmallVector<Group, 4> groups = {};
  std::array<std::deque<Copy>, kLanes> copies = {};
  std::array<unsigned, kLanes> committed = {};
};

template <typename Body>
void forEachLane(Mask mask, Body body) {
  if (mask == ~Mask(0)) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
      body(lane);
    return;
  }
  for (; mask != 0; mask &= mask - 1)
    body(llvm::countr_zero(mask));
}

/// Such as `%tid.x`.
bool isSpecialRegister(StringRef name);

} // namespace mlir::fuse::simulator

#endif // FUSE_TEST_SIMULATOR_LAUNCH_H
