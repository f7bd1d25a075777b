//===- Format.h - Floating-point formats for the sweep --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_CODEGEN_MATH_FORMAT_H
#define FUSE_TEST_CODEGEN_MATH_FORMAT_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace mlir::fuse::test {

/// A floating-point type, whose numbers the sweep holds as doubles.
class Format {
public:
  Format(llvm::StringRef name, const llvm::fltSemantics &semantics)
      : name(name), semantics(&semantics) {}

  llvm::StringRef getName() const { return name; }
  unsigned getWidth() const { return llvm::APFloat::getSizeInBits(*semantics); }
  int getMaxExponent() const {
    return llvm::APFloat::semanticsMaxExponent(*semantics);
  }

  /// The power of two that would follow the largest finite number.
  long double getOverflow() const {
    return std::ldexp(1.0L, getMaxExponent() + 1);
  }

  /// The spacing of this format's numbers at `x`.
  long double getUlp(long double x) const {
    int exponent =
        std::clamp(std::ilogb(x), 1 - getMaxExponent(), getMaxExponent());
    auto precision =
        static_cast<int>(llvm::APFloat::semanticsPrecision(*semantics));
    return std::ldexp(1.0L, exponent + 1 - precision);
  }

  /// The number of this format nearest to `x`, with ties to even.
  double round(long double x) const {
    long double ulp = getUlp(x);
    long double rounded = std::rint(x / ulp) * ulp;
    if (std::abs(rounded) >= getOverflow())
      rounded *= INFINITY;
    return static_cast<double>(rounded);
  }

  /// The number whose encoding is the low bits of `bits`.
  double decode(uint64_t bits) const {
    llvm::APInt low = llvm::APInt(64, bits).trunc(getWidth());
    return llvm::APFloat(*semantics, low).convertToDouble();
  }

  uint64_t encode(double x) const {
    llvm::APFloat number(x);
    bool inexact = false;
    number.convert(*semantics, llvm::APFloat::rmNearestTiesToEven, &inexact);
    return number.bitcastToAPInt().getZExtValue();
  }

private:
  llvm::StringRef name;
  const llvm::fltSemantics *semantics;
};

} // namespace mlir::fuse::test

#endif // FUSE_TEST_CODEGEN_MATH_FORMAT_H
