//===- Generic.h - The hook for an instruction set ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_GENERIC_GENERIC_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_GENERIC_GENERIC_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Vectors of the type that the instruction multiplies. Each has a group of
/// adjacent steps for each lane of `sum`.
struct MultiplyAddOperands {
  Value sum, rows, columns;
  bool rowsUnsigned, columnsUnsigned;
};

/// Emits one instruction, and returns the new sum.
using MultiplyAddFn = Value (*)(ImplicitLocOpBuilder &,
                                const MultiplyAddOperands &);

/// The emitter for the instruction of this name in the target's table.
MultiplyAddFn getMultiplyAdd(StringRef instruction);

namespace x86 {
Value emitPmaddwd(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);
/// For bytes of like signedness, it offsets the columns.
Value emitPdpbusd(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);
Value emitDpbf16ps(ImplicitLocOpBuilder &b,
                   const MultiplyAddOperands &operands);
} // namespace x86

namespace aarch64 {
/// `sdot`, `udot` or `usdot`, of NEON or SVE.
Value emitDot(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);
/// Mixed signedness, by two `sdot`s.
Value emitSplitDot(ImplicitLocOpBuilder &b,
                   const MultiplyAddOperands &operands);
/// `smmla`, `ummla` or `usmmla`.
Value emitMatrixMultiply(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands);
} // namespace aarch64

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_GENERIC_GENERIC_H
