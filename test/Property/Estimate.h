//===- Estimate.h - What is known of a tensor's values --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_ESTIMATE_H
#define FUSE_TEST_PROPERTY_ESTIMATE_H

#include "mlir/IR/Types.h"

#include <cstdint>

namespace mlir::fuse::test {

/// Worst-case facts about every element of a tensor that is not NaN. They hold
/// in whichever order sums run, and whichever roundings fusion removes, so two
/// right compilations differ by at most twice `error`.
///
/// Test data are small multiples of a power of two. Sums and products of those
/// often need no rounding, and must then agree exactly.
struct Estimate {
  /// No magnitude is larger.
  double bound = 0;
  /// While `error` is 0, each element is a multiple of this power of two.
  double quantum = 1;
  /// No element is further from its mathematical value.
  double error = 0;

  bool isExact() const { return error == 0; }
};

Estimate estimateSum(const Estimate &a, const Estimate &b);
Estimate estimateProduct(const Estimate &a, const Estimate &b);
/// Each element is one of a's or one of b's.
Estimate estimateEither(const Estimate &a, const Estimate &b);
/// A sum of `count` terms in `accumulator`.
Estimate estimateReduction(const Estimate &term, int64_t count,
                           Type accumulator);
/// An approximated function of `x` in `type`, whose magnitude and slope are at
/// most `bound` and `slope`.
Estimate estimateFunction(const Estimate &x, double bound, double slope,
                          Type type);
/// The values after rounding, wrapping or saturating to `type`.
Estimate estimateStored(Estimate x, Type type);

/// Whether nothing overflows a float `type`, and the error is small enough for
/// a comparison to mean something.
bool isTestable(const Estimate &x, Type type);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_ESTIMATE_H
