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
/// zero.
struct PackedLayout {
  PackedLayout(Packing packing, int64_t tile, int64_t group)
      : packing(packing), width(packing == Packing::Panels ? tile : 1),
        group(group) {}

  /// The elements needed for a block of the sizes (lines, outer steps...,
  /// steps).
  Index countElements(ArrayRef<Index> sizes) const;
  /// A block of those sizes, packed at `offset` in `buffer`.
  TiledFactor view(Value buffer, Index offset, ArrayRef<Index> sizes) const;

  /// Emits the packing of `source` at `offset` in `buffer`, unless it is read
  /// in place.
  TiledFactor pack(ImplicitLocOpBuilder &b, const StridedView &source,
                   Value buffer, Index offset, bool isUnsigned) const;

  /// Packs a constant now. The first `numOuter` dimensions of the static view
  /// `source` each hold a block.
  AsmResourceBlob packConstant(ImplicitLocOpBuilder &b, ArrayRef<char> bytes,
                               const StridedView &source,
                               unsigned numOuter) const;

  Packing packing;
  int64_t width;
  int64_t group;

private:
  /// Copies its first view to its second. Without a first, it writes zeros.
  using CopyFn = function_ref<void(const StridedView *, const StridedView &)>;

  /// The copies that pack `source`. They become ops, or are done at once.
  void forEachCopy(ImplicitLocOpBuilder &b, const StridedView &source,
                   const TiledFactor &factor, CopyFn copy) const;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_PACKING_H
