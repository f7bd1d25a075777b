//===- Machine.h - Registers, caches and instructions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MACHINE_H
#define FUSE_LIB_CODEGEN_CPU_MACHINE_H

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
  /// Likewise, if both are signed or both unsigned.
  LikeBytes,
  /// Likewise, if just one is signed.
  MixedBytes,
  /// Likewise, unless the rows are signed and the columns unsigned.
  OrderedBytes,
  /// Floats, once widened to f32.
  Singles,
  /// Floats, once widened to f64.
  Doubles,
  /// Two f16 or two bf16, into f32.
  Halves,
  /// Two bf16, into f32.
  BrainHalves,
};

/// The registers that an instruction works on, from the least preferred.
enum class Unit {
  /// Vectors of `Machine::vectorBits`.
  Fixed,
  /// Vectors of a multiple of 128 bits that is known only at run time.
  Scalable,
  /// Square tiles of scalable vectors, in streaming mode.
  Matrix,
};

/// A way to multiply and accumulate.
struct Instruction {
  llvm::StringLiteral name;
  /// The LLVM features that it needs, with commas between. "vnni" stands for
  /// whichever of x86's two covers the machine's vectors.
  llvm::StringLiteral features;
  Operands operands;
  /// The width of the elements that it multiplies; 0 for that of the sum.
  unsigned operandBits;
  /// How many products it adds to each lane of the sum.
  unsigned group;
  /// Its cost, as a multiple of a fused multiply-add's.
  double cost;
  /// The registers that it needs beside its operands.
  unsigned temporaries;
  Unit unit = Unit::Fixed;
  /// With 2, a vector of sums holds blocks of two rows by two columns.
  unsigned rowsPerVector = 1;
  /// Whether it adds a constant to each column first. What it then makes of
  /// columns of zeros has to be taken off the sums.
  bool offsetsColumns = false;
};

/// The figures from which schedules are chosen.
struct Machine {
  static Machine get(const Target &target);

  const Instruction *findInstruction(llvm::StringRef name) const;

  /// The columns that a panel has for each vector of a tile's row. Weights are
  /// packed before the length of a scalable vector is known, so their panels
  /// are wide enough for 512 bits; other lengths take several strips, or a
  /// mask.
  int64_t getPanelLanes(const Instruction &instruction,
                        int64_t sumBytes) const {
    return (instruction.unit == Unit::Fixed ? vectorBits : 512) / 8 / sumBytes;
  }

  unsigned vectorBits;
  unsigned vectorRegisters;
  /// Whether a masked load or store is as cheap as a plain one.
  bool hasCheapMasks;
  /// Whether a multiplication can take one lane of a fixed vector as its
  /// factor.
  bool hasLaneOperands;
  /// The vectors for loops other than a gemm's.
  Unit loopUnit;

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

#endif // FUSE_LIB_CODEGEN_CPU_MACHINE_H
