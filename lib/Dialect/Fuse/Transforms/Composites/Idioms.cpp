//===- Idioms.cpp - Graph ops that together are one graph op --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"
#include "Dialect/Fuse/Transforms/Composites/ScalarForms.h"
#include "Dialect/Fuse/Transforms/Layout/Arrange.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/MapVector.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

//===----------------------------------------------------------------------===//
// Round trips
//===----------------------------------------------------------------------===//

static Value skipRoundTrip(Value value) {
  if (auto outer = value.getDefiningOp<TransposeOp>())
    if (auto inner = outer.getInput().getDefiningOp<TransposeOp>();
        inner && inner.getInput().getType() == value.getType() &&
        isIdentityPermutation(
            applyPermutation(inner.getPermutation(), outer.getPermutation())))
      return inner.getInput();
  auto type = dyn_cast<RankedTensorType>(value.getType());
  // Two dynamic sizes might have changed on the way.
  if (!type || type.getNumDynamicDims() > 1)
    return value;
  for (Value source = value;
       isa_and_present<ReshapeOp, tensor::CollapseShapeOp,
                       tensor::ExpandShapeOp, tosa::ReshapeOp>(
           source.getDefiningOp());) {
    source = source.getDefiningOp()->getOperand(0);
    if (source.getType() == type)
      value = source;
  }
  return value;
}

Value fuse::createWithoutRoundTrips(ImplicitLocOpBuilder &b, Operation *op) {
  if (!isa_and_present<FuseDialect>(op->getDialect()) ||
      op->getNumRegions() != 0 || op->getNumResults() != 1)
    return nullptr;
  SmallVector<Value> operands =
      llvm::map_to_vector(op->getOperands(), skipRoundTrip);
  if (llvm::equal(operands, op->getOperands()))
    return nullptr;
  return clone(b, op, op->getResultTypes(), operands)->getResult(0);
}

//===----------------------------------------------------------------------===//
// Parts of idioms. Each takes null, and returns it for no match.
//===----------------------------------------------------------------------===//

static bool isNear(std::optional<double> number, double wanted) {
  constexpr double kF32Digits = 1e-6;
  return number && std::abs(*number - wanted) <= kF32Digits * std::abs(wanted);
}

template <typename OpT>
static OpT getOp(Value value) {
  return value ? value.getDefiningOp<OpT>() : nullptr;
}

template <typename OpT>
static Value matchUnary(Value value) {
  OpT op = getOp<OpT>(value);
  return op ? Value(op.getInput()) : Value();
}

/// The other operand, if `value` is a commutative `OpT` of `number`.
template <typename OpT>
static Value matchWith(Value value, double number) {
  OpT op = getOp<OpT>(value);
  return !op                                      ? Value()
         : isNear(getNumber(op.getRhs()), number) ? op.getLhs()
         : isNear(getNumber(op.getLhs()), number) ? op.getRhs()
                                                  : Value();
}

/// x, of x times `factor`.
static Value matchScaled(Value value, double factor) {
  if (auto quotient = getOp<DivOp>(value))
    return isNear(getNumber(quotient.getRhs()), 1 / factor) ? quotient.getLhs()
                                                            : Value();
  return matchWith<MulOp>(value, factor);
}

namespace {
/// A number times powers of values, however the model has grouped them.
class Product {
public:
  explicit Product(Value value) { multiply(value, 1); }

  /// What is left without `value` to the power `power`.
  Product without(Value value, int power = 1) const {
    Product rest = *this;
    rest.stepsLeft = kMaxSteps;
    rest.multiply(value, -power);
    rest.powers.remove_if([](auto &entry) { return entry.second == 0; });
    return rest;
  }

  bool is(double number) const {
    return powers.empty() && isNear(coefficient, number);
  }

  /// The value that this is, or null.
  Value getOnlyFactor() const {
    return powers.size() == 1 && powers.front().second == 1 && coefficient == 1
               ? powers.front().first
               : Value();
  }

  auto getFactors() const { return llvm::make_first_range(powers); }

private:
  /// More than any idiom has.
  static constexpr int kMaxSteps = 32;

  void multiply(Value value, int power) {
    Operation *op = --stepsLeft > 0 ? value.getDefiningOp() : nullptr;
    std::optional<double> exponent = isa_and_present<PowOp>(op)
                                         ? getNumber(op->getOperand(1))
                                         : std::nullopt;
    if (std::optional<double> number = getNumber(value)) {
      coefficient *= std::pow(*number, power);
    } else if (isa_and_present<MulOp, DivOp>(op)) {
      multiply(op->getOperand(0), power);
      multiply(op->getOperand(1), isa<MulOp>(op) ? power : -power);
    } else if (exponent == 2 || exponent == 3) {
      multiply(op->getOperand(0), power * int(*exponent));
    } else {
      powers[value] += power;
    }
  }

  double coefficient = 1;
  llvm::SmallMapVector<Value, int, 4> powers;
  int stepsLeft = kMaxSteps;
};
} // namespace

/// x, of 1 + exp(-x).
static Value matchLogistic(Value value) {
  return matchUnary<NegOp>(matchUnary<ExpOp>(matchWith<AddOp>(value, 1)));
}

/// x, of 1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)).
static Value matchTanhGate(Value value) {
  auto sum =
      getOp<AddOp>(matchScaled(matchUnary<TanhOp>(matchWith<AddOp>(value, 1)),
                               std::sqrt(2 / llvm::numbers::pi)));
  for (unsigned side : {0, 1})
    if (sum && Product(sum->getOperand(1 - side))
                   .without(sum->getOperand(side), 3)
                   .is(0.044715))
      return sum->getOperand(side);
  return nullptr;
}

/// x, of x clamped between 0 and `limit`.
static Value matchClamped(Value value, double limit) {
  Value raised = matchWith<MinOp>(value, limit), x = matchUnary<ReluOp>(raised);
  return x ? x : matchWith<MaxOp>(raised, 0);
}

static int64_t getAxis(Operation *op) {
  int64_t axis = op->getAttrOfType<IntegerAttr>("axis").getInt();
  return axis < 0 ? axis + int64_t(getShapeOf(op->getResult(0)).size()) : axis;
}

/// x, if `value` is x less its `Reduction` along `axis`.
template <typename Reduction>
static Value matchCentered(Value value, int64_t axis) {
  auto difference = getOp<SubOp>(value);
  auto reduction = difference ? getOp<Reduction>(difference.getRhs()) : nullptr;
  return reduction && reduction.getInput() == difference.getLhs() &&
                 getAxis(reduction) == axis
             ? difference.getLhs()
             : Value();
}

//===----------------------------------------------------------------------===//
// Idioms
//===----------------------------------------------------------------------===//

/// An activation that is x times a gate, a mean, a softmax or a norm, if
/// `factor` is the part of `product` that tells.
static Value createForProduct(ImplicitLocOpBuilder &b, Type type,
                              const Product &product, Value factor) {
  auto isGated = [&](Value x, double number, int power = 1) {
    return x && product.without(factor, power).without(x).is(number);
  };
  if (Value x = matchLogistic(factor); x && product.without(factor, -1).is(1))
    return SigmoidOp::create(b, type, x);
  if (Value x = matchLogistic(factor); isGated(x, 1, -1))
    return SiluOp::create(b, type, x);
  if (Value x = matchUnary<SigmoidOp>(factor); isGated(x, 1))
    return SiluOp::create(b, type, x);
  if (Value x = matchScaled(matchUnary<ErfOp>(matchWith<AddOp>(factor, 1)),
                            llvm::numbers::inv_sqrt2);
      isGated(x, 0.5))
    return GeluOp::create(b, type, x);
  if (Value x = matchTanhGate(factor); isGated(x, 0.5))
    return GeluTanhOp::create(b, type, x);
  if (Value x = matchWith<AddOp>(matchClamped(factor, 6), 3);
      isGated(x, 1.0 / 6))
    return HardswishOp::create(b, type, x);
  if (Value x =
          matchScaled(matchWith<AddOp>(matchClamped(factor, 1), 0.5), 1.0 / 6);
      isGated(x, 1))
    return HardswishOp::create(b, type, x);

  if (auto sum = getOp<ReduceSumOp>(factor)) {
    int64_t axis = getAxis(sum), count = getShapeOf(sum.getInput())[axis];
    if (count > 0 && product.without(factor).is(1.0 / count))
      return ReduceMeanOp::create(b, type, sum.getInput(), axis);
    if (Value x =
            matchCentered<ReduceMaxOp>(matchUnary<ExpOp>(sum.getInput()), axis);
        x && isGated(sum.getInput(), 1, -1))
      return SoftmaxOp::create(b, type, x, axis);
  }

  auto padded = getOp<AddOp>(matchUnary<SqrtOp>(factor));
  for (unsigned side : {0, 1}) {
    auto mean =
        padded ? getOp<ReduceMeanOp>(padded->getOperand(side)) : nullptr;
    std::optional<double> epsilon =
        mean ? getNumber(padded->getOperand(1 - side)) : std::nullopt;
    if (!epsilon || getAxis(mean) + 1 != mean.getType().getRank() ||
        !isa_and_present<MulOp, PowOp>(mean.getInput().getDefiningOp()))
      continue;
    Value x = mean.getInput().getDefiningOp()->getOperand(0),
          scale = product.without(factor, -1).without(x).getOnlyFactor();
    if (scale && Product(mean.getInput()).without(x, 2).is(1) &&
        llvm::all_of(getShapeOf(scale).drop_back(!getShapeOf(scale).empty()),
                     [](int64_t size) { return size == 1; }))
      return RmsNormOp::create(
          b, type, x, reshapeTo(b, scale, getShapeOf(scale).take_back()),
          b.getF32FloatAttr(*epsilon));
  }
  return nullptr;
}

/// s - log(sum(exp(s))), where s is x less its maximum.
static Value createLogSoftmax(ImplicitLocOpBuilder &b, SubOp op) {
  auto sum = getOp<ReduceSumOp>(matchUnary<LogOp>(op.getRhs()));
  if (!sum || matchUnary<ExpOp>(sum.getInput()) != op.getLhs())
    return nullptr;
  Value x = matchCentered<ReduceMaxOp>(op.getLhs(), getAxis(sum));
  return x ? LogSoftmaxOp::create(b, op.getType(), x, getAxis(sum)) : Value();
}

/// The RMS norm of x less its mean, plus a bias.
static Value createLayerNorm(ImplicitLocOpBuilder &b, AddOp op) {
  for (unsigned side : {0, 1}) {
    auto norm = getOp<RmsNormOp>(op->getOperand(side));
    Value bias = op->getOperand(1 - side);
    if (!norm || !cast<ShapedType>(bias.getType()).hasStaticShape() ||
        getShapeOf(bias).take_back() != getShapeOf(norm.getScale()) ||
        getStaticProduct(getShapeOf(bias)) !=
            getStaticProduct(getShapeOf(norm.getScale())))
      continue;
    if (Value x = matchCentered<ReduceMeanOp>(norm.getInput(),
                                              norm.getType().getRank() - 1))
      return LayerNormOp::create(
          b, op.getType(), x, norm.getScale(),
          reshapeTo(b, bias, getShapeOf(norm.getScale())),
          norm.getEpsilonAttr());
  }
  return nullptr;
}

Value fuse::createForIdiom(ImplicitLocOpBuilder &b, Operation *op) {
  if (!isa<FloatType>(getElementTypeOrSelf(op->getResult(0))) ||
      !isa<AddOp, SubOp, MulOp, DivOp>(op))
    return nullptr;
  if (auto sum = dyn_cast<AddOp>(op))
    return createLayerNorm(b, sum);
  if (auto difference = dyn_cast<SubOp>(op))
    return createLogSoftmax(b, difference);
  Product product(op->getResult(0));
  for (Value factor : product.getFactors())
    if (Value idiom =
            createForProduct(b, op->getResult(0).getType(), product, factor))
      return idiom;
  return nullptr;
}
