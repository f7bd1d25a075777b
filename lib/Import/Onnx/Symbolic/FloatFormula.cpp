//===- FloatFormula.cpp - Floats in terms of a model's named sizes --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/FloatFormula.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/bit.h"

#include <cmath>

namespace mlir::fuse::importer {

using Fraction = FloatFormula::Fraction;

//===----------------------------------------------------------------------===//
// Constants
//===----------------------------------------------------------------------===//

APFloat roundFloat(Type type, double value) {
  APFloat rounded(value);
  bool losesInfo = false;
  rounded.convert(cast<FloatType>(type).getFloatSemantics(),
                  APFloat::rmNearestTiesToEven, &losesInfo);
  return rounded;
}

Size encodeFloat(Type type, double value) {
  return llvm::bit_cast<int64_t>(roundFloat(type, value).convertToDouble());
}

double decodeFloat(const Size &constant) {
  assert(constant.isConstant() && "a formula has no value at import");
  return llvm::bit_cast<double>(constant.getConstantTerm());
}

static double evaluate(FloatOp op, double x, double y) {
  switch (op) {
  case FloatOp::Abs:
    return std::abs(x);
  case FloatOp::Add:
    return x + y;
  case FloatOp::Ceil:
    return std::ceil(x);
  case FloatOp::Div:
    return x / y;
  case FloatOp::Exp:
    return std::exp(x);
  case FloatOp::Floor:
    return std::floor(x);
  case FloatOp::Log:
    return std::log(x);
  case FloatOp::Max:
    return llvm::maximum(APFloat(x), APFloat(y)).convertToDouble();
  case FloatOp::Min:
    return llvm::minimum(APFloat(x), APFloat(y)).convertToDouble();
  case FloatOp::Mul:
    return x * y;
  case FloatOp::Pow:
    return std::pow(x, y);
  case FloatOp::Rem:
    return std::fmod(x, y);
  case FloatOp::Round:
    return std::nearbyint(x);
  case FloatOp::Sqrt:
    return std::sqrt(x);
  case FloatOp::Sub:
    return x - y;
  default:
    llvm_unreachable("not an op from floats to a float");
  }
}

//===----------------------------------------------------------------------===//
// Fractions
//===----------------------------------------------------------------------===//

// A model that computes sizes in floats means whole numbers to be exact, which
// they are up to 2^24. A rounded quotient of those then never crosses an
// integer, and nor does a product with a short binary fraction, such as 1.5.

static std::optional<Fraction> getFraction(const Size &element) {
  constexpr int64_t kMaxDenominator = 64, kMaxNumerator = 1 << 24;
  if (!element.isConstant())
    return element.getAtom()->floatFormula->fraction;
  for (int64_t denominator = 1; denominator <= kMaxDenominator;
       denominator *= 2) {
    double numerator = decodeFloat(element) * static_cast<double>(denominator);
    if (numerator == std::trunc(numerator) &&
        std::abs(numerator) <= kMaxNumerator)
      return Fraction{static_cast<int64_t>(numerator), denominator};
  }
  return std::nullopt;
}

static bool isWhole(const std::optional<Fraction> &fraction) {
  return fraction && fraction->denominator == 1;
}

static std::optional<Fraction> findFraction(FloatOp op,
                                            ArrayRef<Size> operands) {
  if (op == FloatOp::FromInteger)
    return Fraction{operands[0]};
  if (op == FloatOp::Select)
    return std::nullopt;
  std::optional<Fraction> lhs = getFraction(operands.front()),
                          rhs = getFraction(operands.back());
  if (!lhs || !rhs)
    return std::nullopt;
  const Size &x = lhs->numerator, &y = rhs->numerator;
  if (op == FloatOp::Convert)
    return lhs;
  if (op == FloatOp::Floor)
    return Fraction{floorDiv(x, lhs->denominator)};
  if (op == FloatOp::Ceil)
    return Fraction{ceilDiv(x, lhs->denominator)};
  if (op == FloatOp::Mul && (isWhole(lhs) || operands[0].isConstant()) &&
      (isWhole(rhs) || operands[1].isConstant()))
    return Fraction{x * y, lhs->denominator * rhs->denominator};

  // Any other fraction may have been rounded already.
  if (!isWhole(lhs) || !isWhole(rhs))
    return std::nullopt;
  switch (op) {
  case FloatOp::Abs:
    return Fraction{max(x, -x)};
  case FloatOp::Add:
    return Fraction{x + y};
  case FloatOp::Div:
    return isAtMost(1, y) ? std::optional(Fraction{x, y}) : std::nullopt;
  case FloatOp::Max:
    return Fraction{max(x, y)};
  case FloatOp::Min:
    return Fraction{min(x, y)};
  case FloatOp::Round:
    return lhs;
  case FloatOp::Sub:
    return Fraction{x - y};
  default:
    return std::nullopt;
  }
}

//===----------------------------------------------------------------------===//
// Formulas
//===----------------------------------------------------------------------===//

/// For an op from floats to a float, this is the name of its op in the IR.
static StringRef getOpName(FloatOp op) {
  switch (op) {
  case FloatOp::Abs:
    return math::AbsFOp::getOperationName();
  case FloatOp::Add:
    return arith::AddFOp::getOperationName();
  case FloatOp::Ceil:
    return math::CeilOp::getOperationName();
  case FloatOp::Div:
    return arith::DivFOp::getOperationName();
  case FloatOp::Exp:
    return math::ExpOp::getOperationName();
  case FloatOp::Floor:
    return math::FloorOp::getOperationName();
  case FloatOp::Log:
    return math::LogOp::getOperationName();
  case FloatOp::Max:
    return arith::MaximumFOp::getOperationName();
  case FloatOp::Min:
    return arith::MinimumFOp::getOperationName();
  case FloatOp::Mul:
    return arith::MulFOp::getOperationName();
  case FloatOp::Pow:
    return math::PowFOp::getOperationName();
  case FloatOp::Rem:
    return arith::RemFOp::getOperationName();
  case FloatOp::Round:
    return math::RoundEvenOp::getOperationName();
  case FloatOp::Sqrt:
    return math::SqrtOp::getOperationName();
  case FloatOp::Sub:
    return arith::SubFOp::getOperationName();
  case FloatOp::Equal:
    return "equal";
  case FloatOp::Less:
    return "less";
  case FloatOp::Select:
    return "select";
  case FloatOp::Convert:
    return "convert";
  case FloatOp::FromInteger:
    return "float";
  case FloatOp::ToInteger:
    return "integer";
  }
  llvm_unreachable("unknown op");
}

/// Bounds an integer result. Of a float, they only tell that it is not
/// negative, as the bits of a constant do.
static Interval getBounds(FloatOp op, ArrayRef<Size> operands) {
  if (op == FloatOp::Equal || op == FloatOp::Less)
    return {0, 1};
  bool keepsSign = op != FloatOp::Sub && op != FloatOp::Log &&
                   llvm::all_of(operands, [](const Size &operand) {
                     return isAtMost(0, operand);
                   });
  if (keepsSign || op == FloatOp::Abs || op == FloatOp::Exp)
    return {0, INT64_MAX};
  return {};
}

static Size applyToConstants(FloatOp op, Type type, ArrayRef<Size> operands) {
  double x = decodeFloat(operands.front()), y = decodeFloat(operands.back());
  if (op == FloatOp::Equal)
    return x == y;
  if (op == FloatOp::Less)
    return x < y;
  return encodeFloat(type, evaluate(op, x, y));
}

Size applyFloatOp(FloatOp op, Type type, ArrayRef<Size> operands) {
  if (op == FloatOp::Select && operands[0].isConstant())
    return operands[0] == 0 ? operands[2] : operands[1];
  if (areConstant(operands))
    return applyToConstants(op, type, operands);
  assert(holdsFormulas(type) && "a narrow float must be a constant");
  for (const Size &operand : operands)
    if (operand.isTooComplex())
      return operand;
  if (op == FloatOp::ToInteger)
    if (std::optional<Fraction> fraction = getFraction(operands[0]))
      return truncDiv(fraction->numerator, fraction->denominator);

  std::optional<Fraction> fraction = findFraction(op, operands);
  if (fraction && fraction->numerator.isTooComplex())
    fraction.reset();
  Size::Atom atom{
      Size::Atom::Kind::Float,
      llvm::formatv("{0}.{1}{2}", getOpName(op), type, toString(operands)),
      getBounds(op, operands)};
  atom.floatFormula = std::make_shared<FloatFormula>(
      FloatFormula{op, type, Shape(operands), std::move(fraction)});
  return Size::fromAtom(std::move(atom), operands);
}

//===----------------------------------------------------------------------===//
// IR
//===----------------------------------------------------------------------===//

static Value createConstant(ImplicitLocOpBuilder &builder, Type type,
                            double value) {
  return arith::ConstantOp::create(builder, builder.getFloatAttr(type, value));
}

/// `arith.fptosi` gives poison for what does not fit.
static Value createTruncation(ImplicitLocOpBuilder &builder, Value x) {
  constexpr double kLimit = 0x1p62;
  Type type = x.getType();
  x = arith::MinimumFOp::create(builder, x,
                                createConstant(builder, type, kLimit));
  x = arith::MaximumFOp::create(builder, x,
                                createConstant(builder, type, -kLimit));
  Value isNaN = arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, x, x);
  x = arith::SelectOp::create(builder, isNaN, createConstant(builder, type, 0),
                              x);
  return arith::IndexCastOp::create(
      builder, builder.getIndexType(),
      arith::FPToSIOp::create(builder, builder.getI64Type(), x));
}

Value createFloatOp(ImplicitLocOpBuilder &builder, const FloatFormula &formula,
                    function_ref<Value(const Size &)> getIndex) {
  Type type = formula.type;
  SmallVector<Value> x =
      llvm::map_to_vector(formula.operands, [&](const Size &operand) {
        // An operand that is an integer is never a constant.
        return operand.isConstant()
                   ? createConstant(builder, type, decodeFloat(operand))
                   : getIndex(operand);
      });
  auto compare = [&](arith::CmpFPredicate predicate) {
    return arith::IndexCastUIOp::create(
        builder, builder.getIndexType(),
        arith::CmpFOp::create(builder, predicate, x[0], x[1]));
  };
  switch (formula.op) {
  case FloatOp::Equal:
    return compare(arith::CmpFPredicate::OEQ);
  case FloatOp::Less:
    return compare(arith::CmpFPredicate::OLT);
  case FloatOp::Select:
    return arith::SelectOp::create(
        builder, arith::IndexCastOp::create(builder, builder.getI1Type(), x[0]),
        x[1], x[2]);
  case FloatOp::Convert:
    if (type.isF64())
      return arith::ExtFOp::create(builder, type, x[0]);
    return arith::TruncFOp::create(builder, type, x[0]);
  case FloatOp::FromInteger:
    return arith::SIToFPOp::create(
        builder, type,
        arith::IndexCastOp::create(builder, builder.getI64Type(), x[0]));
  case FloatOp::ToInteger:
    return createTruncation(builder, x[0]);
  default:
    OperationState state(builder.getLoc(), getOpName(formula.op), x, type);
    return builder.OpBuilder::create(state)->getResult(0);
  }
}

} // namespace mlir::fuse::importer
