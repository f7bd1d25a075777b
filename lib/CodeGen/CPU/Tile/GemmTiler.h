//===- GemmTiler.h - Carries out a gemm's schedule ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_TILE_GEMMTILER_H
#define FUSE_LIB_CODEGEN_CPU_TILE_GEMMTILER_H

#include "CodeGen/CPU/Tile/NarrowColumns.h"

namespace mlir::fuse {

/// Emits, for each box of the result that a thread has:
///
///   for batch, outer N, block of N:            pack the columns
///     for outer M, block of M, block of K:     pack the rows
///       for panel of columns, tile of rows:    zero, contract, finish
///
/// With several stages, as many blocks of N take turns at each few steps of the
/// sum. Memory serves a core faster from several places than from one.
class GemmTiler {
public:
  GemmTiler(GemmOp gemm, const Machine &machine, PackedConstants &constants);

  LogicalResult run();

private:
  /// Where the loops around a register tile stand.
  struct CacheBlock {
    Span m, n, k;
    TiledFactor rows, columns;
    /// The extra operands and the results, as M x N matrices.
    SmallVector<StridedView> epilogueOperands;
    SmallVector<TiledFactor> columnParameters;
    /// Its number among the blocks that run side by side.
    int64_t stream;
  };

  /// A point of N's outer loops, and a range of its main one.
  struct Columns {
    SmallVector<Index> outer;
    Span main;
  };

  void createViews();
  Index getSize(unsigned loop) const {
    if (shape.joined && loop == shape.m.main)
      return shape.m.size;
    return loop == StridedView::kUnitDim ? 1 : loopSizes[loop];
  }
  bool sumsBlocks() const { return narrow && narrow->sumsBlocks(); }
  void packAhead(Threads threads);
  void allocateBlocks();
  void emitPart(Part part);
  void emitJoin();
  void forEachTile(Span block, Index size, int64_t tile, bool hasSingleTails,
                   function_ref<void(Span)> body);

  void forEachColumnBlock(ArrayRef<Span> allColumns,
                          function_ref<void(ArrayRef<Columns>)> body);
  void emitColumnBlocks(ArrayRef<Index> batch, ArrayRef<Columns> places,
                        ArrayRef<Span> allRows);
  void emitBlocks(ArrayRef<CacheBlock> blocks);
  void emitTiles(ArrayRef<CacheBlock> blocks, Span tileM, Span tileN);
  TileOp contract(ArrayRef<CacheBlock> blocks, ArrayRef<TileViews> tiles,
                  Span tileM, Span tileN, bool ownsSums);
  Value allocateOnStack(int64_t count, Type element);
  StridedView getSums(const CacheBlock &block, Span tileM, Span tileN);
  StridedView getPrefetchView(const CacheBlock &block, Span tileM, Span tileN);
  void emitEpilogue(const CacheBlock &block, Span tileM, Span tileN,
                    const StridedView &sums);

  GemmOp gemm;
  ScheduleAttr schedule;
  const Microkernel &instruction;
  GemmShape shape;
  PackedConstants &constants;
  Threads allThreads;
  ImplicitLocOpBuilder b;
  int64_t lanes, streams = 1;
  FactorPlan rows, columns;
  std::optional<NarrowColumns> narrow;
  SmallVector<Index> loopSizes;
  /// With `split_k`, `k` is the length of a part, which starts at `firstStep`.
  Index m, n, k, firstStep;
  /// Then the sums of each part, with the dimensions of a result.
  std::optional<StridedView> splitSums;
  /// What the tiles' epilogue reads and writes.
  SmallVector<StridedView> tileOperands;
  /// Where the thread's columns end.
  Index endN;
  /// The rows' stride along N, which only the `lanes` form has.
  Index laneStride;
  SmallVector<StridedView> epilogueOperands;
  /// Holds a block's sums between blocks of K; null if there is only one.
  Value partialSums;
  Index sumsPerBlock;
  /// Otherwise holds a panel's sums, if its epilogue waits for all its rows.
  Value panelSums;
  KernelOp kernel;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_TILE_GEMMTILER_H
