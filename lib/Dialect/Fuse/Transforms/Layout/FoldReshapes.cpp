//===- FoldReshapes.cpp - Removes reshapes between kernels ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Folds.h"
#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"

using namespace mlir;
using namespace mlir::fuse;

/// Moves the pieces of each dimension to the loop that `map` gives it.
static SmallVector<Sizes> getLoopPieces(const Kernel &kernel, AffineMap map,
                                        ArrayRef<Sizes> dimPieces) {
  SmallVector<Sizes> loopPieces(kernel.getNumLoops());
  for (auto [expr, pieces] : llvm::zip_equal(map.getResults(), dimPieces))
    if (pieces.size() > 1)
      loopPieces[*kernel.getVaryingLoop(expr)] = pieces;
  return loopPieces;
}

static bool hasDynamicSplit(ArrayRef<Sizes> loopPieces) {
  return llvm::any_of(loopPieces, hasDynamicSize);
}

/// True if `operand` is a kernel's result, in a shape that splitting reaches.
static bool followsKernelShape(OpOperand &operand) {
  Value source = skipReshapes(operand.get());
  if (failed(Kernel::get(source.getDefiningOp())))
    return false;
  std::optional<ShapeMatch> match = matchShapes(source, operand.get());
  return match && match->tangledDims.empty();
}

/// Checks that the two could become one kernel, but for reshapes at `operand`.
static LogicalResult checkWorthConnecting(const Kernel &producer,
                                          const Kernel &consumer,
                                          OpOperand &operand, Decline decline) {
  if (foldsIntoOperand(producer, consumer, operand) || wantsDecoder(operand))
    return success();
  return checkMergeable(producer, consumer, operand, decline);
}

/// Whether splitting `kernel` would leave it and a producer with no common
/// shape, so that it would merge those loops again.
static bool wouldTangle(const Kernel &kernel, ArrayRef<Sizes> loopPieces) {
  return llvm::any_of(kernel.getReads(), [&](OpOperand &operand) {
    Value source = skipReshapes(operand.get());
    FailureOr<Kernel> producer = Kernel::get(source.getDefiningOp());
    if (failed(producer) ||
        failed(checkWorthConnecting(*producer, kernel, operand, ignoreReason)))
      return false;
    Sizes split;
    for (auto [expr, size] : llvm::zip_equal(
             kernel.getMap(operand).getResults(), getSizes(operand.get()))) {
      std::optional<unsigned> loop = kernel.getVaryingLoop(expr);
      if (loop && !loopPieces[*loop].empty())
        split.append(loopPieces[*loop]);
      else
        split.push_back(size);
    }
    std::optional<ShapeMatch> match = matchShapes(getSizes(source), split);
    return followsKernelShape(operand) && match && !match->tangledDims.empty();
  });
}

FailureOr<ReshapeFold> ReshapeFold::plan(const Kernel &consumer,
                                         OpOperand &operand, Decline decline) {
  Value source = skipReshapes(operand.get());
  if (source == operand.get())
    return decline("the operand is no reshape");
  FailureOr<Kernel> producer = Kernel::get(source.getDefiningOp(), decline);
  if (failed(producer))
    return failure();
  std::optional<ShapeMatch> match = matchShapes(source, operand.get());
  // Exporters drop a reduced dimension, and put it back for a broadcast.
  bool onlyMovesUnitDims = match && match->isOneToOne();
  if (!onlyMovesUnitDims &&
      failed(checkWorthConnecting(*producer, consumer, operand, decline)))
    return failure();
  if (!match)
    return decline("the reshape between them is empty, or turns a dynamic size "
                   "into a static one or back");

  ReshapeFold fold(*producer, consumer, operand);
  if (failed(!match->tangledDims.empty()
                 ? fold.planMergeConsumer(*match, decline)
             : match->splitsSource() ? fold.planSplitProducer(*match, decline)
             : match->splitsResult() ? fold.planSplitConsumer(*match, decline)
                                     : fold.planConnect(*match, decline)))
    return failure();
  return fold;
}

LogicalResult ReshapeFold::planMergeConsumer(const ShapeMatch &match,
                                             Decline decline) {
  auto declineTangled = [&](const Twine &reason) {
    return decline("the reshape between them regroups dimensions, and " +
                   reason);
  };
  // Two producers would otherwise pull the consumer back and forth forever.
  if (llvm::any_of(consumer.getReads(), followsKernelShape))
    return declineTangled("the consumer has the shape of another producer");
  step = Step::MergeConsumer;
  AffineMap map = consumer.getMap(*operand);
  for (unsigned dim : match.tangledDims)
    loopsToMerge.push_back(map.getDimPosition(dim));
  return checkContiguous(consumer, loopsToMerge, declineTangled);
}

LogicalResult ReshapeFold::planSplitProducer(const ShapeMatch &match,
                                             Decline decline) {
  step = Step::SplitProducer;
  AffineMap map = producer.getResultMap(source);
  loopPieces =
      getLoopPieces(producer, map, match.getSourcePieces(map.getNumResults()));
  if (failed(checkSplit(producer, loopPieces, decline)))
    return failure();
  if (wouldTangle(producer, loopPieces))
    return decline("the producer follows the shape of its own producer");
  if (!hasDynamicSplit(loopPieces))
    return success();

  // Dynamic sizes are known, and checked, only at the last reshape.
  SmallVector<Operation *> chain = getReshapeChain(operand->get());
  chain.push_back(producer.getOp());
  for (Operation *op : llvm::drop_begin(chain))
    if (!op->hasOneUse() || op->getBlock() != chain.front()->getBlock() ||
        !isMemoryEffectFree(op))
      return decline("the value is needed before the dynamic sizes of the "
                     "reshape between them are known");
  return success();
}

LogicalResult ReshapeFold::planSplitConsumer(const ShapeMatch &match,
                                             Decline decline) {
  step = Step::SplitConsumer;
  AffineMap map = consumer.getMap(*operand);
  loopPieces =
      getLoopPieces(consumer, map, match.getResultPieces(map.getNumResults()));
  return checkSplit(consumer, loopPieces, decline);
}

LogicalResult ReshapeFold::planConnect(const ShapeMatch &match,
                                       Decline decline) {
  step = Step::Connect;
  MLIRContext *context = source.getContext();
  SmallVector<AffineExpr> exprs(getShapeOf(source).size(),
                                getAffineConstantExpr(0, context));
  for (const ShapeMatch::Piece &piece : match.pieces)
    exprs[piece.sourceDim] =
        consumer.getMap(*operand).getResult(piece.resultDim);
  sourceMap = AffineMap::get(consumer.getNumLoops(), 0, exprs, context);
  return consumer.checkAccess(*operand, {source, sourceMap}, decline);
}

void ReshapeFold::apply(RewriterBase &rewriter) const {
  SmallVector<Operation *> chain = getReshapeChain(operand->get());
  // This also puts the consumer back on the worklist, for the next step.
  rewriter.modifyOpInPlace(consumer.getOp(), [&] {
    SmallVector<Location> locations;
    for (Operation *reshape : llvm::reverse(chain))
      locations.push_back(reshape->getLoc());
    locations.push_back(consumer->getLoc());
    consumer->setLoc(fuseLocations(locations));
  });

  switch (step) {
  case Step::MergeConsumer:
    return mergeLoops(rewriter, consumer, loopsToMerge);
  case Step::SplitProducer:
    if (hasDynamicSplit(loopPieces)) {
      rewriter.moveOpBefore(producer.getOp(), chain.front());
      for (Operation *reshape : llvm::reverse(llvm::drop_begin(chain)))
        rewriter.moveOpBefore(reshape, chain.front());
    }
    splitLoops(rewriter, producer, loopPieces);
    return;
  case Step::SplitConsumer:
    splitLoops(rewriter, consumer, loopPieces);
    return;
  case Step::Connect:
    return consumer.setAccess(rewriter, *operand, {source, sourceMap});
  }
}

/// Takes one step towards removing the reshapes between two kernels.
///
///   %a = fuse.gemm ins(%x, %w: 8x6) -> 4x6
///   %b = tensor.expand_shape %a : 4x6 into 4x2x3
///   %y = linalg.generic ins(%b)
///
/// becomes
///
///   %v = tensor.expand_shape %w : 8x6 into 8x2x3
///   %a = fuse.gemm ins(%x, %v) -> 4x2x3
///   %y = linalg.generic ins(%a)
///
/// Lowers: the distance between the two shapes. Loops merge only where the
/// shapes have no common refinement, and no split brings that state back.
/// Splits end when the sizes run out of factors, and the last step drops the
/// reshapes.
static LogicalResult foldReshapeBetweenKernels(const Kernel &consumer,
                                               OpOperand &operand,
                                               PatternRewriter &rewriter,
                                               Decline decline) {
  FailureOr<ReshapeFold> fold = ReshapeFold::plan(consumer, operand, decline);
  if (failed(fold))
    return failure();
  fold->apply(rewriter);
  return success();
}

void fuse::populateFoldReshapePatterns(RewritePatternSet &patterns,
                                       const ControlOperandFn &control) {
  addPattern(patterns, "foldReshapeBetweenKernels", foldReshapeBetweenKernels,
             kReshapeBenefit, control);
}
