//===- Estimate.cpp - What is known of a tensor's values ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimate.h"

#include "mlir/IR/BuiltinTypes.h"

#include <algorithm>
#include <cmath>

namespace mlir::fuse::test {

/// The largest relative error of one rounding.
static double getRoundoff(Type type) {
  return std::ldexp(
      1.0, -static_cast<int>(cast<FloatType>(type).getFPMantissaWidth()));
}

static double getSmallest(Type type) {
  return APFloat::getSmallest(cast<FloatType>(type).getFloatSemantics())
      .convertToDouble();
}

static bool fitsExactly(const Estimate &x, Type type) {
  return x.isExact() && x.bound * getRoundoff(type) <= x.quantum &&
         x.quantum >= getSmallest(type);
}

Estimate estimateSum(const Estimate &a, const Estimate &b) {
  return {a.bound + b.bound, std::min(a.quantum, b.quantum), a.error + b.error};
}

Estimate estimateProduct(const Estimate &a, const Estimate &b) {
  return {a.bound * b.bound, a.quantum * b.quantum,
          (a.bound * b.error) + (b.bound * a.error)};
}

Estimate estimateEither(const Estimate &a, const Estimate &b) {
  return {std::max(a.bound, b.bound), std::min(a.quantum, b.quantum),
          std::max(a.error, b.error)};
}

Estimate estimateReduction(const Estimate &term, int64_t count,
                           Type accumulator) {
  auto terms = static_cast<double>(count);
  Estimate sum{term.bound * terms, term.quantum, term.error * terms};
  if (!isa<FloatType>(accumulator))
    return estimateStored(sum, accumulator);
  if (!fitsExactly(sum, accumulator))
    sum.error += terms * sum.bound * getRoundoff(accumulator);
  return sum;
}

Estimate estimateFunction(const Estimate &x, double bound, double slope,
                          Type type) {
  // Room for the bounds of docs/numbers.md and a few steps around them.
  constexpr double kRoundings = 32;
  Type computed = type.isF64() ? type : Float32Type::get(type.getContext());
  double own = kRoundings * getRoundoff(computed) * std::max(bound, 1.0);
  return {bound, x.quantum, (slope * x.error) + own};
}

Estimate estimateStored(Estimate x, Type type) {
  if (auto integer = dyn_cast<IntegerType>(type)) {
    // Negative values wrap to large ones in an unsigned type.
    double range = std::ldexp(1.0, static_cast<int>(integer.getWidth()));
    return {type.isUnsignedInteger() ? range : std::min(x.bound, range / 2), 1,
            0};
  }
  if (fitsExactly(x, type))
    return x;
  double rounding = (x.bound * getRoundoff(type)) + getSmallest(type);
  return {x.bound + rounding, x.quantum, x.error + rounding};
}

bool isTestable(const Estimate &x, Type type) {
  return x.bound <= (type.isF16() ? 6e4 : 1e30) && x.error <= x.bound / 32;
}

} // namespace mlir::fuse::test
