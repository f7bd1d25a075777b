//===- LoopReshape.h - Splits and merges the loops of a kernel ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_LOOPRESHAPE_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_LOOPRESHAPE_H

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"

namespace mlir::fuse {

/// Checks that `splitLoops` applies.
LogicalResult checkSplit(const Kernel &kernel, ArrayRef<Sizes> pieces,
                         Decline decline);

/// Replaces `kernel` by one with a loop for each of `pieces[loop]`, and
/// reshapes its operands and results to suit. A loop with fewer than two pieces
/// stays as it is. Returns the new kernel.
Operation *splitLoops(RewriterBase &rewriter, const Kernel &kernel,
                      ArrayRef<Sizes> pieces);

/// Whether merging dimensions of `tensor`, a slice, might copy it.
bool mayHaveGaps(Value tensor);

/// Checks that `mergeLoops` applies: each operand uses either none of `loops`,
/// or all of them in a row.
LogicalResult checkContiguous(const Kernel &kernel, ArrayRef<unsigned> loops,
                              Decline decline);

/// Replaces `kernel` by one with a single loop for `loops`, outermost first,
/// and reshapes its operands and results to suit. No loop may have size 1.
void mergeLoops(RewriterBase &rewriter, const Kernel &kernel,
                ArrayRef<unsigned> loops);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_LOOPRESHAPE_H
