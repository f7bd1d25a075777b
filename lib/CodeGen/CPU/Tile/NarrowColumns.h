//===- NarrowColumns.h - Tiles over quantized weights ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_NARROWCOLUMNS_H
#define FUSE_LIB_CODEGEN_CPU_TILE_NARROWCOLUMNS_H

#include "CodeGen/CPU/Tile/FactorPlan.h"
#include "CodeGen/CPU/Tile/TileViews.h"

namespace mlir::fuse {

/// Constant columns whose panels hold the stored integers. Their parameters lie
/// in panels of their own. Either a few panels at a time are decoded, or the
/// sum has two levels: a tile multiplies one block as it is stored, and its
/// sums are then scaled into the totals.
class NarrowColumns {
public:
  NarrowColumns(ImplicitLocOpBuilder &b, const GemmShape &shape,
                ScheduleAttr schedule, const Microkernel &instruction,
                const FactorPlan &rows, const FactorPlan &columns)
      : b(b), shape(shape), schedule(schedule), instruction(instruction),
        rows(rows), columns(columns) {}

  using Scratch = function_ref<Value(int64_t, Type)>;

  static PackedLayout getLayout(const GemmShape &shape, ScheduleAttr schedule,
                                const Microkernel &instruction);

  bool sumsBlocks() const { return schedule.getPackN() == Packing::Panels; }

  LogicalResult packParameters(PackedConstants &constants);
  /// Makes room for cache blocks of these sizes.
  void allocateBlocks(Index blockM, Index blockN);

  /// The parameters of a block of columns.
  SmallVector<TiledFactor> getParameters(ArrayRef<Index> outer,
                                         Index line) const;
  /// Decodes such a block of `lines` columns, and returns what its tiles read.
  TiledFactor decode(const TiledFactor &panels,
                     ArrayRef<TiledFactor> columnParameters, Index lines);
  /// Moves to a block of rows.
  void enterRows(ArrayRef<Index> outer, Span lines);

  /// A tile, and the parameters of its cache block of columns.
  struct Stream {
    TileViews views;
    ArrayRef<TiledFactor> parameters;
  };

  /// Adds the products of `streams`, block by block, to their sums. The tiles
  /// start at `row` and `column` of their cache blocks. `scratch` gives room on
  /// the stack.
  void emitBlocks(ArrayRef<Stream> streams, Index row, Index column,
                  Scratch scratch);

private:
  void emitBlock(const Stream &stream, ArrayRef<Index> block, Index row,
                 Index column, Scratch scratch);
  bool multipliesBytes() const { return shape.productType != shape.sumType; }
  /// Whether a block's integer sums start from what the zero point takes off
  /// them.
  bool startsFromTerms() const {
    return rowSums && getConstantZero() && !instruction.finishesSums();
  }
  static const AffineDecoding &getAffine(const Factor &factor);
  /// What packing adds to each stored integer.
  int64_t getOffset() const;
  /// The zero point of the packed integers, if it is the same everywhere.
  std::optional<int64_t> getConstantZero() const;
  PackedLayout getDecodedLayout() const {
    return {Packing::Panels, schedule.getTileN(), instruction.group};
  }
  SmallVector<Index> getDecodedSizes(Index lines) const;

  ImplicitLocOpBuilder &b;
  const GemmShape &shape;
  ScheduleAttr schedule;
  const Microkernel &instruction;
  const FactorPlan &rows, &columns;
  /// With the columns' dimensions, but for the steps in a block.
  SmallVector<TiledFactor> parameters;
  SmallVector<StridedView> rowParameters;
  Value decoded;
  /// For each row and block, the sum of its bytes. Then what a constant zero
  /// point makes the products start from, or else the sum as a float.
  Value rowSums, rowTerms;
  StridedView blockTerms;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_NARROWCOLUMNS_H
