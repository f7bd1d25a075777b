//===- Seams.h - Keeps the kernels around a reduction in one shape --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SEAMS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SEAMS_H

#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse {

/// True if the contiguous loop `inner` of `kernel` should stay apart from the
/// loop outside it. That is so where `kernel` belongs to a run of elementwise
/// kernels and reductions with a reduction in it, and some kernel of the run,
/// or a gemm at its edge, cannot merge the same two dimensions. They then all
/// agree on what a row is, and can be computed together by blocks of rows. A
/// gemm at the edge follows suit if it has no weights and the run is a softmax.
bool isSeamNeededNearby(const Kernel &kernel, unsigned inner);

/// Likewise for dimension `dim` of the operand `use`, if a softmax makes that,
/// and whatever its user needs.
bool isSeamNeededBySoftmax(OpOperand &use, unsigned dim);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SEAMS_H
