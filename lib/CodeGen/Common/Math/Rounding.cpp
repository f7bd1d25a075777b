//===- Rounding.cpp - Rounding to integral values -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Functions.h"

#include <cmath>

namespace mlir::fuse::approx {

/// From here on, every float is an integer.
static double getIntegralLimit(Expr x) {
  return std::ldexp(1.0, static_cast<int>(x.getFractionWidth()));
}

Rounded roundProduct(Expr x, double factor, int offset) {
  // Adding this pushes the fraction out of the significand, for either sign.
  double shifter = (1.5 * getIntegralLimit(x)) + offset;
  Expr shifted = factor == 1.0 ? x + shifter : mulAdd(x, factor, shifter);
  return {shifted - shifter, shifted.asBits()};
}

Expr roundEven(Expr x) {
  double limit = getIntegralLimit(x);
  Expr magnitude = abs(x);
  Expr rounded = copySign((magnitude + limit) - limit, x);
  return select(magnitude < limit, rounded, x);
}

Expr floor(Expr x) {
  Expr nearest = roundEven(x);
  return select(nearest > x, nearest - 1.0, nearest);
}

Expr ceil(Expr x) { return -floor(-x); }

Expr trunc(Expr x) { return copySign(floor(abs(x)), x); }

Expr round(Expr x) {
  // Adding one half itself would round the float just below it up to 1.
  double belowHalf = 0.5 - (0.25 / getIntegralLimit(x));
  return copySign(floor(abs(x) + belowHalf), x);
}

} // namespace mlir::fuse::approx
