//===- WidenSums.cpp - Linalg sums of narrow floats run in f32 ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/LinalgToFuse/WidenSums.h"

#include "Analysis/SizeResolver.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;

/// Converts each element of `tensor` to the float `type`.
static Value createCast(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  auto convert = [&](Value scalar) {
    return convertScalarToDtype(b, b.getLoc(), scalar, type,
                                /*isUnsignedCast=*/false);
  };
  Value init =
      tensor::EmptyOp::create(b, SizeResolver(b).getSizes(tensor), type);
  Type wanted = cast<ShapedType>(tensor.getType()).clone(type);
  if (init.getType() != wanted)
    init = tensor::CastOp::create(b, wanted, init);
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return linalg::FillOp::create(b, convert(fill.value()), init).getResult(0);
  return linalg::MapOp::create(b, tensor, init,
                               [&](OpBuilder &, Location, ValueRange elements) {
                                 linalg::YieldOp::create(
                                     b, convert(elements.front()));
                               })
      ->getResult(0);
}

LogicalResult fuse::widenSum(linalg::LinalgOp op, PatternRewriter &rewriter) {
  if (!isa<linalg::GenericOp, linalg::ReduceOp>(op) ||
      !op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      op.getNumReductionLoops() == 0)
    return rewriter.notifyMatchFailure(op, "not a reduction to one tensor");
  Block *body = op.getBlock();
  Value sum = body->getArguments().back();
  auto add =
      body->getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  if (!isa<Float16Type, BFloat16Type>(sum.getType()) || !add ||
      !add->hasOneUse() || !sum.hasOneUse() || *sum.user_begin() != add)
    return rewriter.notifyMatchFailure(op, "not a sum of narrow floats");

  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value init = createCast(b, op.getDpsInits().front(), b.getF32Type());
  auto wide = linalg::GenericOp::create(
      b, init.getType(), op.getDpsInputs(), init, op.getIndexingMapsArray(),
      op.getIteratorTypesArray(),
      [&](OpBuilder &, Location, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(body->getArguments(), arguments);
        for (Operation &scalarOp : body->without_terminator())
          if (&scalarOp != add)
            b.clone(scalarOp, mapping);
        Value term = mapping.lookupOrDefault(
            add.getLhs() == sum ? add.getRhs() : add.getLhs());
        term = arith::ExtFOp::create(b, b.getF32Type(), term);
        linalg::YieldOp::create(
            b, arith::AddFOp::create(b, arguments.back(), term).getResult());
      });
  rewriter.replaceOp(op, createCast(b, wide.getResult(0), sum.getType()));
  return success();
}
