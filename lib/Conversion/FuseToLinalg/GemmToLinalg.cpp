//===- GemmToLinalg.cpp - The plain lowering of fuse.gemm -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeResolver.h"
#include "Support/Rewriting.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CONVERTGEMMTOLINALG
#include "fuse/Conversion/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Creates the finished sums, with one dimension for each parallel loop.
static Value createSums(OpBuilder &builder, GemmOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<OpFoldResult> loopSizes =
      SizeResolver(builder).getLoopSizes(op->getOperands(), maps);
  SmallVector<OpFoldResult> sizes;
  SmallVector<AffineExpr> indices;
  for (auto [loop, size] : llvm::enumerate(loopSizes)) {
    if (op.isReductionLoop(loop))
      continue;
    sizes.push_back(size);
    indices.push_back(builder.getAffineDimExpr(loop));
  }
  maps.truncate(2);
  maps.push_back(AffineMap::get(op.getNumLoops(), 0, indices, op.getContext()));

  Location loc = op.getLoc();
  Type type = op.getAccumulatorType();
  Value zero =
      arith::ConstantOp::create(builder, loc, builder.getZeroAttr(type));
  Value empty = tensor::EmptyOp::create(builder, loc, sizes, type);
  Value zeros = linalg::FillOp::create(builder, loc, zero, empty).getResult(0);
  auto accumulate = [&](OpBuilder &body, Location loc, ValueRange arguments) {
    Value lhs = convertScalarToDtype(body, loc, arguments[0], type,
                                     op.getLhsUnsigned());
    Value rhs = convertScalarToDtype(body, loc, arguments[1], type,
                                     op.getRhsUnsigned());
    ArithBuilder arith(body, loc);
    linalg::YieldOp::create(body, loc,
                            arith.add(arguments[2], arith.mul(lhs, rhs)));
  };
  return linalg::GenericOp::create(builder, loc, zeros.getType(),
                                   ValueRange{op.getLhs(), op.getRhs()}, zeros,
                                   maps, op.getIteratorTypesArray(), accumulate)
      .getResult(0);
}

///   %y = fuse.gemm ins(%a, %b) outs(%empty) { exp(%sum) }
///
/// becomes
///
///   %sums = linalg.generic ins(%a, %b) outs(%zeros) { %out + %a * %b }
///   %y = linalg.generic ins(%sums) outs(%empty) { exp(%sum) }
static LogicalResult lowerGemm(GemmOp op, PatternRewriter &rewriter) {
  if (!op.hasPureTensorSemantics())
    return rewriter.notifyMatchFailure(op, "its operands are not tensors");
  SmallVector<Value> inputs = {createSums(rewriter, op)};
  llvm::append_range(inputs, op.getExtras());

  llvm::SmallBitVector reductions(op.getNumLoops());
  for (int64_t loop : op.getReductionLoops())
    reductions.set(loop);
  unsigned numLoops = op.getNumLoops() - reductions.count();
  SmallVector<AffineMap> maps = {rewriter.getMultiDimIdentityMap(numLoops)};
  SmallVector<AffineMap> gemmMaps = op.getIndexingMapsArray();
  for (AffineMap map : llvm::drop_begin(gemmMaps, 2))
    maps.push_back(compressDims(map, reductions));

  auto cloneEpilogue = [&](OpBuilder &body, Location loc,
                           ValueRange arguments) {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(),
                arguments.take_front(inputs.size()));
    for (Operation &scalarOp : op.getBody()->without_terminator())
      body.clone(scalarOp, mapping);
    linalg::YieldOp::create(
        body, loc,
        llvm::map_to_vector(
            op.getBody()->getTerminator()->getOperands(),
            [&](Value value) { return mapping.lookupOrDefault(value); }));
  };
  SmallVector<utils::IteratorType> iterators(numLoops,
                                             utils::IteratorType::parallel);
  rewriter.replaceOpWithNewOp<linalg::GenericOp>(op, op.getResultTypes(),
                                                 inputs, op.getInits(), maps,
                                                 iterators, cloneEpilogue);
  return success();
}

void fuse::populateGemmToLinalgPatterns(RewritePatternSet &patterns,
                                        const ControlConversionFn &control) {
  addRewrite<GemmOp>(patterns, control, lowerGemm);
}

namespace {
struct ConvertGemmToLinalgPass
    : fuse::impl::ConvertGemmToLinalgBase<ConvertGemmToLinalgPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateGemmToLinalgPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
