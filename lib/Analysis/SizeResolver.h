//===- SizeResolver.h - Tensor sizes, traced to their origin --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_SIZERESOLVER_H
#define FUSE_LIB_ANALYSIS_SIZERESOLVER_H

#include "Analysis/Size.h"

namespace mlir::fuse {

/// Expresses the sizes of tensors by those of the tensors that they are
/// computed from, so that asking for a size keeps no kernel alive.
///
/// A size is created once, where its tensor is defined: equal questions get the
/// same value, and it is visible wherever the tensor is. Asking in program
/// order takes constant time for each question.
class SizeResolver {
public:
  explicit SizeResolver(OpBuilder &builder) : builder(builder) {}

  OpFoldResult getSize(Value tensor, int64_t dim);
  SmallVector<OpFoldResult> getSizes(Value tensor);

  /// The origin of `size` if it is a constant or a `tensor.dim`, else `size`.
  OpFoldResult resolve(OpFoldResult size);

  /// The size of each loop of `maps`, which index `operands`; a constant where
  /// any operand has one, and null where no dimension is just that loop.
  SmallVector<OpFoldResult> getLoopSizes(ValueRange operands,
                                         ArrayRef<AffineMap> maps);

private:
  OpFoldResult createSize(Value tensor, int64_t dim);
  Value findLength(Operation *op, int64_t dim);

  OpBuilder &builder;
  DenseMap<std::pair<Value, unsigned>, OpFoldResult> sizes;
};

/// Creates a `cf.assert` that `lhs` equals `rhs`.
void assertEqualSizes(OpBuilder &builder, Location loc, OpFoldResult lhs,
                      OpFoldResult rhs, const Twine &message);

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_SIZERESOLVER_H
