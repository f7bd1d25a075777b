//===- FuseElementwise.cpp - Fuses elementwise chains and epilogues -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

using namespace mlir;
using namespace mlir::fuse;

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
static LogicalResult fuseElementwisePair(const Kernel &consumer,
                                         OpOperand &operand,
                                         PatternRewriter &rewriter,
                                         Decline decline) {
  if (consumer.isGemm() || operand.get().getDefiningOp<GemmOp>())
    return decline("one of the two is a matmul");
  return tryToMerge(rewriter, consumer, operand, decline);
}

void fuse::populateFuseElementwisePatterns(RewritePatternSet &patterns,
                                           const ControlOperandFn &control) {
  addPattern(patterns, "fuseElementwisePair", fuseElementwisePair,
             kElementwiseBenefit, control);
}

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
static LogicalResult fuseIntoEpilogue(const Kernel &consumer,
                                      OpOperand &operand,
                                      PatternRewriter &rewriter,
                                      Decline decline) {
  if (!consumer.isGemm() && !operand.get().getDefiningOp<GemmOp>())
    return decline("neither is a matmul");
  return tryToMerge(rewriter, consumer, operand, decline);
}

void fuse::populateFuseEpiloguePatterns(RewritePatternSet &patterns,
                                        const ControlOperandFn &control) {
  // A producer that has no other user goes first: its result is never stored.
  addPattern(patterns, "fuseIntoEpilogue", fuseIntoEpilogue,
             kPrivateEpilogueBenefit, [=](OpOperand *operand) {
               return isOnlyUser(operand->get().getDefiningOp(),
                                 operand->getOwner()) &&
                      (!control || control(operand));
             });
  addPattern(patterns, "fuseIntoEpilogue", fuseIntoEpilogue, kEpilogueBenefit,
             control);
}
