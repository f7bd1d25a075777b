//===- Neon.h - What SVE shares with NEON ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_MICROKERNELS_NEON_NEON_H
#define FUSE_LIB_CODEGEN_CPU_MICROKERNELS_NEON_NEON_H

#include "CodeGen/CPU/Machine.h"

namespace mlir::fuse::neon {

/// `sdot`, `udot` or `usdot`, on fixed or on scalable vectors.
Value emitDot(ImplicitLocOpBuilder &b, const MultiplyAddOperands &operands);

/// Likewise for mixed signs, where the target has only dot products of like
/// ones.
Value emitOffsetDot(ImplicitLocOpBuilder &b,
                    const MultiplyAddOperands &operands);

Value emitBrainDot(ImplicitLocOpBuilder &b,
                   const MultiplyAddOperands &operands);
Value emitMatrixMultiply(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands);
Value emitBrainMatrixMultiply(ImplicitLocOpBuilder &b,
                              const MultiplyAddOperands &operands);

/// Calls an intrinsic of NEON, or for scalable vectors of SVE.
Value call(ImplicitLocOpBuilder &b, const Twine &name,
           const MultiplyAddOperands &operands);

/// Matrices have no form for signed rows and unsigned columns.
bool areOrderedBytes(const Products &products);

} // namespace mlir::fuse::neon

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_NEON_NEON_H
