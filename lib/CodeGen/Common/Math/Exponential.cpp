//===- Exponential.cpp - exp and the functions built on it ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"

#include "llvm/Support/MathExtras.h"

namespace mlir::fuse::approx {

using llvm::numbers::ln2;
using llvm::numbers::log2e;

// (exp r - 1 - r) / r^2 for |r| <= ln 2 / 2. The first is enough for exp.
constexpr double kShortExpTailF32[] = {0.499992281, 0.166671157, 0.0418905541,
                                       0.008312474};
constexpr double kExpTailF32[] = {0.49999997, 0.166665435, 0.0416672006,
                                  0.00836658012, 0.00138825201};
constexpr double kExpTailF64[] = {0.5,
                                  0.16666666666666677,
                                  0.041666666666666505,
                                  0.00833333333332161,
                                  0.0013888888888962578,
                                  0.00019841269886201627,
                                  2.480158717246014e-05,
                                  2.7557244110371346e-06,
                                  2.755740242592622e-07,
                                  2.5109079340377052e-08,
                                  2.0875483817746227e-09};

// tanh x / x in x^2, for |x| <= 9.
constexpr double kTanhNumeratorF32[] = {1, 0.133839577, 0.00349896983,
                                        2.06608493e-05, 1.34192941e-08};
constexpr double kTanhDenominatorF32[] = {1, 0.467172801, 0.0258901045,
                                          0.000329099625, 7.80450364e-07};

// erf x / x in x^2, for |x| <= 4.
constexpr double kErfNumeratorF32[] = {1.12837911,     0.193551883,
                                       0.0531026684,   0.00388364494,
                                       0.000284573995, 1.98674525e-06};
constexpr double kErfDenominatorF32[] = {
    1, 0.504863441, 0.115352839, 0.0152078485, 0.00118564675, 3.74202173e-05};

// erf x / x - 1 in x^2, for |x| <= 1.
constexpr double kErfNearZeroF64[] = {
    0.12837916709551256,     -0.3761263890318352,     0.11283791670944186,
    -0.026866170643111722,   0.0052239776061203756,   -0.0008548325929394804,
    0.00012055293578990635,  -1.4924712336951306e-05, 1.644713194915369e-06,
    -1.6206316323973933e-07, 1.3710990373959146e-08,  -7.779485488236201e-10};

// (1 - erf x) * exp x^2, for 1 <= x <= 6.
constexpr double kErfTailNumeratorF64[] = {
    0.9999998869307095, 1.3906073886982109,  0.9495574677049459,
    0.3736208932738505, 0.08435567255434157, 0.008931311289141373};
constexpr double kErfTailDenominatorF64[] = {1.0,
                                             2.5189853646657188,
                                             2.791934059073117,
                                             1.7572293803113472,
                                             0.6702004644103934,
                                             0.1495126324275616,
                                             0.015830459512398};

/// Limits x to where x / `unit` is an exponent that `scale` takes. Both ends
/// lie past the type's range. At the lower one the scale is exactly 0, which
/// spares exp(-inf) the slow path that some CPUs take on underflow.
static Expr clampExponent(Expr x, double unit) {
  int bias = x.getExponentBias();
  return clamp(x, -2 * bias * unit, (bias + 2) * unit);
}

/// Rounds x * factor to an exponent in the form that `scale` takes.
static Rounded roundExponent(Expr x, double factor) {
  return roundProduct(x, factor, 2 * x.getExponentBias());
}

/// x * 2^n, in two steps, so that overflow and gradual underflow come out
/// right.
static Expr scale(Expr x, const Rounded &n) {
  Expr half = n.bits >> 1;
  Expr partial = x * (half << x.getFractionWidth()).asFloat();
  return partial * ((n.bits - half) << x.getFractionWidth()).asFloat();
}

/// x - n ln 2.
static Expr subtractLn2Multiple(Expr x, Expr n) {
  double high = x.isF32() ? 0x1.62e4p-1 : kLn2High;
  double low = (kLn2High - high) + kLn2Low;
  Expr partial = mulAdd(n, -high, x);
  return mulAdd(n, -low, partial);
}

static Expr expNearZero(Expr r) {
  Expr tail =
      r.isF32() ? polynomial(r, kShortExpTailF32) : polynomial(r, kExpTailF64);
  return mulAdd(mulAdd(tail, r, 1.0), r, 1.0);
}

Expr exp(Expr x) {
  x = clampExponent(x, ln2);
  Rounded n = roundExponent(x, log2e);
  return scale(expNearZero(subtractLn2Multiple(x, n.value)), n);
}

Expr exp2(Expr x) {
  x = clampExponent(x, 1.0);
  Rounded n = roundExponent(x, 1.0);
  return scale(expNearZero((x - n.value) * ln2), n);
}

Expr expOfDoubleWord(DoubleWord x) {
  Expr high = clampExponent(x.high, ln2);
  // Out of range, the low word may be large or NaN.
  Expr low = select(high == x.high, x.low, high.floatConstant(0));
  Rounded n = roundExponent(high, log2e);
  Expr exactPart = mulAdd(n.value, -kLn2High, high);
  DoubleWord r = exactSum(exactPart, mulAdd(n.value, -kLn2Low, low));
  // Only the last addition rounds by much, so that exact results stay exact.
  DoubleWord head = exactSum(high.floatConstant(1), r.high);
  Expr small = mulAdd(r.low, head.high, head.low);
  Expr tail = polynomial(r.high, kExpTailF64);
  return scale(head.high + mulAdd(r.high * r.high, tail, small), n);
}

Expr expm1(Expr x) {
  int bias = x.getExponentBias();
  // Past an exponent of this size, one of exp x and 1 no longer counts.
  constexpr double kNegligible = 64;
  Expr clamped = clamp(x, -kNegligible * ln2, (bias + 2) * ln2);
  Rounded n = roundExponent(clamped, log2e);
  Expr r = subtractLn2Multiple(clamped, n.value);
  Expr tail =
      r.isF32() ? polynomial(r, kExpTailF32) : polynomial(r, kExpTailF64);
  Expr expm1OfR = mulAdd(r * r, tail, r);
  // exp x - 1 = 2^n (expm1 r + (1 - 2^-n)).
  Expr inverseExponent =
      roundProduct(atMost(n.value, kNegligible), -1.0, bias).bits;
  Expr inverse = (inverseExponent << x.getFractionWidth()).asFloat();
  return copySign(scale(expm1OfR + (1.0 - inverse), n), x);
}

/// x P(x^2) / Q(x^2), for an odd function that levels off at 1. The ratio must
/// have reached 1 at `limit`.
static Expr saturatingRatio(Expr x, double limit, ArrayRef<double> numerator,
                            ArrayRef<double> denominator) {
  x = clamp(x, -limit, limit);
  Expr square = x * x;
  Expr top = x * polynomial(square, numerator);
  return clamp(top / polynomial(square, denominator), -1, 1);
}

Expr tanh(Expr x) {
  if (x.isF32())
    return saturatingRatio(x, 9.25, kTanhNumeratorF32, kTanhDenominatorF32);
  Expr e = expm1(abs(x) * -2.0);
  return copySign(e / (e + 2.0), x);
}

Expr erf(Expr x) {
  if (x.isF32())
    return saturatingRatio(x, 4.125, kErfNumeratorF32, kErfDenominatorF32);
  Expr a = atMost(abs(x), 6);
  Expr square = a * a;
  Expr nearZero = mulAdd(a, polynomial(square, kErfNearZeroF64), a);
  Expr top = polynomial(a, kErfTailNumeratorF64);
  Expr ratio = top / polynomial(a, kErfTailDenominatorF64);
  Expr nearOne = mulAdd(-ratio, exp(-square), 1.0);
  return copySign(select(a < 1.0, nearZero, nearOne), x);
}

} // namespace mlir::fuse::approx
