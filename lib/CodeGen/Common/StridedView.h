//===- StridedView.h - A window onto a buffer -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_STRIDEDVIEW_H
#define FUSE_LIB_CODEGEN_COMMON_STRIDEDVIEW_H

#include "CodeGen/Common/Index.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::fuse {

/// Elements of a buffer, by an offset and a stride for each dimension.
/// Transposes, broadcasts, tiles and packed layouts all reduce to this one
/// form. Deriving a view costs no memref op until it is materialized.
struct StridedView {
  struct Dim {
    Index size;
    Index stride;
  };

  Value base;
  Index offset;
  SmallVector<Dim> dims;

  /// The view of all of `memref`.
  static StridedView of(ImplicitLocOpBuilder &b, Value memref);
  /// A row-major view of the start of `base`.
  static StridedView contiguous(Value base, ArrayRef<Index> sizes);

  Type getElementType() const;
  SmallVector<Index> getSizes() const;
  /// The distance of an element from the first; omitted positions are 0.
  Index getDistance(ArrayRef<Index> positions) const;

  /// Has a dimension for each loop of `map`, which must be linear.
  StridedView alongLoops(AffineMap map, ArrayRef<Index> loopSizes) const;
  /// Keeps the listed dimensions, in that order. `kUnitDim` adds one of size 1.
  StridedView select(ArrayRef<unsigned> order) const;
  /// Fixes the leading dimensions at `positions`.
  StridedView at(ArrayRef<Index> positions) const;
  StridedView slice(unsigned dim, Index begin, Index size) const;
  /// Makes two dimensions of one: its whole groups, and the place in a group.
  StridedView split(unsigned dim, int64_t group) const;

  /// A memref of this shape.
  Value materialize(ImplicitLocOpBuilder &b) const;
  /// A 1-D memref from the view's first element to its last.
  Value flatten(ImplicitLocOpBuilder &b) const;

  static constexpr unsigned kUnitDim = ~0U;
};

/// The size of each loop, from views that are indexed by these maps. A constant
/// is preferred; a loop that no view has gets 1.
SmallVector<Index> getLoopSizes(ArrayRef<StridedView> views,
                                ArrayRef<AffineMap> maps);

/// A sum of loops times constants, plus a constant.
struct LinearExpr {
  SmallVector<int64_t> factors;
  int64_t constant;
};

/// The results of `map`, if all of them are linear.
std::optional<SmallVector<LinearExpr>> getLinearResults(AffineMap map);

/// The stride of a tensor or memref along each loop of its linear `map`, or
/// `ShapedType::kDynamic`.
SmallVector<int64_t> getStaticLoopStrides(ShapedType type, AffineMap map);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_STRIDEDVIEW_H
