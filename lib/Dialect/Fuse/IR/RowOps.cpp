//===- RowOps.cpp - Reductions, and the ops built from them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

static ArrayRef<int64_t> getShape(Value value) {
  return cast<RankedTensorType>(value.getType()).getShape();
}

/// Checks `op` against the shape that its ranked operands give, if they fit.
static LogicalResult verifyResultShape(
    Operation *op,
    function_ref<LogicalResult(SmallVectorImpl<int64_t> &)> infer) {
  return verifyIndexSpace(op, [&](Operation *) -> FailureOr<IndexSpace> {
    IndexSpace space;
    if (failed(infer(space.sizes)))
      return failure();
    return space;
  });
}

template <typename OpT>
static LogicalResult verifyAxisOp(OpT op, bool reduces) {
  return verifyResultShape(
      op, [&](SmallVectorImpl<int64_t> &shape) -> LogicalResult {
        llvm::append_range(shape, getShape(op.getInput()));
        int64_t rank = shape.size();
        int64_t axis = op.getAxisAttr().getInt();
        if (axis < -rank || axis >= rank)
          return op.emitOpError()
                 << "has the axis " << axis << ", which an input of shape "
                 << formatShape(shape) << " lacks";
        if (reduces)
          shape[(axis + rank) % rank] = 1;
        return success();
      });
}

LogicalResult ReduceSumOp::verify() {
  return verifyAxisOp(*this, /*reduces=*/true);
}
LogicalResult ReduceMaxOp::verify() {
  return verifyAxisOp(*this, /*reduces=*/true);
}
LogicalResult ReduceMeanOp::verify() {
  return verifyAxisOp(*this, /*reduces=*/true);
}
LogicalResult SoftmaxOp::verify() {
  return verifyAxisOp(*this, /*reduces=*/false);
}
LogicalResult LogSoftmaxOp::verify() {
  return verifyAxisOp(*this, /*reduces=*/false);
}

LogicalResult SoftmaxCrossEntropyOp::verify() {
  return verifyResultShape(
      *this, [&](SmallVectorImpl<int64_t> &shape) -> LogicalResult {
        ArrayRef<int64_t> logits = getShape(getLogits());
        ArrayRef<int64_t> labels = getShape(getLabels());
        if (logits.size() != 2 || failed(verifyCompatibleShape(logits, labels)))
          return emitOpError()
                 << "needs logits and labels of one shape, rows by classes, "
                    "but has "
                 << formatShape(logits) << " and " << formatShape(labels);
        shape.push_back(1);
        return success();
      });
}

static FailureOr<IndexSpace> inferNormSpace(Operation *op) {
  ArrayRef<int64_t> input = getShape(op->getOperand(0));
  if (input.empty())
    return op->emitOpError() << "needs an input of rank 1 or more, but has []";
  FailureOr<IndexSpace> space = inferElementwiseSpace(op);
  if (succeeded(space) && !space->operandMaps.front().isIdentity())
    return op->emitOpError()
           << "would broadcast its input from " << formatShape(input) << " to "
           << formatShape(space->sizes);
  return space;
}

template <typename OpT>
static LogicalResult verifyNorm(OpT op) {
  APFloat epsilon = op.getEpsilon();
  if (!epsilon.isFinite() || epsilon.convertToFloat() < 0)
    return op.emitOpError() << "needs a finite epsilon of 0 or more, but has "
                            << epsilon.convertToFloat();
  return verifyIndexSpace(op, inferNormSpace);
}

LogicalResult LayerNormOp::verify() { return verifyNorm(*this); }
LogicalResult RmsNormOp::verify() { return verifyNorm(*this); }

LogicalResult LogMatmulOp::verify() {
  return verifyIndexSpace(*this, [&](Operation *op) -> FailureOr<IndexSpace> {
    ArrayRef<int64_t> lhs = getShape(getLhs());
    ArrayRef<int64_t> rhs = getShape(getRhs());
    if (lhs.size() < 2 || rhs.size() < 2)
      return emitOpError() << "needs operands of rank 2 or more, but has "
                           << formatShape(lhs) << " and " << formatShape(rhs);
    return inferMatmulSpace(op);
  });
}
