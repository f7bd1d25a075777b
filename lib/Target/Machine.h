//===- Machine.h - Registers, caches and instructions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_TARGET_MACHINE_H
#define FUSE_LIB_TARGET_MACHINE_H

#include "fuse/Target/Target.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::fuse {

/// The products that an instruction can sum.
enum class Operands {
  /// Any, once widened to the type of the sum.
  Any,
  /// Floats, once widened to the type of the sum.
  Floats,
  /// 8-bit integers of either signedness, into i32.
  Bytes,
};

/// A way to multiply and accumulate.
struct Instruction {
  llvm::StringLiteral name;
  /// The LLVM feature that it needs, if any.
  llvm::StringLiteral feature;
  Operands operands;
  /// The width of the elements that it multiplies; 0 for that of the sum.
  unsigned operandBits;
  /// How many products it adds to each lane of the sum.
  unsigned group;
  /// Its cost, as a multiple of a fused multiply-add's.
  double cost;
  /// The registers that it needs beside its operands.
  unsigned temporaries;
};

/// The figures from which schedules are chosen.
struct Machine {
  static Machine get(const Target &target);

  const Instruction *findInstruction(llvm::StringRef name) const;

  unsigned vectorBits;
  unsigned vectorRegisters;
  /// Whether a masked load or store is as cheap as a plain one.
  bool hasCheapMasks;

  int64_t l1Bytes;
  int64_t l2Bytes;
  int64_t lineBytes = 64;

  /// Each is for whole vectors.
  double multipliesPerCycle;
  double loadsPerCycle;
  double multiplyLatency = 4;
  double l2BytesPerCycle = 24;

  /// Those that the target has.
  llvm::SmallVector<Instruction> instructions;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_TARGET_MACHINE_H
