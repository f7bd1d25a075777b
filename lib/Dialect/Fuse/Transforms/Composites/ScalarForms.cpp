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

using namespace mlir;
using namespace mlir::fuse;

std::optional<double> fuse::getNumber(Value value) {
  // Exporters write float scalars as truncated f64 constants.
  APFloat number(0.0);
  if (!matchPattern(skipFloatCasts(value), m_ConstantFloat(&number)))
    return std::nullopt;
  return FloatAttr::getValueAsDouble(number);
}

bool fuse::isZero(Value value) {
  return matchPattern(skipFloatCasts(value), m_AnyZeroFloat()) ||
         matchPattern(value, m_Zero());
}

Value fuse::createScalarTensor(ImplicitLocOpBuilder &b, Value scalar) {
  if (std::optional<double> real = getNumber(scalar))
    return createNumber(b, *real, scalar.getType());
  auto type = RankedTensorType::get({}, scalar.getType());
  Attribute number;
  if (!matchPattern(scalar, m_Constant(&number)))
    return tensor::FromElementsOp::create(b, type, scalar);
  return arith::ConstantOp::create(b, DenseElementsAttr::get(type, number));
}

/// The argument of a ReLU, or null. Takes only forms that keep NaN.
static Value matchRelu(Value value) {
  if (auto larger = value.getDefiningOp<arith::MaximumFOp>())
    return isZero(larger.getRhs())   ? larger.getLhs()
           : isZero(larger.getLhs()) ? larger.getRhs()
                                     : Value();
  auto select = value.getDefiningOp<arith::SelectOp>();
  auto compare =
      select ? select.getCondition().getDefiningOp<arith::CmpFOp>() : nullptr;
  return compare && compare.getPredicate() == arith::CmpFPredicate::UGT &&
                 compare.getLhs() == select.getTrueValue() &&
                 isZero(compare.getRhs()) && isZero(select.getFalseValue())
             ? compare.getLhs()
             : Value();
}

Value fuse::createElementwise(ImplicitLocOpBuilder &b, StringRef name,
                              ValueRange operands, Type element) {
  SmallVector<int64_t> shape;
  for (Value operand : operands)
    if (!operand || !isa<RankedTensorType>(operand.getType()) ||
        !OpTrait::util::getBroadcastedShape(SmallVector<int64_t>(shape),
                                            getShapeOf(operand), shape))
      return nullptr;
  return b
      .OpBuilder::create(b.getLoc(), b.getStringAttr(name), operands,
                         RankedTensorType::get(shape, element))
      ->getResult(0);
}

Value fuse::createNumber(ImplicitLocOpBuilder &b, double number, Type element) {
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                Attribute(b.getFloatAttr(element, number))));
}

Value fuse::createReciprocal(ImplicitLocOpBuilder &b, Value tensor) {
  if (!tensor)
    return nullptr;
  Type element = getElementTypeOrSelf(tensor);
  return createElementwise(b, DivOp::getOperationName(),
                           {createNumber(b, 1, element), tensor}, element);
}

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
    if (Value x = matchRelu(scalar))
      return create(ReluOp::getOperationName(), x, scalar.getType());
    Operation *op = scalar.getDefiningOp();
    if (isa<math::RsqrtOp>(op))
      return createReciprocal(b, create(SqrtOp::getOperationName(),
                                        op->getOperands(), scalar.getType()));
    if (APInt exponent;
        isa<math::FPowIOp>(op) &&
        matchPattern(op->getOperand(1), m_ConstantInt(&exponent)))
      return createElementwise(
          b, PowOp::getOperationName(),
          {lift(op->getOperand(0)),
           createNumber(b, exponent.signedRoundToDouble(), scalar.getType())},
          scalar.getType());
    StringRef name = getGraphName(op);
    return name.empty() ? nullptr
                        : create(name, op->getOperands(), scalar.getType());
  }

  Value create(StringRef name, ValueRange scalars, Type element) {
    return createElementwise(
        b, name,
        llvm::map_to_vector(scalars,
                            [&](Value scalar) { return lift(scalar); }),
        element);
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
