//===- Logarithm.cpp - Logarithms -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"

#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace mlir::fuse::approx {

// (2 atanh s / s - 2) / s^2 in s^2, for |s| <= 3 - 2 sqrt 2.
constexpr double kAtanhTailF32[] = {0.666667759, 0.399775386, 0.298718363};
constexpr double kAtanhTailF64[] = {0.6666666666666734,  0.3999999999941442,
                                    0.2857142874245354,  0.22222198565680354,
                                    0.18183564751286574, 0.15314038831724064,
                                    0.14796074933451303};

LogArgument splitLogArgument(Expr x) {
  unsigned width = x.getFractionWidth();
  uint64_t unit = uint64_t{1} << width;
  auto unitValue = static_cast<double>(unit);
  int bias = x.getExponentBias();

  Expr isSubnormal = x < std::ldexp(1.0, 1 - bias);
  Expr normal = select(isSubnormal, x * unitValue, x);

  // This offset carries into the exponent when the significand reaches sqrt 2.
  auto offset = static_cast<uint64_t>((2 - llvm::numbers::sqrt2) * unitValue);
  Expr bits = normal.asBits() + offset;
  Expr significand = ((bits & (unit - 1)) + ((bias * unit) - offset)).asFloat();

  // Few instruction sets convert i64 vectors, so put the exponent in the low
  // bits of a float instead.
  Expr shifted = ((bits >> width) | ((bias + width) * unit)).asFloat();
  Expr excess = select(isSubnormal, unitValue + bias + width,
                       x.floatConstant(unitValue + bias));
  return {shifted - excess, significand - 1.0};
}

Expr withLogSpecialCases(Expr x, Expr result) {
  result = select(x < kInfinity, result, x);
  result = select(x == 0.0, -kInfinity, result);
  return select(x < 0.0, kNaN, result);
}

/// log(1 + f) = 2 atanh s with s = f / (2 + f). Writing 2s as f - sf leaves the
/// leading term exact.
static Expr logNearOne(Expr f) {
  Expr s = f / (f + 2.0);
  Expr square = s * s;
  Expr tail = f.isF32() ? polynomial(square, kAtanhTailF32)
                        : polynomial(square, kAtanhTailF64);
  return mulAdd(s, mulAdd(square, tail, -f), f);
}

Expr log(Expr x) {
  auto [exponent, fraction] = splitLogArgument(x);
  return withLogSpecialCases(
      x, mulAdd(exponent, llvm::numbers::ln2, logNearOne(fraction)));
}

Expr log2(Expr x) {
  auto [exponent, fraction] = splitLogArgument(x);
  return withLogSpecialCases(
      x, mulAdd(logNearOne(fraction), llvm::numbers::log2e, exponent));
}

Expr log10(Expr x) {
  // log10 2 in two parts, so that the larger product is exact.
  constexpr double kHigh = 0x1.344p-2;
  constexpr double kLow = 0x1.3509f79fef312p-18;
  auto [exponent, fraction] = splitLogArgument(x);
  Expr ofFraction = logNearOne(fraction);
  Expr small = mulAdd(ofFraction, llvm::numbers::log10e, exponent * kLow);
  return withLogSpecialCases(x, mulAdd(exponent, kHigh, small));
}

Expr log1p(Expr x) {
  Expr sum = x + 1.0;
  auto [exponent, fraction] = splitLogArgument(sum);
  // What rounding took from the sum, times the logarithm's slope.
  Expr lost = (x - (sum - 1.0)) / sum;
  Expr result =
      mulAdd(exponent, llvm::numbers::ln2, logNearOne(fraction) + lost);
  return copySign(withLogSpecialCases(sum, result), x);
}

} // namespace mlir::fuse::approx
