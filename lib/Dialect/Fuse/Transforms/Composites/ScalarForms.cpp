//===- ScalarForms.cpp - Graph ops for the scalar ops of a body -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/ScalarForms.h"

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

/// Exporters write float scalars as truncated f64 constants.
static std::optional<double> getNumber(Value value) {
  FloatAttr number;
  if (!matchPattern(skipFloatCasts(value), m_Constant(&number)))
    return std::nullopt;
  return number.getValueAsDouble();
}

static bool isNumber(Value value, double wanted) {
  constexpr double kF32Digits = 1e-6;
  std::optional<double> number = getNumber(value);
  return number && std::abs(*number - wanted) <= kF32Digits * std::abs(wanted);
}

bool fuse::isZero(Value value) {
  return matchPattern(skipFloatCasts(value), m_AnyZeroFloat()) ||
         matchPattern(value, m_Zero());
}

Value fuse::createScalarTensor(ImplicitLocOpBuilder &b, Value scalar) {
  auto type = RankedTensorType::get({}, scalar.getType());
  Attribute number;
  if (std::optional<double> real = getNumber(scalar))
    number = b.getFloatAttr(scalar.getType(), *real);
  else if (!matchPattern(scalar, m_Constant(&number)))
    return tensor::FromElementsOp::create(b, type, scalar);
  return arith::ConstantOp::create(b, DenseElementsAttr::get(type, number));
}

//===----------------------------------------------------------------------===//
// Activations. Each returns the argument, or null.
//===----------------------------------------------------------------------===//

/// The other operand, if `value` is an `OpT` of `number`.
template <typename OpT>
static Value matchWith(Value value, double number) {
  auto op = value ? value.getDefiningOp<OpT>() : nullptr;
  if (op && isNumber(op.getRhs(), number))
    return op.getLhs();
  return op && op->template hasTrait<OpTrait::IsCommutative>() &&
                 isNumber(op.getLhs(), number)
             ? op.getRhs()
             : Value();
}

template <typename OpT>
static Value matchUnary(Value value) {
  auto op = value ? value.getDefiningOp<OpT>() : nullptr;
  return op ? op.getOperand() : Value();
}

/// Only forms that keep NaN.
static Value matchRelu(Value value) {
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto compare =
      select ? select.getCondition().getDefiningOp<arith::CmpFOp>() : nullptr;
  if (!compare)
    return matchWith<arith::MaximumFOp>(value, 0);
  return compare.getPredicate() == arith::CmpFPredicate::UGT &&
                 compare.getLhs() == select.getTrueValue() &&
                 isZero(compare.getRhs()) && isZero(select.getFalseValue())
             ? compare.getLhs()
             : Value();
}

/// Of 1 + exp(-x).
static Value matchLogistic(Value value) {
  return matchUnary<arith::NegFOp>(
      matchUnary<math::ExpOp>(matchWith<arith::AddFOp>(value, 1)));
}

static Value matchSigmoid(Value value) {
  auto quotient = value.getDefiningOp<arith::DivFOp>();
  return quotient && isNumber(quotient.getLhs(), 1)
             ? matchLogistic(quotient.getRhs())
             : Value();
}

static Value matchSilu(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::DivFOp>(op) &&
      matchLogistic(op->getOperand(1)) == op->getOperand(0))
    return op->getOperand(0);
  if (isa_and_present<arith::MulFOp>(op))
    for (unsigned side : {0, 1})
      if (matchSigmoid(op->getOperand(side)) == op->getOperand(1 - side))
        return op->getOperand(1 - side);
  return nullptr;
}

/// The product of x, 1/2 and 1 + erf(x / sqrt(2)), in any order.
static Value matchGelu(Value value) {
  auto outer = value.getDefiningOp<arith::MulFOp>();
  for (unsigned side : {0, 1}) {
    auto inner = outer ? outer->getOperand(side).getDefiningOp<arith::MulFOp>()
                       : nullptr;
    if (!inner)
      continue;
    Value terms[] = {inner.getLhs(), inner.getRhs(),
                     outer->getOperand(1 - side)};
    for (Value term : terms) {
      Value scaled = matchUnary<math::ErfOp>(matchWith<arith::AddFOp>(term, 1));
      Value x = matchWith<arith::DivFOp>(scaled, llvm::numbers::sqrt2);
      x = x ? x : matchWith<arith::MulFOp>(scaled, llvm::numbers::inv_sqrt2);
      if (x && llvm::is_contained(terms, x) &&
          llvm::any_of(terms, [](Value other) { return isNumber(other, 0.5); }))
        return x;
    }
  }
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// The name of the graph op that does for tensors what `op` does, if any.
static StringRef getGraphName(Operation *op) {
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case<arith::AddFOp, arith::AddIOp>(
          [](auto) { return AddOp::getOperationName(); })
      .Case<arith::SubFOp, arith::SubIOp>(
          [](auto) { return SubOp::getOperationName(); })
      .Case<arith::MulFOp, arith::MulIOp>(
          [](auto) { return MulOp::getOperationName(); })
      .Case<arith::ExtFOp, arith::TruncFOp>(
          [](auto) { return CastOp::getOperationName(); })
      .Case([](arith::DivFOp) { return DivOp::getOperationName(); })
      .Case([](arith::MaximumFOp) { return MaxOp::getOperationName(); })
      .Case([](arith::MinimumFOp) { return MinOp::getOperationName(); })
      .Case([](arith::NegFOp) { return NegOp::getOperationName(); })
      .Case([](math::AbsFOp) { return AbsOp::getOperationName(); })
      .Case([](math::ErfOp) { return ErfOp::getOperationName(); })
      .Case([](math::ExpOp) { return ExpOp::getOperationName(); })
      .Case([](math::LogOp) { return LogOp::getOperationName(); })
      .Case([](math::PowFOp) { return PowOp::getOperationName(); })
      .Case([](math::SqrtOp) { return SqrtOp::getOperationName(); })
      .Case([](math::TanhOp) { return TanhOp::getOperationName(); })
      .Default(StringRef());
}

namespace {
struct BodyLifter {
  Value lift(Value scalar) {
    if (auto known = tensors.find(scalar); known != tensors.end())
      return known->second;
    // Bounds the recursion, at more than any kernel that fusion makes.
    constexpr unsigned kMaxValues = 256;
    Value tensor = ++numValues > kMaxValues ? nullptr : liftAnew(scalar);
    return tensors[scalar] = tensor;
  }

  Value liftAnew(Value scalar) {
    if (scalar.getParentBlock() != body || getNumber(scalar) ||
        matchPattern(scalar, m_Constant()))
      return createScalarTensor(b, scalar);
    if (auto argument = dyn_cast<BlockArgument>(scalar))
      return read(argument);
    const std::pair<Value (*)(Value), StringRef> activations[] = {
        {matchRelu, ReluOp::getOperationName()},
        {matchSigmoid, SigmoidOp::getOperationName()},
        {matchSilu, SiluOp::getOperationName()},
        {matchGelu, GeluOp::getOperationName()}};
    for (auto [match, name] : activations)
      if (Value x = match(scalar))
        return create(name, x, scalar.getType());
    Operation *op = scalar.getDefiningOp();
    StringRef name = getGraphName(op);
    return name.empty() ? nullptr
                        : create(name, op->getOperands(), scalar.getType());
  }

  Value create(StringRef name, ValueRange scalars, Type element) {
    SmallVector<Value> operands;
    SmallVector<int64_t> shape;
    for (Value scalar : scalars) {
      Value operand = operands.emplace_back(lift(scalar));
      if (!operand ||
          !OpTrait::util::getBroadcastedShape(SmallVector<int64_t>(shape),
                                              getShapeOf(operand), shape))
        return nullptr;
    }
    return b
        .OpBuilder::create(b.getLoc(), b.getStringAttr(name), operands,
                           RankedTensorType::get(shape, element))
        ->getResult(0);
  }

  ImplicitLocOpBuilder &b;
  Block *body;
  function_ref<Value(BlockArgument)> read;
  DenseMap<Value, Value> tensors = DenseMap<Value, Value>();
  unsigned numValues = 0;
};
} // namespace

Value fuse::createForBody(ImplicitLocOpBuilder &b, Block &body,
                          function_ref<Value(BlockArgument)> read) {
  return BodyLifter{b, &body, read}.lift(body.getTerminator()->getOperand(0));
}
