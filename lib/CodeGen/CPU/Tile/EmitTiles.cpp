//===- EmitTiles.cpp - The register tiles within a cache block ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/GemmTiler.h"
#include "CodeGen/CPU/Tile/ViewOps.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include <numeric>

using namespace mlir;
using namespace mlir::fuse;

/// A whole tile's worth of room for sums: on the stack, where LLVM can promote
/// it to registers, unless it must outlast the block of K.
StridedView GemmTiler::getSums(const CacheBlock &block, Span tileM,
                               Span tileN) {
  int64_t height = schedule.getTileM(), width = schedule.getTileN();
  if (partialSums) {
    // A dot tile's tail may come a column at a time, with room for no more.
    Index room = schedule.getForm() == TileForm::Dot ? tileN.size : width;
    StridedView sums = StridedView::contiguous(partialSums, {height, room});
    sums.offset = sumsPerBlock * block.stream +
                  tileN.begin * roundUp(block.m.size, height) +
                  tileM.begin * room;
    return sums;
  }
  if (panelSums)
    return StridedView::contiguous(panelSums, {height, width})
        .slice(0, tileM.begin, height);
  return StridedView::contiguous(allocateOnStack(height * width, shape.sumType),
                                 {height, width});
}

Value GemmTiler::allocateOnStack(int64_t count, Type element) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(kernel.getBody());
  return memref::AllocaOp::create(b, MemRefType::get({count}, element),
                                  b.getI64IntegerAttr(kWorkspaceAlignment));
}

/// The first few tiles of a panel each fetch a part of the next one, at a pace
/// that memory can keep.
StridedView GemmTiler::getPrefetchView(const CacheBlock &block, Span tileM,
                                       Span tileN) {
  constexpr int64_t kMaxParts = 8;
  int64_t width = schedule.getTileN();
  int64_t rowTiles =
      llvm::divideCeil(std::min(shape.m.range.likely, schedule.getBlockM()),
                       schedule.getTileM());
  int64_t parts = std::gcd<int64_t>(
      llvm::bit_floor<uint64_t>(std::min(rowTiles, kMaxParts)), width);

  Index lastPanel = roundDown(
      (columns.isPackedAhead() ? endN - block.n.begin : block.n.size) - 1,
      width);
  // The weights of the batch's next product follow.
  if (shape.columns.isConstant && !shape.batch.empty())
    lastPanel = lastPanel + width;
  StridedView next =
      block.columns.getTile(min(tileN.begin + width, lastPanel), 1)
          .at(Index(0));
  next.dims.pop_back();
  StridedView::Dim &groups = next.dims.back();
  int64_t planes = columns.getLayout().planes;
  groups = {groups.size * planes, groups.stride / (parts * planes)};
  next.offset = next.offset + ceilDiv(tileM.begin, schedule.getTileM()) %
                                  parts * groups.size * groups.stride;
  return next;
}

/// Adds the products of `tileM.size` rows, a constant unless the unit has an
/// array, to the sums of `tiles`.
TileOp GemmTiler::contract(ArrayRef<CacheBlock> blocks,
                           ArrayRef<TileViews> tiles, Span tileM, Span tileN,
                           bool ownsSums) {
  SmallVector<NarrowColumns::Stream, 1> all;
  for (auto [block, tile] : llvm::zip_equal(blocks, tiles)) {
    TileViews &views =
        all.emplace_back(NarrowColumns::Stream{tile, block.columnParameters})
            .views;
    views.rows = block.rows.getTile(tileM.begin, tileM.size);
    if (shape.hasLanes) {
      views.rows.dims.back().stride = laneStride;
      views.rows = views.rows.slice(views.rows.dims.size() - 1,
                                    block.n.begin + tileN.begin,
                                    views.sums.dims.back().size);
    }
    views.sums = views.sums.slice(0, 0, tileM.size);
    if (!sumsBlocks())
      views.mergeContiguousSteps();
  }
  if (sumsBlocks()) {
    narrow->emitBlocks(all, tileM.begin, tileN.begin,
                       [&](int64_t count, Type element) {
                         return allocateOnStack(count, element);
                       });
    return nullptr;
  }
  auto create = [&](const TileViews &views) {
    return views.create(b, schedule, ownsSums, shape.rows.isUnsigned,
                        shape.columns.isUnsigned);
  };
  if (all.size() == 1)
    return create(all.front().views);
  // After a longer turn, the other streams' requests would have run dry.
  constexpr int64_t kBytesPerTurn = 1024, kMaxGroups = 16;
  int64_t groups = std::clamp<int64_t>(
      kBytesPerTurn / (schedule.getTileN() * instruction.group *
                       getElementBytes(shape.columns.elementType)),
      1, kMaxGroups);
  unsigned dim = all.front().views.getGroupsDim();
  forEachBlock(b, {0, all.front().views.getGroups()},
               llvm::PowerOf2Ceil(groups), [&](Span turn) {
                 for (NarrowColumns::Stream stream : all) {
                   stream.views.rows =
                       stream.views.rows.slice(dim, turn.begin, turn.size);
                   stream.views.columns =
                       stream.views.columns.slice(dim, turn.begin, turn.size);
                   create(stream.views);
                 }
               });
  return nullptr;
}

void GemmTiler::emitTiles(ArrayRef<CacheBlock> blocks, Span tileM, Span tileN) {
  // Panels are padded, so their tails need no masks.
  Index width = tileN.size;
  if (!instruction.unit->isScalable && schedule.getForm() == TileForm::Outer &&
      columns.getLayout().packing == Packing::Panels)
    width = width.isConstant() ? roundUp(width, lanes) : schedule.getTileN();

  // Unless several tiles take turns at the sums, one owns them from first to
  // last.
  const CacheBlock &first = blocks.front();
  bool isOneTile = tileM.size.isConstant() || instruction.unit->array;
  bool hasSteps = llvm::none_of(first.rows.getTile(0, 1).getSizes(),
                                [](Index size) { return size.is(0); });
  bool ownsSums = isOneTile && hasSteps && !partialSums && !sumsBlocks() &&
                  blocks.size() == 1;

  SmallVector<TileViews, 1> tiles(blocks.size());
  for (auto [block, tile] : llvm::zip_equal(blocks, tiles)) {
    tile.sums = getSums(block, tileM, tileN).slice(1, 0, width);
    if (!ownsSums)
      emitIfLess(b, block.k.begin, 1, [&, &sums = tile.sums] {
        emitZeroFill(b, tileM.size.isConstant() ? sums.slice(0, 0, tileM.size)
                                                : sums);
      });
    tile.columns = block.columns.getTile(tileN.begin, width);
    if (schedule.getPrefetch() && schedule.getStages() == 1 &&
        schedule.getPackN() == Packing::Panels)
      tile.prefetch = getPrefetchView(block, tileM, tileN);
  }
  auto finish = [&] {
    for (auto [block, tile] : llvm::zip_equal(blocks, tiles))
      emitEpilogue(block, tileM, tileN,
                   tile.sums.slice(0, 0, tileM.size).slice(1, 0, tileN.size));
  };

  if (hasSteps && isOneTile) {
    TileOp tile = contract(blocks, tiles, tileM, tileN, ownsSums);
    if (ownsSums && (!panelSums || instruction.finishesSums())) {
      OpBuilder::InsertionGuard guard(b);
      b.createBlock(&tile.getEpilogue());
      if (!panelSums)
        return finish();
      // Such sums reach memory only through an epilogue.
      StridedView sums = tiles.front().sums.slice(0, 0, tileM.size);
      emitElementwise(b, sums, sums,
                      [](ValueRange sum) { return Values(sum); });
    }
  } else if (hasSteps) {
    SmallVector<int64_t> heights =
        llvm::to_vector(llvm::seq<int64_t>(1, schedule.getTileM()));
    auto choice = scf::IndexSwitchOp::create(
        b, TypeRange(), tileM.size.getValue(b), heights, heights.size());
    OpBuilder::InsertionGuard guard(b);
    for (auto [height, region] : llvm::enumerate(choice.getRegions())) {
      b.createBlock(region);
      if (height != 0) // The default region comes first.
        contract(blocks, tiles, {tileM.begin, static_cast<int64_t>(height)},
                 tileN, ownsSums);
      scf::YieldOp::create(b);
    }
  }

  if (partialSums)
    emitIfLess(b, k - first.k.begin, schedule.getBlockK() + 1, finish);
  else if (!panelSums)
    finish();
}

void GemmTiler::emitEpilogue(const CacheBlock &block, Span tileM, Span tileN,
                             const StridedView &sums) {
  SmallVector<StridedView> views = {sums};
  if (shape.joined) {
    views.front() = sums.split(0, shape.joined->pitch)
                        .slice(0, 0, shape.joined->count)
                        .slice(1, 0, shape.joined->length);
  }
  for (const StridedView &operand : block.epilogueOperands)
    views.push_back(
        (shape.joined
             ? operand
             : operand.slice(0, block.m.begin + tileM.begin, tileM.size))
            .slice(operand.dims.size() - 1, block.n.begin + tileN.begin,
                   tileN.size));
  if (!splitSums)
    return emitEpilogueOn(b, *gemm.getBody(), views);
  emitElementwise(b, views.front(), views.back(),
                  [](ValueRange sum) { return Values(sum); });
}
