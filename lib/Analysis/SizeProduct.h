//===- SizeProduct.h - Sizes as symbolic products -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_SIZEPRODUCT_H
#define FUSE_LIB_ANALYSIS_SIZEPRODUCT_H

#include "Analysis/SizeResolver.h"

namespace mlir::fuse {

/// A constant times some index values. It shows which dynamic sizes are equal
/// or divide one another.
class Product {
public:
  explicit Product(int64_t constant = 1) : constant(constant) {}

  /// Splits `size` into its factors.
  static Product factorize(OpFoldResult size, SizeResolver &resolver);

  /// The product of `sizes`, unless its constant overflows.
  static std::optional<Product> multiply(ArrayRef<Product> sizes);

  bool isStatic() const { return factors.empty(); }
  bool is(int64_t value) const { return isStatic() && constant == value; }
  /// The size as a type spells it.
  int64_t getTypeSize() const;
  int64_t getConstant() const { return constant; }
  ArrayRef<Value> getFactors() const { return factors; }

  /// The quotient, if `divisor` divides this whatever the factors' values.
  std::optional<Product> divide(const Product &divisor) const;
  bool operator==(const Product &other) const;

  OpFoldResult materialize(ImplicitLocOpBuilder &builder) const;

private:
  static Product factorize(OpFoldResult size, SizeResolver &resolver,
                           unsigned depth);

  int64_t constant;
  SmallVector<Value, 2> factors;
};

/// Creates the number of elements of `shape`, whose sizes the program chose,
/// and asserts that none is negative and that their product does not wrap.
OpFoldResult createCheckedCount(ImplicitLocOpBuilder &builder,
                                ArrayRef<Product> shape);

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_SIZEPRODUCT_H
