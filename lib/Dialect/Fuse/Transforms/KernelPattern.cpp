//===- KernelPattern.cpp - What the fusion patterns share -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelPattern.h"

#include "Support/Rewriting.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fuse-kernels"

using namespace mlir;
using namespace mlir::fuse;

LogicalResult KernelPattern::matchAndRewrite(Operation *op,
                                             PatternRewriter &rewriter) const {
  auto decline = [&](const Twine &reason) {
    LDBG(2) << getDebugName() << " declines " << op->getLoc() << ": " << reason;
    return rewriter.notifyMatchFailure(op, reason);
  };
  FailureOr<Kernel> kernel = Kernel::get(op, decline);
  if (failed(kernel))
    return failure();
  if (!isAllowed(op))
    return decline("the caller vetoed it");
  [[maybe_unused]] Location loc = op->getLoc();
  if (failed(rewriteKernel(*kernel, rewriter, decline)))
    return failure();
  LDBG() << getDebugName() << " rewrote " << loc;
  return success();
}

LogicalResult OperandPattern::rewriteKernel(const Kernel &kernel,
                                            PatternRewriter &rewriter,
                                            Decline decline) const {
  for (OpOperand &operand : llvm::reverse(kernel.getReads()))
    if (operand.get().getDefiningOp() && isAllowed(operand) &&
        succeeded(rewriteOperand(kernel, operand, rewriter, decline)))
      return success();
  return decline("it applies to no operand that the caller allows");
}

void fuse::applyKernelPatterns(Operation *root, RewritePatternSet &&patterns) {
  // Going from producers to consumers grows each kernel in one sweep. Folding
  // is off because upstream's folders copy a weight to reshape it.
  if (failed(applyPatternsGreedily(root, std::move(patterns),
                                   getCappedConfig(root)
                                       .setUseTopDownTraversal()
                                       .enableFolding(false)
                                       .enableConstantCSE(false))))
    emitWarning(root->getLoc(),
                "the rewrites did not settle, which is a bug in Fuse; the "
                "result is right, but may be slow");
}
