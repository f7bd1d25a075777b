//===- CombineMatmuls.h - When matmuls with one left operand combine ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_COMBINEMATMULS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_COMBINEMATMULS_H

#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse {

/// The gemms shortly after `gemm` that have the same left operand.
SmallVector<Kernel> findSiblingGemms(const Kernel &gemm);

/// Checks that `sibling` can join `group`, whose gemms then compute their
/// columns side by side in one kernel, and that this is faster.
LogicalResult checkCombinable(ArrayRef<Kernel> group, const Kernel &sibling,
                              Decline decline);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_COMBINEMATMULS_H
