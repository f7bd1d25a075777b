//===- TileGemms.cpp - Cache blocks and register tiles, in linalg ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/CPU/Tile/FactorPlan.h"
#include "CodeGen/CPU/Tile/NarrowColumns.h"
#include "CodeGen/CPU/Tile/SharedModes.h"
#include "CodeGen/CPU/Tile/TileViews.h"
#include "CodeGen/CPU/Tile/ViewOps.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/SaveAndRestore.h"
#include <numeric>

namespace mlir::fuse {
#define GEN_PASS_DEF_TILEGEMMS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {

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
  GemmTiler(GemmOp gemm, const Machine &machine, PackedConstants &constants)
      : gemm(gemm), schedule(gemm.getScheduleAttr()),
        instruction(*machine.findMicrokernel(schedule.getInstruction())),
        shape(GemmShape(gemm, schedule).withBytesFor(instruction)),
        constants(constants), allThreads(machine.threads),
        b(gemm.getLoc(), gemm),
        lanes(
            machine.getPanelLanes(instruction, getElementBytes(shape.sumType))),
        rows(b, shape, shape.rows, shape.m,
             {instruction.needsPanels() ? Packing::Panels : schedule.getPackM(),
              schedule.getTileM(), instruction.group},
             shape.getOperandType(instruction)),
        columns(b, shape, shape.columns, shape.n,
                shape.hasNarrowColumns
                    ? NarrowColumns::getLayout(shape, schedule, instruction)
                    : PackedLayout(schedule.getPackN(), schedule.getTileN(),
                                   instruction.group),
                shape.getColumnType(instruction, schedule.getPackN())) {
    if (shape.hasNarrowColumns)
      narrow.emplace(b, shape, schedule, instruction, rows, columns);
  }

  LogicalResult run();

private:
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
} // namespace

void GemmTiler::createViews() {
  SmallVector<StridedView> operands =
      llvm::map_to_vector(gemm.getOperands(), [&](Value operand) {
        return StridedView::of(b, operand);
      });
  loopSizes = getLoopSizes(operands, gemm.getIndexingMapsArray());
  auto getView = [&](OpOperand &operand, ArrayRef<unsigned> loops) {
    return operands[operand.getOperandNumber()]
        .alongLoops(gemm.getMatchingIndexingMap(&operand), loopSizes)
        .select(loops);
  };
  for (auto [plan, factor] :
       {std::pair(&rows, &shape.rows), std::pair(&columns, &shape.columns)}) {
    StridedView source = getView(*factor->operand, plan->getLoops());
    if (shape.joined && plan == &rows)
      source.dims[rows.getNumOuter()].size = shape.m.size;
    plan->addSource(source);
    for (OpOperand &parameter : factor->parameters)
      plan->addSource(getView(parameter, plan->getLoops()));
  }
  if (shape.hasLanes)
    laneStride = getView(*shape.rows.operand, shape.n.main).dims.front().stride;
  SmallVector<unsigned> loops =
      join<unsigned>({shape.batch, shape.n.outer, shape.m.outer});
  if (shape.joined)
    loops.push_back(shape.joined->loop);
  loops.append({shape.m.main, shape.n.main});
  for (OpOperand &operand :
       gemm->getOpOperands().drop_front(gemm.getNumSummedOperands()))
    epilogueOperands.push_back(getView(operand, loops));
}

/// Visits a block's whole tiles and then its tail, from the block's start. Only
/// the last block has a tail, so the tail's size is as static as the loop's.
void GemmTiler::forEachTile(Span block, Index size, int64_t tile,
                            bool hasSingleTails,
                            function_ref<void(Span)> body) {
  // Such a tile masks its epilogue anyway.
  if (instruction.finishesSums())
    return forEachBlock(b, {0, block.size}, tile, body);
  Index tail = size % tile;
  Index whole = tail.is(0) ? block.size : roundDown(block.size, tile);
  emitLoop(b, 0, whole, tile, [&](Index begin) { body({begin, tile}); });
  if (hasSingleTails && !tail.isConstant())
    emitLoop(b, whole, block.size, 1, [&](Index begin) { body({begin, 1}); });
  else
    emitIfLess(b, whole, block.size, [&] { body({whole, tail}); });
}

void GemmTiler::emitColumnBlocks(ArrayRef<Index> batch,
                                 ArrayRef<Columns> places,
                                 ArrayRef<Span> allRows) {
  SmallVector<CacheBlock, 1> wholes;
  for (const auto &[outerN, blockN] : places) {
    SmallVector<Index> outer = join<Index>({batch, outerN});
    CacheBlock &whole = wholes.emplace_back();
    whole.stream = llvm::size(ArrayRef(wholes)) - 1;
    whole.n = blockN;
    whole.columns = columns.prepare(outer, blockN, {firstStep, k});
    if (narrow)
      whole.columnParameters = narrow->getParameters(outer, blockN.begin);
    if (narrow && !sumsBlocks())
      whole.columns =
          narrow->decode(whole.columns, whole.columnParameters, blockN.size);
  }
  auto emitSteps = [&](ArrayRef<Index> outerM, Span blockM, Span blockK) {
    TiledFactor blockRows =
        rows.prepare(join<Index>({batch, outerM}), blockM,
                     {firstStep + blockK.begin, blockK.size});
    if (sumsBlocks())
      narrow->enterRows(join<Index>({batch, outerM}), blockM);
    SmallVector<CacheBlock, 1> blocks = wholes;
    for (auto [block, place] : llvm::zip_equal(blocks, places)) {
      block.m = blockM;
      block.k = blockK;
      block.rows = blockRows;
      if (!sumsBlocks())
        block.columns.first = block.columns.first.slice(
            block.columns.getGroupsDim(), blockK.begin / instruction.group,
            ceilDiv(blockK.size, instruction.group));
      for (const StridedView &operand : tileOperands)
        block.epilogueOperands.push_back(
            operand.at(join<Index>({batch, place.outer, outerM})));
    }
    emitBlocks(blocks);
  };
  forEachPoint(b, allRows.drop_back(), [&](ArrayRef<Index> outerM) {
    forEachBlock(
        b, shape.joined ? Span{0, m} : allRows.back(), schedule.getBlockM(),
        [&](Span blockM) {
          if (!partialSums)
            return emitSteps(outerM, blockM, {0, k});
          // An empty sum still needs its epilogue.
          emitLoop(b, 0, max(k, 1), schedule.getBlockK(), [&](Index begin) {
            emitSteps(outerM, blockM,
                      {begin, min(schedule.getBlockK(), k - begin)});
          });
        });
  });
}

/// The streams share out N's first loop, and what is left over follows alone.
void GemmTiler::forEachColumnBlock(ArrayRef<Span> allColumns,
                                   function_ref<void(ArrayRef<Columns>)> body) {
  auto visit = [&](Span first, int64_t count) {
    SmallVector<Span> box(allColumns);
    box.front() = first;
    forEachPoint(b, ArrayRef(box).drop_back(), [&](ArrayRef<Index> outer) {
      forEachBlock(b, box.back(), schedule.getBlockN(), [&](Span block) {
        SmallVector<Columns, 1> places(count,
                                       {SmallVector<Index>(outer), block});
        for (auto [stream, place] : llvm::enumerate(places)) {
          Index &position =
              outer.empty() ? place.main.begin : place.outer.front();
          position = position + first.size * static_cast<int64_t>(stream);
        }
        body(places);
      });
    });
  };
  Span rest = allColumns.front();
  if (streams > 1) {
    Index share = roundDown(rest.size / streams,
                            allColumns.size() == 1 ? schedule.getTileN() : 1);
    visit({rest.begin, share}, streams);
    rest = {rest.begin + share * streams, rest.size - share * streams};
  }
  visit(rest, 1);
}

void GemmTiler::emitBlocks(ArrayRef<CacheBlock> blocks) {
  const CacheBlock &block = blocks.front();
  bool hasWholePanels = blocks.size() > 1 && shape.n.outer.empty();
  auto forEachPanel = [&](function_ref<void(Span)> body) {
    forEachTile(block.n, hasWholePanels ? 0 : n, schedule.getTileN(),
                schedule.getForm() == TileForm::Dot, body);
  };
  auto forEachRowTile = [&](function_ref<void(Span)> body) {
    // No sum is used yet, so the last tile may repeat some instead of being
    // short.
    if (int64_t height = schedule.getTileM();
        shape.joined && !instruction.needsPanels())
      return emitLoop(b, 0, m, height, [&](Index begin) {
        body({min(begin, m - height), height});
      });
    forEachTile(block.m, m, schedule.getTileM(), /*hasSingleTails=*/false,
                body);
  };
  if (schedule.getOrder() == LoopOrder::ByRows)
    return forEachRowTile([&](Span tileM) {
      forEachPanel([&](Span tileN) { emitTiles(blocks, tileM, tileN); });
    });
  forEachPanel([&](Span tileN) {
    forEachRowTile([&](Span tileM) { emitTiles(blocks, tileM, tileN); });
    if (panelSums)
      emitEpilogue(block, {0, block.m.size}, tileN,
                   StridedView::contiguous(panelSums,
                                           {block.m.size, schedule.getTileN()})
                       .slice(1, 0, tileN.size));
  });
}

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

/// Adds up the parts of a split sum, in their order, and runs the epilogue.
void GemmTiler::emitJoin() {
  StridedView total = splitSums->at(Index(0));
  OpBuilder::InsertionGuard guard(b);
  beginKernel(b);
  emitLoop(b, 1, schedule.getSplitK(), 1, [&](Index part) {
    emitElementwise(b, {total, splitSums->at(part)}, total,
                    [&](ValueRange sums) -> Values {
                      if (isa<FloatType>(shape.sumType))
                        return {arith::AddFOp::create(b, sums[0], sums[1])};
                      return {arith::AddIOp::create(b, sums[0], sums[1])};
                    });
  });
  emitEpilogueOn(b, *gemm.getBody(),
                 join<StridedView>({total, epilogueOperands}));
}

/// Threads share the factor that they do not divide, unless each has products
/// of the batch to itself, or can copy it faster than fetch it from another
/// core.
void GemmTiler::packAhead(Threads threads) {
  bool dividesRows = schedule.getSplit() == Split::M;
  const Factor &common = dividesRows ? shape.columns : shape.rows;
  const LoopGroup &lines = dividesRows ? shape.n : shape.m;
  constexpr double kCheapBytes = 256 << 10;
  bool isCheap =
      !common.isDecoded && lines.range.isKnown() && shape.k.range.isKnown() &&
      lines.repeats * lines.range.likely * shape.k.repeats *
              shape.k.range.likely * getElementBytes(common.elementType) <
          kCheapBytes;
  bool isShared =
      !isCheap && shape.batchRepeats * schedule.getSplitK() < threads.limit;
  rows.packAhead(constants, allThreads,
                 isShared && !dividesRows ? threads : Threads());
  columns.packAhead(constants, allThreads,
                    isShared && dividesRows ? threads : Threads());
}

void GemmTiler::allocateBlocks() {
  Index blockM = min(m.getUpperBound(), schedule.getBlockM()),
        blockN = min(n.getUpperBound(), schedule.getBlockN());
  bool splitsK = !instruction.finishesSums() &&
                 (!k.isConstant() || k.getStatic() > schedule.getBlockK());
  Index steps = k.getUpperBound();
  rows.allocateBlock(blockM,
                     splitsK ? min(steps, schedule.getBlockK()) : steps);
  columns.allocateBlock(blockN, steps);
  if (narrow)
    narrow->allocateBlocks(blockM, blockN);
  if (splitsK) {
    sumsPerBlock = roundUp(blockM, schedule.getTileM()) *
                   roundUp(blockN, schedule.getTileN());
    partialSums = allocate(b, sumsPerBlock * streams, shape.sumType);
    return;
  }
  // A tile has too few rows to be transposed by whole vectors.
  if (shape.joined || (shape.isResultTransposed() && streams == 1 &&
                       !instruction.finishesSums() &&
                       schedule.getOrder() == LoopOrder::ByColumns &&
                       shape.m.range.likely > schedule.getTileM()))
    panelSums =
        allocate(b, roundUp(blockM, schedule.getTileM()) * schedule.getTileN(),
                 shape.sumType);
}

void GemmTiler::emitPart(Part part) {
  SmallVector<Axis> axes = {{schedule.getSplitK()}};
  auto addAxes = [&](ArrayRef<unsigned> loops, int64_t lastGranule) {
    for (unsigned loop : loops)
      axes.push_back({getSize(loop), loop == loops.back() ? lastGranule : 1});
    return axes.size() - loops.size();
  };
  addAxes(shape.batch, 1);
  int64_t rowGranule = shape.joined ? shape.m.size : schedule.getTileM();
  size_t firstM = 0;
  if (schedule.getSplit() == Split::M)
    firstM = addAxes(shape.m.getAll(), rowGranule);
  size_t firstN = addAxes(shape.n.getAll(), schedule.getTileN());
  if (schedule.getSplit() != Split::M)
    firstM = addAxes(shape.m.getAll(), rowGranule);

  OpBuilder::InsertionGuard guard(b);
  kernel = beginKernel(b);
  forEachBox(b, part, axes, [&](ArrayRef<Span> box) {
    ArrayRef<Span> allRows = box.slice(firstM, shape.m.outer.size() + 1),
                   allColumns = box.slice(firstN, shape.n.outer.size() + 1);
    endN = allColumns.back().begin + allColumns.back().size;
    forEachPoint(
        b, box.take_front(shape.batch.size() + 1), [&](ArrayRef<Index> point) {
          llvm::SaveAndRestore longest(k);
          if (splitSums) {
            Index all = getSize(shape.k.main);
            firstStep = min(point.front() * k, all);
            k = (k * schedule.getSplitK()).isSame(all)
                    ? k
                    : min(all - firstStep, k);
            tileOperands = {splitSums->at(point.front())};
          }
          forEachColumnBlock(allColumns, [&](ArrayRef<Columns> places) {
            emitColumnBlocks(point.drop_front(), places, allRows);
          });
        });
  });
}

LogicalResult GemmTiler::run() {
  assert(shape.suits(instruction) && "the schedule has been verified");
  createViews();
  m = getSize(shape.m.main);
  n = getSize(shape.n.main);
  k = getSize(shape.k.main);

  tileOperands = epilogueOperands;
  if (int64_t parts = schedule.getSplitK(); parts > 1) {
    k = roundUp(ceilDiv(k, parts), GemmShape::kPartGranule);
    SmallVector<Index> sizes =
        join<Index>({Index(parts), epilogueOperands.back().getSizes()});
    Value buffer =
        allocate(b,
                 std::accumulate(sizes.begin(), sizes.end(), Index(1),
                                 [](Index count, Index size) {
                                   return count * size.getUpperBound();
                                 }),
                 shape.sumType);
    splitSums = StridedView::contiguous(buffer, sizes);
  }

  Threads threads;
  if (schedule.getSplit() != Split::None &&
      isWorthThreads(estimateStaticCycles(KernelView(gemm))))
    threads = getThreadsAt(gemm, allThreads);
  packAhead(threads);
  if (columns.isPackedAhead() || schedule.getPackN() == Packing::InPlace)
    streams = schedule.getStages();
  if (narrow &&
      (!columns.isPackedAhead() || failed(narrow->packParameters(constants))))
    return emitError(gemm.getLoc(),
                     "the file holds no data for these quantized weights");
  emitParts(b, threads,
            threads.limit == 1 ? 0 : estimateCycles(b, KernelView(gemm)),
            [&](Part part) {
              allocateBlocks();
              emitPart(part);
            });
  if (splitSums)
    emitJoin();
  gemm.erase();
  return success();
}

namespace {
///   fuse.gemm ins(%a, %b) outs(%y) {schedule = ...} { exp(%sum) }
///
/// becomes
///
///   fuse.kernel {
///     <pack a block of %b into %panels>
///     scf.for %n ... { scf.for %m ... {
///       fuse.tile ins(%a[%m], %panels[%n]) outs(%sums) from(%zero) epilogue {
///         linalg.generic ins(%sums) outs(%y[%m, %n]) { exp(%sum) }
///       }
///     } }
///   }
struct TileGemmsPass : TargetPass<fuse::impl::TileGemmsBase<TileGemmsPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    Machine machine(analysis);
    PackedConstants constants(getOperation());
    getOperation().walk([&](GemmOp gemm) {
      if (!gemm.hasPureBufferSemantics() || !gemm.getScheduleAttr())
        return;
      if (failed(verifySchedule(gemm, gemm.getScheduleAttr(), machine)) ||
          failed(GemmTiler(gemm, machine, constants).run()))
        signalPassFailure();
    });
    constants.redirectGathers();
    shareModes(getOperation(), machine);
  }
};
} // namespace
