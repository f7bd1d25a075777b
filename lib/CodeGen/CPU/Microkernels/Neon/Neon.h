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

} // namespace mlir::fuse::neon

#endif // FUSE_LIB_CODEGEN_CPU_MICROKERNELS_NEON_NEON_H
