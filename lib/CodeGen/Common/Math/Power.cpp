//===- Power.cpp - Powers -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::fuse::approx {

// (2 atanh s - 2s - 2s^3 / 3) / s^5 in s^2, for |s| <= 3 - 2 sqrt 2.
constexpr double kAtanhFarTail[] = {0.40000000000002256, 0.2857142857009954,
                                    0.22222222519924192, 0.18181784367402615,
                                    0.15386757303732257, 0.13256818663537712,
                                    0.13196318096297002};
constexpr double kTwoThirdsHigh = 0x1.5555555555555p-1;
constexpr double kTwoThirdsLow = 0x1.5555555555555p-55;

/// Splits an f64 into halves that are short enough to multiply exactly.
static DoubleWord splitSignificand(Expr x) {
  Expr high = (x.asBits() & (~uint64_t{0} << 27)).asFloat();
  return {high, x - high};
}

/// a * b to twice the precision.
static DoubleWord wideProduct(Expr a, Expr b) {
  Expr product = a * b;
  if (a.hasFma())
    return {product, mulAdd(a, b, -product)};
  auto [aHigh, aLow] = splitSignificand(a);
  auto [bHigh, bLow] = splitSignificand(b);
  Expr error = mulAdd(aHigh, bHigh, -product);
  error = mulAdd(aHigh, bLow, error);
  error = mulAdd(aLow, bHigh, error);
  return {product, mulAdd(aLow, bLow, error)};
}

static DoubleWord multiply(DoubleWord a, Expr b) {
  DoubleWord product = wideProduct(a.high, b);
  return {product.high, mulAdd(a.low, b, product.low)};
}

static DoubleWord multiply(DoubleWord a, DoubleWord b) {
  DoubleWord product = multiply(a, b.high);
  return {product.high, mulAdd(a.high, b.low, product.low)};
}

/// `a` must be 0 or the larger.
static DoubleWord add(DoubleWord a, DoubleWord b) {
  DoubleWord sum = exactSum(a.high, b.high);
  return exactSum(sum.high, sum.low + (a.low + b.low));
}

static DoubleWord divide(Expr a, DoubleWord b) {
  Expr quotient = a / b.high;
  DoubleWord back = multiply(b, quotient);
  return {quotient, ((a - back.high) - back.low) / b.high};
}

/// log x for f64 with about 12 more bits, since exp magnifies the error of
/// y log x up to 745 times.
static DoubleWord wideLog(Expr x) {
  auto [exponent, fraction] = splitLogArgument(x);
  DoubleWord s = divide(fraction, exactSum(x.floatConstant(2), fraction));
  DoubleWord square = multiply(s, s);
  Expr farTail = square.high * polynomial(square.high, kAtanhFarTail);
  DoubleWord factor = exactSum(x.floatConstant(kTwoThirdsHigh), farTail);
  factor.low = factor.low + kTwoThirdsLow;
  DoubleWord tail = multiply(multiply(square, s), factor);
  DoubleWord ofFraction = add({s.high * 2.0, s.low * 2.0}, tail);
  DoubleWord sum = add({exponent * kLn2High, exponent * kLn2Low}, ofFraction);
  return {withLogSpecialCases(x, sum.high), sum.low};
}

/// |x|^y, where y may be f64 even if x is f32.
static Expr powOfMagnitude(Expr x, Expr y) {
  Expr base = abs(x);
  Expr wideY = y.toFloat(64);
  Expr power = x.isF32() ? exp(log(base.toFloat(64)) * wideY).toFloat(32)
                         : expOfDoubleWord(multiply(wideLog(base), wideY));
  // In these cases y log |x| may be 0 times infinity or NaN.
  Expr isUnitBase = base == 1.0;
  return select(isUnitBase | (y == 0.0), 1.0, power);
}

Expr pow(Expr x, Expr y) {
  Expr magnitude = powOfMagnitude(x, y);
  auto isFractional = [](Expr v) { return v.apply<math::RoundEvenOp>() != v; };
  Expr result =
      select(isFractional(y * 0.5), copySign(magnitude, x), magnitude);
  Expr isNegative = x < 0.0;
  Expr isFiniteNegative = isNegative & (x > -kInfinity);
  Expr fractionalResult = select(isFiniteNegative, kNaN, magnitude);
  return select(isFractional(y), fractionalResult, result);
}

Expr powInteger(Expr x, Expr n) {
  Expr magnitude = powOfMagnitude(x, n.toFloat(64));
  return select((n & 1) != 0, copySign(magnitude, x), magnitude);
}

bool isSmallExponent(double exponent) {
  // Each end has the error of seven roundings.
  return exponent >= -4 && exponent <= 8 && exponent == std::trunc(exponent);
}

Expr powByMultiplying(Expr x, int exponent) {
  // Inverting last would lose the subnormal results to an overflow.
  if (exponent < 0)
    return powByMultiplying(1.0 / x, -exponent);
  if (exponent == 0)
    return x.floatConstant(1);
  if (exponent == 1)
    return x;
  Expr half = powByMultiplying(x, exponent / 2);
  return exponent % 2 == 0 ? half * half : half * x * half;
}

Expr rsqrt(Expr x) { return 1.0 / x.apply<math::SqrtOp>(); }

} // namespace mlir::fuse::approx
