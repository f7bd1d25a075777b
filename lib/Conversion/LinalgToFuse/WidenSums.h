//===- WidenSums.h - Linalg sums of narrow floats run in f32 --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_LINALGTOFUSE_WIDENSUMS_H
#define FUSE_LIB_CONVERSION_LINALGTOFUSE_WIDENSUMS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Makes a `linalg.reduce` or generic that adds f16 or bf16 terms to its init
/// add them in f32, and round once at the end.
LogicalResult widenSum(linalg::LinalgOp op, PatternRewriter &rewriter);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_LINALGTOFUSE_WIDENSUMS_H
