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

void fuse::addPattern(RewritePatternSet &patterns, StringRef name,
                      const KernelRewrite &rewrite, Benefit benefit,
                      const ControlOpFn &control) {
  auto rewriteOp = [=](Operation *op, PatternRewriter &rewriter) {
    [[maybe_unused]] Location loc = op->getLoc();
    auto decline = [&](const Twine &reason) {
      LDBG(2) << name << " declines " << loc << ": " << reason;
      return rewriter.notifyMatchFailure(op, reason);
    };
    FailureOr<Kernel> kernel = Kernel::get(op, decline);
    if (failed(kernel))
      return failure();
    if (control && !control(op))
      return decline("the caller vetoed it");
    if (failed(rewrite(*kernel, rewriter, decline)))
      return failure();
    LDBG() << name << " rewrote " << loc;
    return success();
  };
  patterns.add<FunctionPattern>(patterns.getContext(),
                                FunctionPattern::MatchAnyOpTypeTag(), rewriteOp,
                                benefit);
  patterns.getNativePatterns().back()->setDebugName(name);
}

void fuse::addPattern(RewritePatternSet &patterns, StringRef name,
                      const OperandRewrite &rewrite, Benefit benefit,
                      const ControlOperandFn &control) {
  auto rewriteAnyOperand = [=](const Kernel &kernel, PatternRewriter &rewriter,
                               Decline decline) {
    for (OpOperand &operand : llvm::reverse(kernel.getReads()))
      if (operand.get().getDefiningOp() && (!control || control(&operand)) &&
          succeeded(rewrite(kernel, operand, rewriter, decline)))
        return success();
    return decline("it applies to no operand that the caller allows");
  };
  addPattern(patterns, name, rewriteAnyOperand, benefit, ControlOpFn());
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
