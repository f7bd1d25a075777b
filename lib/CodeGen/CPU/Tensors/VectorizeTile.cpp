//===- VectorizeTile.cpp - One register tile on tensors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tensors/VectorizeTile.h"

#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/Transforms/TileUsingInterface.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::fuse;

/// The ops under `scope`, inner ones first.
template <typename OpT>
static SmallVector<OpT> collect(Operation *scope) {
  SmallVector<OpT> ops;
  scope->getRegion(0).walk([&](OpT op) { ops.push_back(op); });
  return ops;
}

/// Replaces a read with the vector that was just written there. Upstream does
/// not under a mask, where the inactive lanes would lose their padding, but a
/// tile never stores those lanes.
static LogicalResult forwardMaskedWrite(vector::TransferReadOp read,
                                        PatternRewriter &rewriter) {
  auto write = read.getBase().getDefiningOp<vector::TransferWriteOp>();
  if (!write || !read.getMask() || write.getMask() != read.getMask() ||
      write.getVectorType() != read.getVectorType() ||
      write.getPermutationMap() != read.getPermutationMap() ||
      !llvm::equal(write.getIndices(), read.getIndices()))
    return rewriter.notifyMatchFailure(read, "no equal write precedes it");
  rewriter.replaceOp(read, write.getVector());
  return success();
}

/// Replaces an op that extracts or inserts all of `whole` with its source.
/// Upstream does so only for static sizes.
template <typename SliceOp>
static LogicalResult foldWholeSlice(SliceOp slice, Value whole,
                                    PatternRewriter &rewriter) {
  if (slice.getSourceType() != slice.getType() || !slice.hasZeroOffset() ||
      !slice.hasUnitStride())
    return rewriter.notifyMatchFailure(slice, "it is a proper part");
  for (auto [dim, size] : llvm::enumerate(slice.getMixedSizes()))
    if (!ValueBoundsConstraintSet::compare(size, ValueBoundsConstraintSet::EQ,
                                           {whole, static_cast<int64_t>(dim)}))
      return rewriter.notifyMatchFailure(slice, "its sizes may differ");
  rewriter.replaceOp(slice, slice.getSource());
  return success();
}

static LogicalResult foldWholeExtract(tensor::ExtractSliceOp slice,
                                      PatternRewriter &rewriter) {
  return foldWholeSlice(slice, slice.getSource(), rewriter);
}

static LogicalResult foldWholeInsert(tensor::InsertSliceOp slice,
                                     PatternRewriter &rewriter) {
  return foldWholeSlice(slice, slice.getDest(), rewriter);
}

/// Brings slices and transfers into the form in which equal ones are seen to
/// be equal, and applies `patterns` with that.
static LogicalResult simplify(RewriterBase &rewriter, Operation *scope,
                              RewritePatternSet patterns) {
  MLIRContext *context = scope->getContext();
  scf::ForOp::getCanonicalizationPatterns(patterns, context);
  tensor::DimOp::getCanonicalizationPatterns(patterns, context);
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));

  for (bool merged = true; merged;) {
    if (failed(applyOpPatternsGreedily(
            collect<Operation *>(scope), frozen,
            getCappedConfig(scope)
                .setScope(&scope->getRegion(0))
                .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps))))
      return failure();
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, scope, &merged);
  }
  return success();
}

/// Lets the host's back end fuse the multiplication with the addition.
static void allowContraction(linalg::LinalgOp product) {
  product->walk([](Operation *op) {
    if (isa<arith::AddFOp, arith::MulFOp>(op))
      op->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(
                      op->getContext(), arith::FastMathFlags::contract));
  });
}

/// Puts `product` in loops that take one term of the sum at a time.
static LogicalResult tileSum(RewriterBase &rewriter, linalg::LinalgOp product) {
  SmallVector<OpFoldResult> sizes;
  for (utils::IteratorType kind : product.getIteratorTypesArray())
    sizes.push_back(rewriter.getIndexAttr(linalg::isReductionIterator(kind)));
  rewriter.setInsertionPoint(product);
  FailureOr<scf::SCFTilingResult> tiled =
      scf::tileUsingSCF(rewriter, cast<TilingInterface>(product.getOperation()),
                        scf::SCFTilingOptions().setTileSizes(sizes));
  if (failed(tiled))
    return failure();
  rewriter.replaceOp(product, tiled->replacements);
  return success();
}

static linalg::LinalgOp dropUnitLoops(RewriterBase &rewriter,
                                      linalg::GenericOp op) {
  linalg::ControlDropUnitDims options;
  options.rankReductionStrategy =
      linalg::ControlDropUnitDims::RankReductionStrategy::ExtractInsertSlice;
  rewriter.setInsertionPoint(op);
  FailureOr<linalg::DropUnitDimsResult> dropped =
      linalg::dropUnitDims(rewriter, op, options);
  if (failed(dropped))
    return op;
  rewriter.replaceOp(op, dropped->replacements);
  return cast<linalg::LinalgOp>(dropped->resultOp.getOperation());
}

/// Leaves `op` as it is if its body cannot run on vectors, or could trap on an
/// inactive lane, as an integer division does.
static void vectorizeIfSafe(RewriterBase &rewriter, linalg::LinalgOp op,
                            ArrayRef<int64_t> shape) {
  if (op.getNumLoops() != shape.size() ||
      !llvm::all_of(op.getBlock()->without_terminator(),
                    [](Operation &scalar) { return isSpeculatable(&scalar); }))
    return;
  rewriter.setInsertionPoint(op);
  FailureOr<linalg::VectorizationResult> vectorized = linalg::vectorize(
      rewriter, op, shape, SmallVector<bool>(shape.size(), false));
  if (succeeded(vectorized))
    rewriter.replaceOp(op, vectorized->replacements);
}

/// Makes the loops of the sum carry a vector instead of a tensor.
static LogicalResult hoistSums(RewriterBase &rewriter, Operation *scope,
                               unsigned numSumLoops) {
  // The loops of the sum are the innermost. Each round clears one more.
  for (unsigned depth : llvm::seq(numSumLoops)) {
    if (failed(
            simplify(rewriter, scope, RewritePatternSet(scope->getContext()))))
      return failure();
    SmallVector<scf::ForOp> loops = collect<scf::ForOp>(scope);
    if (depth >= loops.size())
      break;
    moveLoopInvariantCode(loops[depth]);
    hoistLoopInvariantSubsets(rewriter, loops[depth]);
  }
  // These come last, since hoisting needs each slice paired with its insertion.
  RewritePatternSet forwarding(scope->getContext());
  forwarding.add(foldWholeExtract).add(foldWholeInsert).add(forwardMaskedWrite);
  return simplify(rewriter, scope, std::move(forwarding));
}

void mlir::fuse::lowerToLinalg(Operation *scope) {
  RewritePatternSet patterns(scope->getContext());
  populateGemmToLinalgPatterns(patterns);
  walkAndApplyPatterns(scope, std::move(patterns));
}

LogicalResult mlir::fuse::vectorizeTile(RewriterBase &rewriter,
                                        Operation *scope,
                                        ArrayRef<int64_t> shape) {
  lowerToLinalg(scope);

  // The lowering is a fill, the product and the epilogue.
  SmallVector<linalg::LinalgOp> ops = collect<linalg::LinalgOp>(scope);
  linalg::LinalgOp fill = ops[0], product = ops[1];
  unsigned numSumLoops = product.getNumReductionLoops();
  allowContraction(product);
  rewriter.setInsertionPoint(fill);
  if (failed(linalg::generalizeNamedOp(rewriter, fill)) ||
      failed(tileSum(rewriter, product)))
    return failure();

  for (linalg::GenericOp op : collect<linalg::GenericOp>(scope))
    vectorizeIfSafe(rewriter, dropUnitLoops(rewriter, op), shape);
  return hoistSums(rewriter, scope, numSumLoops);
}
