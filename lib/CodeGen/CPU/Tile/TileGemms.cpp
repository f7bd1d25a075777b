//===- TileGemms.cpp - A gemm's parts and cache blocks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/CPU/Tile/GemmTiler.h"
#include "CodeGen/CPU/Tile/SharedModes.h"
#include "CodeGen/CPU/Tile/ViewOps.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/SaveAndRestore.h"
#include <numeric>

namespace mlir::fuse {
#define GEN_PASS_DEF_TILEGEMMS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

GemmTiler::GemmTiler(GemmOp gemm, const Machine &machine,
                     PackedConstants &constants)
    : gemm(gemm), schedule(gemm.getScheduleAttr()),
      instruction(*machine.findMicrokernel(schedule.getInstruction())),
      shape(GemmShape(gemm, schedule).withBytesFor(instruction)),
      constants(constants), allThreads(machine.threads), b(gemm.getLoc(), gemm),
      lanes(machine.getPanelLanes(instruction, getElementBytes(shape.sumType))),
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
