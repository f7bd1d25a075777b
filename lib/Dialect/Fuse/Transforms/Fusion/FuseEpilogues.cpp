//===- FuseEpilogues.cpp - Fuses elementwise ops into gemms ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_FUSEEPILOGUES
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Merges a gemm with an elementwise op that reads its result, or that computes
/// one of its extra operands.
///
///   %a = fuse.gemm ins(%x, %w) { %sum }
///   %y = linalg.generic ins(%a, %bias) { %in + %b }
///
/// becomes
///
///   %y = fuse.gemm ins(%x, %w) extras(%bias) { %sum + %b }
///
/// Lowers: the number of kernels.
struct FuseIntoEpilogue : OperandPattern {
  using OperandPattern::OperandPattern;

  LogicalResult rewriteOperand(const Kernel &consumer, OpOperand &operand,
                               PatternRewriter &rewriter,
                               Decline decline) const override {
    if (!consumer.isGemm() && !operand.get().getDefiningOp<GemmOp>())
      return decline("neither is a matmul");
    return tryToMerge(rewriter, consumer, operand, decline);
  }
};
} // namespace

void fuse::populateFuseEpiloguePatterns(RewritePatternSet &patterns,
                                        const ControlOperandFn &control) {
  // A producer that has no other user goes first: its result is never stored.
  patterns.add<FuseIntoEpilogue>(
      patterns.getContext(), kPrivateEpilogueBenefit, [=](OpOperand *operand) {
        return isOnlyUser(operand->get().getDefiningOp(),
                          operand->getOwner()) &&
               (!control || control(operand));
      });
  patterns.add<FuseIntoEpilogue>(patterns.getContext(), kEpilogueBenefit,
                                 control);
}

namespace {
struct FuseEpiloguesPass : fuse::impl::FuseEpiloguesBase<FuseEpiloguesPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateNormalizeKernelPatterns(patterns);
    populateSimplifyKernelPatterns(patterns);
    populateFuseEpiloguePatterns(patterns);
    applyKernelPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
