//===- Scalars.cpp - What graph ops do to one element ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/Scalars.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

using arith::CmpFPredicate;
using arith::CmpIPredicate;

Type fuse::getSignlessType(Type type) {
  if (!type.isUnsignedInteger())
    return type;
  return IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
}

static bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

Type fuse::getComputeType(Type type) {
  if (type.isF16() || type.isBF16())
    return Float32Type::get(type.getContext());
  return type;
}

static Value createFloat(ImplicitLocOpBuilder &b, Type type, double value) {
  return arith::ConstantOp::create(b, b.getFloatAttr(type, value));
}

static Value createInteger(ImplicitLocOpBuilder &b, Type type, int64_t value) {
  APInt bits(type.getIntOrFloatBitWidth(), value, /*isSigned=*/true,
             /*implicitTrunc=*/true);
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, bits));
}

static Value createCompare(ImplicitLocOpBuilder &b, CmpIPredicate predicate,
                           Value x, int64_t value) {
  return arith::CmpIOp::create(b, predicate, x,
                               createInteger(b, x.getType(), value));
}

static Value createCompare(ImplicitLocOpBuilder &b, CmpFPredicate predicate,
                           Value x, double value) {
  return arith::CmpFOp::create(b, predicate, x,
                               createFloat(b, x.getType(), value));
}

/// `condition ? value : otherwise`.
static Value createOverride(ImplicitLocOpBuilder &b, Value condition,
                            int64_t value, Value otherwise) {
  return arith::SelectOp::create(
      b, condition, createInteger(b, otherwise.getType(), value), otherwise);
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

/// Widens or rounds between two float types, or two integer types.
static Value createResize(ImplicitLocOpBuilder &b, Value x, Type to,
                          bool fromUnsigned = false) {
  return convertScalarToDtype(b, b.getLoc(), x, to, fromUnsigned);
}

static Value createSaturatingCast(ImplicitLocOpBuilder &b, Value x, Type to) {
  unsigned width = to.getIntOrFloatBitWidth();
  Type signless = getSignlessType(to);
  bool isSigned = !isUnsigned(to);
  int64_t min = isSigned ? llvm::minIntN(width) : 0;
  auto max = isSigned ? llvm::maxIntN(width)
                      : static_cast<int64_t>(llvm::maxUIntN(width));
  // `max` may have no exact float, but the power of two after it has.
  double end = std::ldexp(1.0, static_cast<int>(width - isSigned));

  Value result = isSigned ? Value(arith::FPToSIOp::create(b, signless, x))
                          : Value(arith::FPToUIOp::create(b, signless, x));
  result = createOverride(b, createCompare(b, CmpFPredicate::OGE, x, end), max,
                          result);
  result = createOverride(
      b, createCompare(b, CmpFPredicate::OLE, x, static_cast<double>(min)), min,
      result);
  return createOverride(b, arith::CmpFOp::create(b, CmpFPredicate::UNO, x, x),
                        0, result);
}

Value fuse::createScalarCast(ImplicitLocOpBuilder &b, Value value, Type from,
                             Type to) {
  if (from == to)
    return value;
  if (isa<IntegerType>(from)) {
    if (to.isInteger(1))
      return createCompare(b, CmpIPredicate::ne, value, 0);
    value = createResize(b, value, getSignlessType(getComputeType(to)),
                         isUnsigned(from));
    return createResize(b, value, getSignlessType(to));
  }
  value = createResize(b, value, getComputeType(from));
  if (isa<FloatType>(to))
    return createResize(b, value, to);
  if (to.isInteger(1))
    return createCompare(b, CmpFPredicate::UNE, value, 0.0);
  return createSaturatingCast(b, value, to);
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

static Value createScale(ImplicitLocOpBuilder &b, Value x, double factor) {
  return arith::MulFOp::create(b, x, createFloat(b, x.getType(), factor));
}

static Value createShift(ImplicitLocOpBuilder &b, Value x, double offset) {
  return arith::AddFOp::create(b, x, createFloat(b, x.getType(), offset));
}

static Value createRelu(ImplicitLocOpBuilder &b, Value x) {
  return arith::MaximumFOp::create(b, x, createFloat(b, x.getType(), 0));
}

/// `x / (1 + exp(exponent))`, which is 0 where the exponential overflows.
static Value createGate(ImplicitLocOpBuilder &b, Value x, Value exponent) {
  return arith::DivFOp::create(
      b, x, createShift(b, math::ExpOp::create(b, exponent), 1));
}

static Value createSigmoid(ImplicitLocOpBuilder &b, Value x) {
  Value one = createFloat(b, x.getType(), 1);
  return createGate(b, one, arith::NegFOp::create(b, x));
}

static Value createGelu(ImplicitLocOpBuilder &b, Value x) {
  Value erf =
      math::ErfOp::create(b, createScale(b, x, llvm::numbers::inv_sqrt2));
  Value half = createScale(b, x, 0.5);
  return arith::MulFOp::create(b, half, createShift(b, erf, 1));
}

/// (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel where u is negative.
static Value createGeluTanh(ImplicitLocOpBuilder &b, Value x) {
  constexpr double kLinear =
      -2 * llvm::numbers::sqrt2 * llvm::numbers::inv_sqrtpi;
  constexpr double kCubic = 0.044715 * kLinear;
  Value square = arith::MulFOp::create(b, x, x);
  Value factor = createShift(b, createScale(b, square, kCubic), kLinear);
  return createGate(b, x, arith::MulFOp::create(b, x, factor));
}

static Value createHardswish(ImplicitLocOpBuilder &b, Value x) {
  Value ramp = createRelu(b, createShift(b, createScale(b, x, 1.0 / 6), 0.5));
  ramp = arith::MinimumFOp::create(b, ramp, createFloat(b, x.getType(), 1));
  return arith::MulFOp::create(b, x, ramp);
}

namespace {
/// The arith predicates that stand for one of `fuse.compare`.
struct ArithPredicates {
  CmpFPredicate floats;
  CmpIPredicate signedIntegers;
  CmpIPredicate unsignedIntegers;
};
} // namespace

static ArithPredicates getArithPredicates(CompareOp op) {
  switch (op.getPredicate()) {
  case Predicate::Equal:
    return {CmpFPredicate::OEQ, CmpIPredicate::eq, CmpIPredicate::eq};
  case Predicate::NotEqual:
    return {CmpFPredicate::UNE, CmpIPredicate::ne, CmpIPredicate::ne};
  case Predicate::Less:
    return {CmpFPredicate::OLT, CmpIPredicate::slt, CmpIPredicate::ult};
  case Predicate::LessOrEqual:
    return {CmpFPredicate::OLE, CmpIPredicate::sle, CmpIPredicate::ule};
  case Predicate::Greater:
    return {CmpFPredicate::OGT, CmpIPredicate::sgt, CmpIPredicate::ugt};
  case Predicate::GreaterOrEqual:
    return {CmpFPredicate::OGE, CmpIPredicate::sge, CmpIPredicate::uge};
  }
  llvm_unreachable("unknown predicate");
}

static Value createFloatOp(ImplicitLocOpBuilder &b, Operation *op, Value x,
                           Value y) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) { return arith::AddFOp::create(b, x, y); })
      .Case([&](SubOp) { return arith::SubFOp::create(b, x, y); })
      .Case([&](MulOp) { return arith::MulFOp::create(b, x, y); })
      .Case([&](DivOp) { return arith::DivFOp::create(b, x, y); })
      .Case([&](MaxOp) { return arith::MaximumFOp::create(b, x, y); })
      .Case([&](MinOp) { return arith::MinimumFOp::create(b, x, y); })
      .Case([&](PowOp) { return math::PowFOp::create(b, x, y); })
      .Case([&](CompareOp op) {
        return arith::CmpFOp::create(b, getArithPredicates(op).floats, x, y);
      })
      .Case([&](NegOp) { return arith::NegFOp::create(b, x); })
      .Case([&](AbsOp) { return math::AbsFOp::create(b, x); })
      .Case([&](ExpOp) { return math::ExpOp::create(b, x); })
      .Case([&](LogOp) { return math::LogOp::create(b, x); })
      .Case([&](SqrtOp) { return math::SqrtOp::create(b, x); })
      .Case([&](TanhOp) { return math::TanhOp::create(b, x); })
      .Case([&](ErfOp) { return math::ErfOp::create(b, x); })
      .Case([&](RoundOp) { return math::RoundEvenOp::create(b, x); })
      .Case([&](SigmoidOp) { return createSigmoid(b, x); })
      .Case([&](ReluOp) { return createRelu(b, x); })
      .Case([&](GeluOp) { return createGelu(b, x); })
      .Case([&](GeluTanhOp) { return createGeluTanh(b, x); })
      .Case(
          [&](SiluOp) { return createGate(b, x, arith::NegFOp::create(b, x)); })
      .Case([&](HardswishOp) { return createHardswish(b, x); })
      .DefaultUnreachable("not an elementwise op on floats");
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static Value createNegation(ImplicitLocOpBuilder &b, Value x) {
  return arith::SubIOp::create(b, createInteger(b, x.getType(), 0), x);
}

/// The divisors that can trap, 0 and -1, never reach the division.
static Value createDivision(ImplicitLocOpBuilder &b, Value x, Value y,
                            bool isSigned) {
  Value byZero = createCompare(b, CmpIPredicate::eq, y, 0);
  Value divisor = createOverride(b, byZero, 1, y);
  if (!isSigned)
    return createOverride(b, byZero, 0, arith::DivUIOp::create(b, x, divisor));
  Value byMinusOne = createCompare(b, CmpIPredicate::eq, y, -1);
  divisor = createOverride(b, byMinusOne, 1, divisor);
  Value quotient = arith::DivSIOp::create(b, x, divisor);
  quotient =
      arith::SelectOp::create(b, byMinusOne, createNegation(b, x), quotient);
  return createOverride(b, byZero, 0, quotient);
}

/// Squares and multiplies for each bit of the exponent. Unlike `math.ipowi`,
/// this has no branch or call, so it vectorizes.
static Value createPower(ImplicitLocOpBuilder &b, Value base, Value exponent,
                         bool isSigned) {
  Type type = base.getType();
  Value result = createInteger(b, type, 1);
  Value square = base;
  for (unsigned bit : llvm::seq(type.getIntOrFloatBitWidth() - isSigned)) {
    if (bit != 0)
      square = arith::MulIOp::create(b, square, square);
    Value masked = arith::AndIOp::create(
        b, exponent, createInteger(b, type, int64_t(1) << bit));
    Value isSet = createCompare(b, CmpIPredicate::ne, masked, 0);
    result = arith::SelectOp::create(
        b, isSet, arith::MulIOp::create(b, result, square), result);
  }
  if (!isSigned)
    return result;
  Value isNegative = createCompare(b, CmpIPredicate::slt, exponent, 0);
  Value shrinks =
      createCompare(b, CmpIPredicate::ne, math::AbsIOp::create(b, base), 1);
  return createOverride(b, arith::AndIOp::create(b, isNegative, shrinks), 0,
                        result);
}

template <typename SignedOp, typename UnsignedOp>
static Value createBySign(ImplicitLocOpBuilder &b, Value x, Value y,
                          bool isSigned) {
  if (isSigned)
    return SignedOp::create(b, x, y);
  return UnsignedOp::create(b, x, y);
}

static Value createIntegerOp(ImplicitLocOpBuilder &b, Operation *op, Value x,
                             Value y, bool isSigned) {
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](AddOp) -> Value {
        if (x.getType().isInteger(1))
          return arith::OrIOp::create(b, x, y);
        return arith::AddIOp::create(b, x, y);
      })
      .Case([&](SubOp) { return arith::SubIOp::create(b, x, y); })
      .Case([&](MulOp) { return arith::MulIOp::create(b, x, y); })
      .Case([&](DivOp) { return createDivision(b, x, y, isSigned); })
      .Case([&](MaxOp) {
        return createBySign<arith::MaxSIOp, arith::MaxUIOp>(b, x, y, isSigned);
      })
      .Case([&](MinOp) {
        return createBySign<arith::MinSIOp, arith::MinUIOp>(b, x, y, isSigned);
      })
      .Case([&](PowOp) { return createPower(b, x, y, isSigned); })
      .Case([&](CompareOp op) {
        ArithPredicates predicates = getArithPredicates(op);
        return arith::CmpIOp::create(b,
                                     isSigned ? predicates.signedIntegers
                                              : predicates.unsignedIntegers,
                                     x, y);
      })
      .Case([&](NegOp) { return createNegation(b, x); })
      .Case([&](AbsOp) { return isSigned ? math::AbsIOp::create(b, x) : x; })
      .Case([&](ReluOp) -> Value {
        if (!isSigned)
          return x;
        return arith::MaxSIOp::create(b, x, createInteger(b, x.getType(), 0));
      })
      .Case([&](RoundOp) { return x; })
      .DefaultUnreachable("not an elementwise op on integers");
}

//===----------------------------------------------------------------------===//
// Quantization
//===----------------------------------------------------------------------===//

/// The operands of a `fuse.quantize` or `fuse.dequantize`, as floats.
static SmallVector<Value> widenAll(ImplicitLocOpBuilder &b, Operation *op,
                                   ValueRange operands) {
  auto isDouble = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
  Type wide = llvm::any_of(op->getOperandTypes(), isDouble) ||
                      isDouble(op->getResultTypes().front())
                  ? b.getF64Type()
                  : b.getF32Type();
  SmallVector<Value> floats;
  for (auto [operand, type] : llvm::zip_equal(operands, op->getOperandTypes()))
    floats.push_back(
        createScalarCast(b, operand, getElementTypeOrSelf(type), wide));
  return floats;
}

/// The bounds are whole, so clamping may come first, and leave the rounding to
/// the conversion.
static Value createQuantized(ImplicitLocOpBuilder &b, ArrayRef<Value> floats,
                             Type to) {
  Value x = arith::DivFOp::create(b, floats[0], floats[1]),
        zero = floats.size() > 2 ? floats[2] : nullptr;
  unsigned width = to.getIntOrFloatBitWidth();
  double low = isUnsigned(to) ? 0 : static_cast<double>(llvm::minIntN(width));
  // A comparison and a choice are one instruction, and take NaN to the bound.
  for (auto [predicate, bound] :
       {std::pair(CmpFPredicate::OGT, low),
        std::pair(CmpFPredicate::OLT,
                  low + static_cast<double>(llvm::maxUIntN(width)))}) {
    Value limit = createFloat(b, x.getType(), bound);
    if (zero)
      limit = arith::SubFOp::create(b, limit, zero);
    x = arith::SelectOp::create(
        b, arith::CmpFOp::create(b, predicate, x, limit), x, limit);
  }
  x = arith::FPToSIOp::create(b, b.getI32Type(),
                              math::RoundEvenOp::create(b, x));
  if (zero)
    x = arith::AddIOp::create(b, x,
                              arith::FPToSIOp::create(b, x.getType(), zero));
  return arith::TruncIOp::create(b, getSignlessType(to), x);
}

static Value createDequantized(ImplicitLocOpBuilder &b, ArrayRef<Value> floats,
                               Type to) {
  Value x = floats.size() > 2 ? arith::SubFOp::create(b, floats[0], floats[2])
                              : floats[0];
  return createResize(b, arith::MulFOp::create(b, x, floats[1]), to);
}

Value fuse::createScalarOp(ImplicitLocOpBuilder &b, Operation *op,
                           ValueRange operands) {
  if (isa<SelectOp>(op))
    return arith::SelectOp::create(b, operands[0], operands[1], operands[2]);
  Type from = getElementTypeOrSelf(op->getOperand(0));
  Type to = getElementTypeOrSelf(op->getResult(0));
  if (isa<QuantizeOp>(op))
    return createQuantized(b, widenAll(b, op, operands), to);
  if (isa<DequantizeOp>(op))
    return createDequantized(b, widenAll(b, op, operands), to);
  if (isa<CastOp, TransposeOp>(op))
    return createScalarCast(b, operands.front(), from, to);
  if (isa<IntegerType>(from))
    return createIntegerOp(b, op, operands.front(), operands.back(),
                           !isUnsigned(from));
  auto wide = llvm::map_to_vector(operands, [&](Value operand) {
    return createResize(b, operand, getComputeType(from));
  });
  return createResize(b, createFloatOp(b, op, wide.front(), wide.back()), to);
}
