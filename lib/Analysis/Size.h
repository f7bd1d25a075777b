//===- Size.h - Where the size of a dimension comes from ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_SIZE_H
#define FUSE_LIB_ANALYSIS_SIZE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::fuse {

/// The size of a dimension of a tensor or memref, traced back to where it comes
/// from. It lets a pattern compare dynamic sizes before it may create ops, and
/// never puts a `tensor.dim` on a kernel's result, which would keep that alive.
class Size {
public:
  explicit Size(int64_t constant) : constant(constant) {}
  static Size ofDim(Value shaped, unsigned dim);
  static Size ofIndex(OpFoldResult index);

  bool isDynamic() const { return ShapedType::isDynamic(constant); }
  /// The size as a type spells it.
  int64_t getStatic() const { return constant; }
  /// Where the tracing ended: an index that holds the size, or a tensor or
  /// memref whose dimension `getDim()` has it. Null for a static size.
  Value getSource() const { return source; }
  unsigned getDim() const { return dim; }
  /// The sizes whose product this is, if it comes from collapsing them.
  SmallVector<Size, 4> getFactors() const;
  OpFoldResult materialize(OpBuilder &builder, Location loc) const;

  /// True if the sizes are known to be equal.
  bool operator==(const Size &other) const {
    return constant == other.constant && source == other.source &&
           dim == other.dim;
  }

private:
  Size(Value source, unsigned dim) : source(source), dim(dim) {}

  int64_t constant = ShapedType::kDynamic;
  Value source;
  unsigned dim = 0;
};

using Sizes = SmallVector<Size, 4>;

/// The static shape of a tensor or memref. A scalar has an empty one.
ArrayRef<int64_t> getShapeOf(Value value);

// These are the two steps of every tracing.

/// The operand by which the op that makes `shaped` is told the size of a
/// dynamic dimension, or null.
OpFoldResult findSizeOperand(Value shaped, unsigned dim);

/// An earlier value and dimension of the same size, or a null value.
std::pair<Value, unsigned> findEqualDim(Value shaped, unsigned dim);

/// Creates `lhs * rhs`, folded where possible.
OpFoldResult multiplySizes(OpBuilder &builder, Location loc, OpFoldResult lhs,
                           OpFoldResult rhs);

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_SIZE_H
