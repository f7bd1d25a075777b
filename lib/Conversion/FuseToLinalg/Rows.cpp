//===- Rows.cpp - Reductions, softmax and norms as linalg -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/Rows.h"

#include "Conversion/FuseToLinalg/RowBuilder.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::fuse;

using arith::AtomicRMWKind;
using Operand = RowBuilder::Operand;

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Value createReduction(ImplicitLocOpBuilder &b, Value x, int64_t axis,
                             AtomicRMWKind kind) {
  RowBuilder rows(b, x, axis);
  return rows.mapRows(getElementTypeOrSelf(x), rows.reduce(kind, rows.whole(x)))
      .tensor;
}

static AtomicRMWKind getSumKind(Type type) {
  return isa<FloatType>(type) ? AtomicRMWKind::addf : AtomicRMWKind::addi;
}

static AtomicRMWKind getMaxKind(Type type) {
  if (isa<FloatType>(type))
    return AtomicRMWKind::maximumf;
  return type.isUnsignedInteger() ? AtomicRMWKind::maxu : AtomicRMWKind::maxs;
}

static Operand createMean(ImplicitLocOpBuilder &b, const RowBuilder &rows,
                          Value x, Type type) {
  Value length = rows.createRowLength();
  return rows.mapRows(type, rows.reduce(AtomicRMWKind::addf, rows.whole(x)),
                      [&](ValueRange sum) -> Value {
                        return arith::DivFOp::create(b, sum[0], length);
                      });
}

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

/// The maximum of each row. It may skip a NaN, which the sum then passes on.
static Operand createShift(const RowBuilder &rows, Operand x) {
  return rows.reduce(AtomicRMWKind::maxnumf, x);
}

static Value createShiftedExp(ImplicitLocOpBuilder &b, Value x, Value shift) {
  return math::ExpOp::create(b, arith::SubFOp::create(b, x, shift));
}

static Value createSoftmax(ImplicitLocOpBuilder &b, Value input, int64_t axis) {
  RowBuilder rows(b, input, axis);
  Operand x = rows.whole(input);
  auto [powers, sum] =
      rows.mapAndSum({x, createShift(rows, x)}, [&](ValueRange v) {
        return createShiftedExp(b, v[0], v[1]);
      });
  Operand reciprocal =
      rows.mapRows(rows.getComputeType(), sum, [&](ValueRange v) -> Value {
        return arith::DivFOp::create(b, rows.createConstant(1), v[0]);
      });
  return rows.map(getElementTypeOrSelf(input), {powers, reciprocal},
                  [&](ValueRange v) -> Value {
                    return arith::MulFOp::create(b, v[0], v[1]);
                  });
}

/// The operands of `createLogProbability`.
static SmallVector<Operand> prepareLogSoftmax(ImplicitLocOpBuilder &b,
                                              const RowBuilder &rows,
                                              Value input) {
  Operand x = rows.whole(input);
  Operand shift = createShift(rows, x);
  Operand sum = rows.reduce(AtomicRMWKind::addf, {x, shift}, [&](ValueRange v) {
    return createShiftedExp(b, v[0], v[1]);
  });
  return {x, shift,
          rows.mapRows(rows.getComputeType(), sum, [&](ValueRange v) -> Value {
            return math::LogOp::create(b, v[0]);
          })};
}

/// Subtracts twice, since a large shift would swallow the logarithm.
static Value createLogProbability(ImplicitLocOpBuilder &b, ValueRange v) {
  return arith::SubFOp::create(b, arith::SubFOp::create(b, v[0], v[1]), v[2]);
}

static Value createLogSoftmax(ImplicitLocOpBuilder &b, Value input,
                              int64_t axis) {
  RowBuilder rows(b, input, axis);
  return rows.map(getElementTypeOrSelf(input),
                  prepareLogSoftmax(b, rows, input),
                  [&](ValueRange v) { return createLogProbability(b, v); });
}

static Value createCrossEntropy(ImplicitLocOpBuilder &b, Value logits,
                                Value labels) {
  RowBuilder rows(b, logits, /*axis=*/1);
  SmallVector<Operand> inputs = prepareLogSoftmax(b, rows, logits);
  inputs.push_back(rows.whole(labels));
  Value losses =
      rows.reduce(AtomicRMWKind::addf, inputs,
                  [&](ValueRange v) -> Value {
                    Value zero = rows.createConstant(0);
                    Value isZero = arith::CmpFOp::create(
                        b, arith::CmpFPredicate::OEQ, v.back(), zero);
                    Value term = arith::MulFOp::create(
                        b, v.back(), createLogProbability(b, v));
                    return arith::SelectOp::create(
                        b, isZero, zero, arith::NegFOp::create(b, term));
                  })
          .tensor;
  Operand mean = createMean(b, RowBuilder(b, losses, /*axis=*/0), losses,
                            getElementTypeOrSelf(logits));
  return tensor::CollapseShapeOp::create(
      b, mean.tensor, ArrayRef<ReassociationIndices>{{0, 1}});
}

//===----------------------------------------------------------------------===//
// Norms
//===----------------------------------------------------------------------===//

/// 1 / sqrt(variance + epsilon).
static Value createNormFactor(ImplicitLocOpBuilder &b, const RowBuilder &rows,
                              Value variance, const APFloat &epsilon) {
  Value sum = arith::AddFOp::create(
      b, variance, rows.createConstant(epsilon.convertToDouble()));
  return arith::DivFOp::create(b, rows.createConstant(1),
                               math::SqrtOp::create(b, sum));
}

/// `x`, and the factor that gives each of its rows a mean square of 1.
static SmallVector<Operand> prepareRmsNorm(ImplicitLocOpBuilder &b,
                                           const RowBuilder &rows, Value x,
                                           const APFloat &epsilon) {
  Operand squares = rows.reduce(AtomicRMWKind::addf, rows.whole(x),
                                [&](ValueRange v) -> Value {
                                  return arith::MulFOp::create(b, v[0], v[0]);
                                });
  Value length = rows.createRowLength();
  return {rows.whole(x),
          rows.mapRows(rows.getComputeType(), squares, [&](ValueRange v) {
            return createNormFactor(
                b, rows, arith::DivFOp::create(b, v[0], length), epsilon);
          })};
}

/// `x`, the mean of each of its rows, and the factor that gives the row a
/// variance of 1.
///
/// The mean takes a pass of its own, since mean(x^2) - mean(x)^2 cancels. Its
/// rounding error is all that is left of a flat row, and the factor would
/// magnify it. The second pass measures that error, as the mean deviation.
static SmallVector<Operand> prepareLayerNorm(ImplicitLocOpBuilder &b,
                                             const RowBuilder &rows, Value x,
                                             const APFloat &epsilon) {
  Type type = rows.getComputeType();
  Operand roughMean = createMean(b, rows, x, type);
  auto [deviations, squares] = rows.sumWithSquares(
      {rows.whole(x), roughMean}, [&](ValueRange v) -> Value {
        return arith::SubFOp::create(b, v[0], v[1]);
      });
  Value length = rows.createRowLength();
  Operand error = rows.mapRows(type, deviations, [&](ValueRange v) -> Value {
    return arith::DivFOp::create(b, v[0], length);
  });
  Operand mean =
      rows.mapRows(type, {roughMean, error}, [&](ValueRange v) -> Value {
        return arith::AddFOp::create(b, v[0], v[1]);
      });
  Operand factor = rows.mapRows(type, {squares, error}, [&](ValueRange v) {
    Value rough = arith::DivFOp::create(b, v[0], length);
    Value excess = arith::MulFOp::create(b, v[1], v[1]);
    // Rounding or overflow must not make the variance negative or NaN.
    Value fits =
        arith::CmpFOp::create(b, arith::CmpFPredicate::OLT, excess, rough);
    Value variance = arith::SelectOp::create(
        b, fits, arith::SubFOp::create(b, rough, excess), rough);
    return createNormFactor(b, rows, variance, epsilon);
  });
  return {rows.whole(x), mean, factor};
}

/// `layer_norm` if `op` has a bias, and `rms_norm` otherwise.
static Value createNorm(ImplicitLocOpBuilder &b, Operation *op,
                        const APFloat &epsilon) {
  Value input = op->getOperand(0);
  bool isCentered = isa<LayerNormOp>(op);
  RowBuilder rows(b, input, /*axis=*/-1);
  SmallVector<Operand> inputs =
      (isCentered ? prepareLayerNorm : prepareRmsNorm)(b, rows, input, epsilon);
  unsigned firstFactor = inputs.size() - 1;

  IndexSpace space = *inferElementwiseSpace(ShapeQuery(op));
  for (unsigned index : llvm::seq(1U, op->getNumOperands()))
    inputs.push_back({op->getOperand(index), space.operandMaps[index]});
  return rows.map(
      getElementTypeOrSelf(input), inputs, [&](ValueRange v) -> Value {
        Value y = isCentered ? arith::SubFOp::create(b, v[0], v[1]) : v[0];
        for (Value factor : v.slice(firstFactor, 2))
          y = arith::MulFOp::create(b, y, factor);
        return isCentered ? arith::AddFOp::create(b, y, v.back()) : y;
      });
}

Value fuse::createRowOp(ImplicitLocOpBuilder &b, Operation *op,
                        ValueRange operands) {
  Value x = operands.front();
  Type type = getElementTypeOrSelf(op->getOperand(0));
  auto getAxis = [](auto op) { return op.getAxisAttr().getInt(); };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](ReduceSumOp op) {
        return createReduction(b, x, getAxis(op), getSumKind(type));
      })
      .Case([&](ReduceMaxOp op) {
        return createReduction(b, x, getAxis(op), getMaxKind(type));
      })
      .Case([&](ReduceMeanOp op) {
        return createMean(b, RowBuilder(b, x, getAxis(op)), x, type).tensor;
      })
      .Case([&](SoftmaxOp op) { return createSoftmax(b, x, getAxis(op)); })
      .Case([&](linalg::SoftmaxOp op) {
        return createSoftmax(b, x, op.getDimensionAttr().getInt());
      })
      .Case(
          [&](LogSoftmaxOp op) { return createLogSoftmax(b, x, getAxis(op)); })
      .Case([&](SoftmaxCrossEntropyOp) {
        return createCrossEntropy(b, x, operands.back());
      })
      .Case<LayerNormOp, RmsNormOp>(
          [&](auto op) { return createNorm(b, op, op.getEpsilon()); })
      .Case([&](LogMatmulOp op) { return createLogMatmul(b, op); })
      .DefaultUnreachable("not an op on rows");
}
