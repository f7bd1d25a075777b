//===- Packing.h - Lays a factor out for its register tiles ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_PACKING_H
#define FUSE_LIB_CODEGEN_CPU_TILE_PACKING_H

#include "CodeGen/Common/StridedView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/AsmState.h"

namespace mlir::fuse {

/// A block of one factor as register tiles read it. A line is a row of the one
/// factor, or a column of the other.
struct TiledFactor {
  /// The first tile: lines, outer steps of the sum..., groups of steps, steps
  /// in a group.
  StridedView first;
  /// A tile that starts at line `i` lies `i` times this far from the first.
  Index lineDistance;

  StridedView getTile(Index line, Index lines) const;
  unsigned getGroupsDim() const { return first.dims.size() - 2; }
};

/// How a factor is laid out. With `Packing::Panels`, each panel holds `width`
/// lines, and goes through the sum group by group, with a group's steps side by
/// side for each line. `Packing::Rows` is that with a width of 1. Padding is
/// zero. Constants of fewer than 8 bits share a byte between `planes` groups,
/// the first in the low bits.
struct PackedLayout {
  PackedLayout(Packing packing, int64_t tile, int64_t group, int64_t planes = 1)
      : packing(packing == Packing::Joined ? Packing::InPlace : packing),
        width(packing == Packing::Panels ? tile : 1), group(group),
        planes(planes) {}

  /// Makes an element to pack from one of each source.
  using ConvertFn = function_ref<Value(ValueRange)>;

  /// The elements needed for a block of the sizes (lines, outer steps...,
  /// steps).
  Index countElements(ArrayRef<Index> sizes) const;
  /// A block of those sizes, packed at `offset` in `buffer`.
  TiledFactor view(Value buffer, Index offset, ArrayRef<Index> sizes) const;

  /// Emits the packing of `sources`, which have one shape, at `offset` in
  /// `buffer`, unless the only one is read in place.
  TiledFactor pack(ImplicitLocOpBuilder &b, ArrayRef<StridedView> sources,
                   Value buffer, Index offset, ConvertFn convert) const;

  /// Packs a constant now. The first `numOuter` dimensions of the static view
  /// `source` each hold a block.
  AsmResourceBlob packConstant(ImplicitLocOpBuilder &b, ArrayRef<char> bytes,
                               const StridedView &source,
                               unsigned numOuter) const;

  /// The element of `type` that a packed constant holds in a plane of `byte`.
  Value unpack(ImplicitLocOpBuilder &b, Value byte, Index plane,
               Type type) const;

  Packing packing;
  int64_t width;
  int64_t group, planes;
  /// Whether a constant's integers have their top bit inverted, which changes
  /// their signedness at an offset.
  bool flipsSign = false;

private:
  /// Copies from the first views to the last. Without any, it writes zeros.
  using CopyFn = function_ref<void(ArrayRef<StridedView>, const StridedView &)>;

  AsmResourceBlob copyConstant(ImplicitLocOpBuilder &b, ArrayRef<char> bytes,
                               const StridedView &source, unsigned numOuter,
                               int64_t steps) const;

  /// The copies that pack `sources`. They become ops, or are done at once.
  void forEachCopy(ImplicitLocOpBuilder &b, ArrayRef<StridedView> sources,
                   const TiledFactor &factor, CopyFn copy) const;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_PACKING_H
