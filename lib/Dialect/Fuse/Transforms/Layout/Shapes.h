//===- Shapes.h - Sizes, and what reshapes do to them ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SHAPES_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SHAPES_H

#include "Analysis/Size.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace mlir::fuse {

Sizes getSizes(Value tensor);
bool hasDynamicSize(ArrayRef<Size> sizes);
SmallVector<OpFoldResult> materializeSizes(OpBuilder &builder, Location loc,
                                           ArrayRef<Size> sizes);

/// Creates a `tensor.empty` with the type and sizes of `tensor`.
Value createEmptyLike(OpBuilder &builder, Location loc, Value tensor);

/// The reshapes that lead to `value`, last first. Only a bounded number is
/// followed.
SmallVector<Operation *> getReshapeChain(Value value);
/// The value at the start of `getReshapeChain(value)`.
Value skipReshapes(Value value);

/// How two shapes of the same elements relate. Dimensions of size 1 take no
/// part.
struct ShapeMatch {
  /// A factor of both the source's and the result's dimension.
  struct Piece {
    unsigned sourceDim;
    unsigned resultDim;
    Size size;
  };

  /// The pieces of each dimension of the source, outermost first.
  SmallVector<Sizes> getSourcePieces(unsigned rank) const;
  /// The pieces of each dimension of the result, outermost first.
  SmallVector<Sizes> getResultPieces(unsigned rank) const;
  bool splitsSource() const;
  bool splitsResult() const;
  /// True if the shapes differ at most in dimensions of size 1.
  bool isOneToOne() const {
    return tangledDims.empty() && !splitsSource() && !splitsResult();
  }

  /// The coarsest shape that refines both, outermost first.
  SmallVector<Piece> pieces;
  /// The result's dimensions that have no such refinement, as in 2x3 to 3x2.
  SmallVector<unsigned> tangledDims;
};

/// Relates `source` to `result`, which is a reshape of it. Fails for tensors
/// without elements, and where a static size faces a dynamic one.
std::optional<ShapeMatch> matchShapes(Value source, Value result);
std::optional<ShapeMatch> matchShapes(ArrayRef<Size> source,
                                      ArrayRef<Size> result);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_SHAPES_H
