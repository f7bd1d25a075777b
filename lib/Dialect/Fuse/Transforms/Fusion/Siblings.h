//===- Siblings.h - Gemms that have the same left operand -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_SIBLINGS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_SIBLINGS_H

#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse::siblings {

/// The siblings shortly after `gemm`.
SmallVector<Kernel> findLater(const Kernel &gemm);

/// `gemm` and its siblings on both sides, in their order.
SmallVector<Kernel> findFamily(const Kernel &gemm);

/// The loops of the result that only the factor at `side` has, outermost first.
SmallVector<unsigned> getOwnLoops(const Kernel &gemm, unsigned side);

/// The loop along which siblings lie side by side: that of the heads, if the
/// columns come in heads.
unsigned getColumnLoop(const Kernel &gemm);

/// The size of that loop.
int64_t getWidth(const Kernel &gemm);

/// Whether `gemm` mostly applies weights of its own to a token or a few.
bool isProjection(const Kernel &gemm);

/// The dimension of `operand` that holds the columns, if it has one.
std::optional<unsigned> getColumnDim(const Kernel &gemm, OpOperand &operand);

/// Checks what `gemm` needs to combine with any other.
LogicalResult checkCandidate(const Kernel &gemm, Decline decline);

/// Compares the epilogues and the decoders, or the bodies.
bool haveSameRegions(Operation *a, Operation *b);

/// Checks that `sibling` can join `group`, whose gemms then compute their
/// columns side by side in one kernel, and that this is faster.
LogicalResult checkCombinable(ArrayRef<Kernel> group, const Kernel &sibling,
                              Decline decline);

} // namespace mlir::fuse::siblings

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_SIBLINGS_H
