//===- FuseElementwise.cpp - Fuses elementwise chains ---------------------===//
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
#define GEN_PASS_DEF_FUSEELEMENTWISE
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Merges an elementwise op into another, or into a reduction, with the same
/// loops.
///
///   %a = linalg.generic ins(%x) { exp(%in) }
///   %y = linalg.generic ins(%a) { %sum + %in }
///
/// becomes
///
///   %y = linalg.generic ins(%x) { %sum + exp(%in) }
///
/// Lowers: the number of kernels.
struct FuseElementwisePair : OperandPattern {
  using OperandPattern::OperandPattern;

  LogicalResult rewriteOperand(const Kernel &consumer, OpOperand &operand,
                               PatternRewriter &rewriter,
                               Decline decline) const override {
    if (consumer.isGemm() || operand.get().getDefiningOp<GemmOp>())
      return decline("one of the two is a matmul");
    return tryToMerge(rewriter, consumer, operand, decline);
  }
};
} // namespace

void fuse::populateFuseElementwisePatterns(RewritePatternSet &patterns,
                                           const ControlOperandFn &control) {
  patterns.add<FuseElementwisePair>(patterns.getContext(), kElementwiseBenefit,
                                    control);
}

namespace {
struct FuseElementwisePass
    : fuse::impl::FuseElementwiseBase<FuseElementwisePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateNormalizeKernelPatterns(patterns);
    populateSimplifyKernelPatterns(patterns);
    populateFuseElementwisePatterns(patterns);
    populateFoldLogOfSoftmaxPatterns(patterns);
    applyKernelPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
