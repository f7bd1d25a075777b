//===- FactorPlan.h - When and where a gemm's factor is packed ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_FACTORPLAN_H
#define FUSE_LIB_CODEGEN_CPU_TILE_FACTORPLAN_H

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Tile/PackedConstants.h"
#include "CodeGen/CPU/Tile/Packing.h"

namespace mlir::fuse {

template <typename T>
SmallVector<T> join(std::initializer_list<ArrayRef<T>> parts) {
  SmallVector<T> all;
  for (ArrayRef<T> part : parts)
    llvm::append_range(all, part);
  return all;
}

/// A factor is read in place, packed as a whole ahead of its gemm, or packed
/// block by block. One that is packed at run time is decoded on the way.
class FactorPlan {
public:
  /// Tiles read elements of the type `element`.
  FactorPlan(ImplicitLocOpBuilder &b, const GemmShape &shape,
             const Factor &factor, const LoopGroup &lines, PackedLayout layout,
             Type element);

  /// The batch, outer and main line loops, then the loops of the sum.
  ArrayRef<unsigned> getLoops() const { return loops; }
  OpOperand &getOperand() const { return *factor.operand; }
  unsigned getNumOuter() const { return numOuter; }
  const PackedLayout &getLayout() const { return layout; }

  /// The stored factor and then its parameters, each with a dimension for each
  /// of `getLoops()`.
  ArrayRef<StridedView> getSources() const { return sources; }
  void addSource(StridedView view) { sources.push_back(std::move(view)); }

  /// Packs the whole factor if it is constant, if every block of rows around
  /// the gemm reads it, or if the threads in `sharers` all do.
  void packAhead(PackedConstants &constants, Threads all, Threads sharers);
  bool isPackedAhead() const { return packedAhead || factor.keptWidth > 1; }
  /// Makes room for a block, unless none is needed.
  void allocateBlock(Index lines, Index steps);

  /// Makes a block ready for its tiles.
  TiledFactor prepare(ArrayRef<Index> outer, Span lines, Span steps) const;

private:
  /// What packing at run time reads, cut to a block.
  SmallVector<StridedView> getBlock(ArrayRef<StridedView> whole,
                                    ArrayRef<Index> outer, Span lines,
                                    std::optional<Span> steps) const;
  Value convert(ValueRange elements) const;
  bool packBeforeRowBlocks(Threads all);
  void packWhole(ArrayRef<StridedView> whole, Threads threads);

  ImplicitLocOpBuilder &b;
  const Factor &factor;
  PackedLayout layout;
  Type element;
  SmallVector<unsigned> loops;
  /// The number of loops before the main line loop.
  unsigned numOuter;
  SmallVector<StridedView> sources;
  Value buffer;
  /// The sizes of what `buffer` holds whole, of which the factor is the start.
  SmallVector<Index> packedSizes;
  bool packedAhead = false;
};

/// What a tile multiplies for `elements`, one of `factor` and of each of its
/// parameters, as a `type`.
Value decodeElement(ImplicitLocOpBuilder &b, const Factor &factor,
                    ValueRange elements, Type type);

/// An aligned buffer of `count` elements.
Value allocate(ImplicitLocOpBuilder &b, Index count, Type element);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_FACTORPLAN_H
