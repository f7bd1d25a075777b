//===- RowOps.cpp - Reductions, and the ops built from them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

/// The loops of an op that works along `axisAttr`, and may reduce it to size 1.
static FailureOr<IndexSpace>
inferAxisSpace(const ShapeQuery &query, IntegerAttr axisAttr, bool reduces) {
  if (!axisAttr)
    return query.emitOpError() << "requires attribute 'axis'";
  ArrayRef<int64_t> shape = query.getShape(0);
  int64_t rank = shape.size();
  int64_t axis = axisAttr.getInt();
  if (axis < -rank || axis >= rank)
    return query.emitOpError()
           << "has the axis " << axis << ", which an input of shape "
           << formatShape(shape) << " lacks";
  IndexSpace space;
  space.sizes.assign(shape.begin(), shape.end());
  auto loops = llvm::to_vector(llvm::seq<unsigned>(rank));
  if (reduces) {
    axis = (axis + rank) % rank;
    space.sizes[axis] = 1;
    space.sizes.push_back(shape[axis]);
    space.numReductions = 1;
    loops[axis] = rank;
  }
  space.operandMaps = {AffineMap::getMultiDimMapWithTargets(
      space.sizes.size(), loops, query.getContext())};
  return space;
}

FailureOr<IndexSpace> ReduceSumOp::inferSpace(const ShapeQuery &query,
                                              Adaptor adaptor) {
  return inferAxisSpace(query, adaptor.getAxisAttr(), /*reduces=*/true);
}
FailureOr<IndexSpace> ReduceMaxOp::inferSpace(const ShapeQuery &query,
                                              Adaptor adaptor) {
  return inferAxisSpace(query, adaptor.getAxisAttr(), /*reduces=*/true);
}
FailureOr<IndexSpace> ReduceMeanOp::inferSpace(const ShapeQuery &query,
                                               Adaptor adaptor) {
  return inferAxisSpace(query, adaptor.getAxisAttr(), /*reduces=*/true);
}
FailureOr<IndexSpace> SoftmaxOp::inferSpace(const ShapeQuery &query,
                                            Adaptor adaptor) {
  return inferAxisSpace(query, adaptor.getAxisAttr(), /*reduces=*/false);
}
FailureOr<IndexSpace> LogSoftmaxOp::inferSpace(const ShapeQuery &query,
                                               Adaptor adaptor) {
  return inferAxisSpace(query, adaptor.getAxisAttr(), /*reduces=*/false);
}

FailureOr<IndexSpace> SoftmaxCrossEntropyOp::inferSpace(const ShapeQuery &query,
                                                        Adaptor) {
  ArrayRef<int64_t> logits = query.getShape(0);
  ArrayRef<int64_t> labels = query.getShape(1);
  if (logits.size() != 2 || failed(verifyCompatibleShape(logits, labels)))
    return query.emitOpError()
           << "needs logits and labels of one shape, rows by classes, but has "
           << formatShape(logits) << " and " << formatShape(labels);
  IndexSpace space;
  space.sizes = {1};
  for (auto [size, other] : llvm::zip_equal(logits, labels))
    space.sizes.push_back(ShapedType::isDynamic(size) ? other : size);
  space.numReductions = 2;
  space.operandMaps.assign(
      2, AffineMap::getMinorIdentityMap(3, 2, query.getContext()));
  return space;
}

FailureOr<IndexSpace> LogMatmulOp::inferSpace(const ShapeQuery &query,
                                              Adaptor) {
  ArrayRef<int64_t> lhs = query.getShape(0);
  ArrayRef<int64_t> rhs = query.getShape(1);
  if (lhs.size() < 2 || rhs.size() < 2)
    return query.emitOpError()
           << "needs operands of rank 2 or more, but has " << formatShape(lhs)
           << " and " << formatShape(rhs);
  return inferMatmulSpace(query);
}

LogicalResult ReduceSumOp::verify() { return verifyShapes(); }
LogicalResult ReduceMaxOp::verify() { return verifyShapes(); }
LogicalResult ReduceMeanOp::verify() { return verifyShapes(); }
LogicalResult SoftmaxOp::verify() { return verifyShapes(); }
LogicalResult LogSoftmaxOp::verify() { return verifyShapes(); }
LogicalResult SoftmaxCrossEntropyOp::verify() { return verifyShapes(); }
LogicalResult LogMatmulOp::verify() { return verifyShapes(); }

static FailureOr<IndexSpace> inferNormSpace(const ShapeQuery &query) {
  ArrayRef<int64_t> input = query.getShape(0);
  if (input.empty())
    return query.emitOpError()
           << "needs an input of rank 1 or more, but has []";
  FailureOr<IndexSpace> space = inferElementwiseSpace(query);
  if (succeeded(space) && !space->operandMaps.front().isIdentity())
    return query.emitOpError()
           << "would broadcast its input from " << formatShape(input) << " to "
           << formatShape(space->sizes);
  return space;
}

FailureOr<IndexSpace> LayerNormOp::inferSpace(const ShapeQuery &query,
                                              Adaptor) {
  return inferNormSpace(query);
}
FailureOr<IndexSpace> RmsNormOp::inferSpace(const ShapeQuery &query, Adaptor) {
  return inferNormSpace(query);
}

template <typename OpT>
static LogicalResult verifyNorm(OpT op) {
  APFloat epsilon = op.getEpsilon();
  if (!epsilon.isFinite() || epsilon.convertToFloat() < 0)
    return op.emitOpError() << "needs a finite epsilon of 0 or more, but has "
                            << epsilon.convertToFloat();
  return op.verifyShapes();
}

LogicalResult LayerNormOp::verify() { return verifyNorm(*this); }
LogicalResult RmsNormOp::verify() { return verifyNorm(*this); }
