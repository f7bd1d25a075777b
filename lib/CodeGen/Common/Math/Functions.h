//===- Functions.h - Math functions as branch-free formulas ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MATH_FUNCTIONS_H
#define FUSE_LIB_CODEGEN_COMMON_MATH_FUNCTIONS_H

#include "CodeGen/Common/Math/Expr.h"

#include <limits>

/// Each function takes f32 or f64. Their polynomials and ratios of polynomials
/// are minimax fits, found with the Remez algorithm for the function's relative
/// error. test/CodeGen/Math/Sweep.cpp measures the outcome.
namespace mlir::fuse::approx {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// ln 2 for f64 in two parts. The first times any exponent is exact.
constexpr double kLn2High = 0x1.62e42fefa3p-1;
constexpr double kLn2Low = 0x1.3de6af278ece6p-42;

/// A number held as the sum of two floats, of which `low` is far the smaller.
struct DoubleWord {
  Expr high;
  Expr low;
};

/// a + b exactly, if a is 0 or its exponent is not below b's.
inline DoubleWord exactSum(Expr a, Expr b) {
  Expr sum = a + b;
  return {sum, (a - sum) + b};
}

/// An integer, as a float and in the low bits of an integer of the same width.
struct Rounded {
  Expr value;
  Expr bits;
};

// Rounding.cpp
/// Rounds x * factor, which must be far below 2^fractionWidth. `bits` gets
/// `offset` added.
Rounded roundProduct(Expr x, double factor, int offset = 0);
Expr roundEven(Expr x);
Expr round(Expr x);
Expr floor(Expr x);
Expr ceil(Expr x);
Expr trunc(Expr x);

// Exponential.cpp
Expr exp(Expr x);
Expr exp2(Expr x);
Expr expm1(Expr x);
/// For f64 only.
Expr expOfDoubleWord(DoubleWord x);
Expr tanh(Expr x);
Expr erf(Expr x);

// Logarithm.cpp
/// x = 2^exponent * (1 + fraction), with 1 + fraction in [sqrt 1/2, sqrt 2).
struct LogArgument {
  Expr exponent;
  Expr fraction;
};
LogArgument splitLogArgument(Expr x);
/// `result` where x is positive and finite, and log x elsewhere.
Expr withLogSpecialCases(Expr x, Expr result);
Expr log(Expr x);
Expr log2(Expr x);
Expr log10(Expr x);
Expr log1p(Expr x);

// Power.cpp
Expr pow(Expr x, Expr y);
/// `n` is a signed integer.
Expr powInteger(Expr x, Expr n);
/// Whether `powByMultiplying` is accurate for this exponent.
bool isSmallExponent(double exponent);
Expr powByMultiplying(Expr x, int exponent);
Expr rsqrt(Expr x);

// Trigonometric.cpp
Expr sin(Expr x);
Expr cos(Expr x);

} // namespace mlir::fuse::approx

#endif // FUSE_LIB_CODEGEN_COMMON_MATH_FUNCTIONS_H
