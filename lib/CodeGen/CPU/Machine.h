//===- Machine.h - The figures from which schedules are chosen ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MACHINE_H
#define FUSE_LIB_CODEGEN_CPU_MACHINE_H

#include "CodeGen/CPU/Microkernels/Microkernel.h"
#include "CodeGen/Common/TargetAnalysis.h"

namespace mlir::fuse {

struct Core {
  /// The start of LLVM's names for it.
  StringLiteral prefix;
  int64_t l1KiB, l2KiB;
  /// The vector bits that it multiplies, and loads, in a cycle.
  unsigned multiplyBits, loadBits;
  /// The bits that its scalable vectors multiply in a cycle, or 0 if that is
  /// not known.
  unsigned scalableMultiplyBits = 0;
};

struct Machine {
  explicit Machine(const TargetAnalysis &analysis);

  /// Takes the figures of the first of `cores` that fits the CPU. However
  /// narrow the vectors, a cycle handles no more of them than there are
  /// `ports`.
  void setCore(ArrayRef<Core> cores, double ports);
  void add(const Microkernel &microkernel) {
    microkernels.push_back(microkernel);
  }

  const Microkernel *findMicrokernel(StringRef name) const;
  /// Null unless an instruction sums such products in one.
  const SumArray *findSumArray(const Products &products) const;

  /// The columns that a panel has for each vector of a tile's row. Weights are
  /// packed before the length of a scalable vector is known, so their panels
  /// are wide enough for 512 bits; other lengths take several strips, or a
  /// mask.
  int64_t getPanelLanes(const Microkernel &instruction,
                        int64_t sumBytes) const {
    return (instruction.unit->isScalable ? 512 : vectorBits) / 8 / sumBytes;
  }

  Target target;
  Threads threads;

  unsigned vectorBits = 128, vectorRegisters = 32;
  /// Whether a masked load or store is as cheap as a plain one.
  bool hasCheapMasks = false;
  /// Whether a store can interleave vectors, if their registers are neighbours.
  bool hasInterleavingStores = false;
  /// Whether a multiplication can take one lane of a fixed vector as its
  /// factor.
  bool hasLaneOperands = false;
  /// Whether the pipes that multiply are the only ones that can widen floats.
  bool widensInMultipliers = false;

  /// Features that only steer how LLVM selects a kernel's instructions.
  StringRef tuningFeatures;

  int64_t l1Bytes, l2Bytes, lineBytes = 64;
  /// Each is for whole vectors.
  double multipliesPerCycle, loadsPerCycle;
  /// How many times as many bits scalable vectors multiply, if that is known.
  std::optional<double> scalableGain;
  double multiplyLatency = 4, l2BytesPerCycle = 24;
  /// In how many streams a core best reads memory, and whether their code
  /// should fetch ahead.
  int64_t streams = 4;
  bool prefetchesStreams = false;

  /// All that the architecture defines, from the least preferred.
  SmallVector<const Unit *> units;
  /// The vectors for loops other than a gemm's.
  const Unit *loopUnit;
  /// Those that the target has. Of two that cost the same, the first is chosen.
  SmallVector<Microkernel> microkernels;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_MACHINE_H
