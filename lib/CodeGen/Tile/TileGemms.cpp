//===- TileGemms.cpp - Cache blocks and register tiles, in linalg ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Schedule/CostModel.h"
#include "CodeGen/Schedule/GemmShape.h"
#include "CodeGen/Support/Globals.h"
#include "CodeGen/Support/Markers.h"
#include "CodeGen/Support/TargetLookup.h"
#include "CodeGen/Tile/Packing.h"
#include "CodeGen/Tile/TileOp.h"
#include "CodeGen/Tile/ViewOps.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

#include <numeric>

namespace mlir::fuse {
#define GEN_PASS_DEF_TILEGEMMS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A stretch of a loop.
struct Span {
  Index begin;
  Index size;
};

/// A factor, and the memory that its packed form lives in.
struct FactorPlan {
  const Factor &factor;
  const LoopGroup &lines;
  PackedLayout layout;
  /// Batch, outer and main line loops, then the loops of the sum.
  StridedView source = {};
  Value buffer = {};
  bool isPrepacked = false;
};

/// Where the loops around a register tile stand.
struct CacheBlock {
  Span m, n, k;
  TiledFactor rows, columns;
  /// The extra operands and the results, as M x N matrices.
  SmallVector<StridedView> epilogueOperands;
};

/// Emits, for one gemm:
///
///   for batch, outer N, block of N:            pack the columns
///     for outer M, block of M, block of K:     pack the rows
///       for panel of columns, tile of rows:    zero, contract, finish
class GemmTiler {
public:
  GemmTiler(GemmOp gemm, const Machine &machine, GlobalPool &globals)
      : gemm(gemm), schedule(gemm.getScheduleAttr()), shape(gemm, schedule),
        instruction(*machine.findInstruction(schedule.getInstruction())),
        globals(globals), b(gemm.getLoc(), gemm),
        lanes(
            machine.getPanelLanes(instruction, getElementBytes(shape.sumType))),
        rows{shape.rows,
             shape.m,
             {schedule.getPackM(), schedule.getTileM(), instruction.group}},
        columns{shape.columns,
                shape.n,
                {schedule.getPackN(), schedule.getTileN(), instruction.group}} {
  }

  void run();

private:
  void createViews();
  Index getSize(unsigned loop) const {
    return loop == StridedView::kUnitDim ? 1 : loopSizes[loop];
  }
  SmallVector<Index> getSizes(ArrayRef<unsigned> loops) const;
  Value allocate(Index count, Type element);
  void createBuffer(FactorPlan &plan, Type element, Index lines, Index steps);
  bool packBeforeRowBlocks(FactorPlan &plan, Type element);
  scf::ExecuteRegionOp beginKernel();
  TiledFactor prepare(const FactorPlan &plan, ArrayRef<Index> outer, Span lines,
                      Span steps);

  void forEachBlock(Index size, int64_t block, function_ref<void(Span)> body);
  void forEachTile(Span block, Index size, int64_t tile, bool hasSingleTails,
                   function_ref<void(Span)> body);

  void emitColumnBlock(ArrayRef<Index> batch, ArrayRef<Index> outerN,
                       Span blockN);
  void emitBlock(const CacheBlock &block);
  void emitTile(const CacheBlock &block, Span tileM, Span tileN);
  StridedView getSums(const CacheBlock &block, Span tileM, Span tileN);
  StridedView getPrefetchView(const CacheBlock &block, Span tileM, Span tileN);
  void emitEpilogue(const CacheBlock &block, Span tileM, Span tileN,
                    const StridedView &sums);

  GemmOp gemm;
  ScheduleAttr schedule;
  GemmShape shape;
  const Instruction &instruction;
  GlobalPool &globals;
  ImplicitLocOpBuilder b;
  int64_t lanes;

  FactorPlan rows, columns;
  SmallVector<Index> loopSizes;
  Index m, n, k;
  /// The rows' stride along N, which only the `lanes` form has.
  Index laneStride;
  SmallVector<StridedView> epilogueOperands;
  /// Holds a block's sums between blocks of K; null if there is only one.
  Value partialSums;
  /// Otherwise holds a panel's sums, if its epilogue waits for all its rows.
  Value panelSums;
  scf::ExecuteRegionOp kernel;
};
} // namespace

template <typename T>
static SmallVector<T> join(std::initializer_list<ArrayRef<T>> parts) {
  SmallVector<T> all;
  for (ArrayRef<T> part : parts)
    llvm::append_range(all, part);
  return all;
}

SmallVector<Index> GemmTiler::getSizes(ArrayRef<unsigned> loops) const {
  return llvm::map_to_vector(loops,
                             [&](unsigned loop) { return getSize(loop); });
}

void GemmTiler::createViews() {
  SmallVector<StridedView> operands =
      llvm::map_to_vector(gemm.getOperands(), [&](Value operand) {
        return StridedView::of(b, operand);
      });
  loopSizes =
      getLoopSizes(operands, gemm.getIndexingMapsArray(), gemm.getNumLoops());
  auto getView = [&](OpOperand &operand, ArrayRef<unsigned> loops) {
    return operands[operand.getOperandNumber()]
        .alongLoops(gemm.getMatchingIndexingMap(&operand), loopSizes)
        .select(loops);
  };
  for (FactorPlan *plan : {&rows, &columns})
    plan->source = getView(
        *plan->factor.operand,
        join<unsigned>({shape.batch, plan->lines.getAll(), shape.k.getAll()}));
  if (shape.hasLanes)
    laneStride = getView(*shape.rows.operand, shape.n.main).dims.front().stride;
  for (OpOperand &operand : gemm->getOpOperands().drop_front(2))
    epilogueOperands.push_back(
        getView(operand, join<unsigned>({shape.batch, shape.n.outer,
                                         shape.m.getAll(), shape.n.main})));
}

Value GemmTiler::allocate(Index count, Type element) {
  auto alloc = memref::AllocOp::create(b, count.getFoldResult(b), element);
  alloc.setAlignment(kWorkspaceAlignment);
  return alloc;
}

scf::ExecuteRegionOp GemmTiler::beginKernel() {
  auto region = scf::ExecuteRegionOp::create(b, TypeRange());
  region->setAttr(kKernelAttrName, b.getUnitAttr());
  b.createBlock(&region.getRegion());
  b.setInsertionPoint(scf::YieldOp::create(b));
  return region;
}

/// Packs a factor that every block of rows shares once, in a kernel before
/// their loop.
bool GemmTiler::packBeforeRowBlocks(FactorPlan &plan, Type element) {
  auto loop = dyn_cast<scf::ForOp>(gemm->getParentOp());
  Value operand = plan.factor.operand->get();
  AffineMap map = gemm.getMatchingIndexingMap(plan.factor.operand);
  SmallVector<unsigned> loops =
      join<unsigned>({shape.batch, plan.lines.getAll(), shape.k.getAll()});
  if (!loop || !loop->hasAttr(kRowBlocksAttrName) ||
      !loop.isDefinedOutsideOfLoop(operand) ||
      llvm::any_of(loops, [&](unsigned own) {
        return own != StridedView::kUnitDim && !map.isFunctionOfDim(own);
      }))
    return false;

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop);
  StridedView whole = StridedView::of(b, operand);
  StridedView source =
      whole.alongLoops(map, getLoopSizes(whole, map, map.getNumDims()))
          .select(loops);

  SmallVector<Index> sizes = source.getSizes();
  ArrayRef<Index> outerSizes =
      ArrayRef(sizes).take_front(shape.batch.size() + plan.lines.outer.size());
  Index blockElements =
      plan.layout.countElements(ArrayRef(sizes).drop_front(outerSizes.size()));
  plan.buffer = allocate(std::accumulate(outerSizes.begin(), outerSizes.end(),
                                         blockElements, std::multiplies()),
                         element);
  plan.isPrepacked = true;
  beginKernel();
  emitLoopNest(b, outerSizes, [&](ArrayRef<Index> outer) {
    Index block =
        StridedView::contiguous(plan.buffer, outerSizes).getDistance(outer);
    plan.layout.pack(b, source.at(outer), plan.buffer, block * blockElements,
                     plan.factor.isUnsigned);
  });
  return true;
}

/// Packs a constant now, or makes room for a block of `lines` and `steps`.
void GemmTiler::createBuffer(FactorPlan &plan, Type element, Index lines,
                             Index steps) {
  if (plan.layout.packing == Packing::InPlace)
    return;
  std::optional<ArrayRef<char>> bytes =
      globals.getBytes(plan.factor.operand->get());
  SmallVector<Index> sizes = plan.source.getSizes();
  plan.isPrepacked =
      bytes && plan.factor.isConstant &&
      plan.layout.packing == Packing::Panels &&
      llvm::all_of(sizes, [](Index size) { return size.getStatic() > 0; });
  if (!plan.isPrepacked) {
    if (packBeforeRowBlocks(plan, element))
      return;
    plan.buffer = allocate(plan.layout.countElements(join<Index>(
                               {lines, getSizes(shape.k.outer), steps})),
                           element);
    return;
  }
  AsmResourceBlob packed = plan.layout.packConstant(
      *bytes, plan.source, shape.batch.size() + plan.lines.outer.size());
  auto type = MemRefType::get({static_cast<int64_t>(packed.getData().size()) /
                               getElementBytes(plan.factor.elementType)},
                              plan.factor.elementType);
  plan.buffer = globals.createView(
      b, globals.add("packed", std::move(packed), b.getLoc()), type);
}

/// Makes a block of a factor ready for its tiles.
TiledFactor GemmTiler::prepare(const FactorPlan &plan, ArrayRef<Index> outer,
                               Span lines, Span steps) {
  if (!plan.isPrepacked) {
    StridedView source =
        plan.source.at(outer).slice(0, lines.begin, lines.size);
    return plan.layout.pack(
        b, source.slice(source.dims.size() - 1, steps.begin, steps.size),
        plan.buffer, /*offset=*/0, plan.factor.isUnsigned);
  }
  SmallVector<Index> sizes = plan.source.getSizes();
  ArrayRef<Index> blockSizes = ArrayRef(sizes).drop_front(outer.size());
  Index block = StridedView::contiguous(
                    plan.buffer, ArrayRef(sizes).take_front(outer.size()))
                    .getDistance(outer);
  TiledFactor factor = plan.layout.view(
      plan.buffer, block * plan.layout.countElements(blockSizes), blockSizes);
  factor.first =
      factor.getTile(lines.begin, plan.layout.width)
          .slice(factor.getGroupsDim(), steps.begin / instruction.group,
                 ceilDiv(steps.size, instruction.group));
  return factor;
}

void GemmTiler::forEachBlock(Index size, int64_t block,
                             function_ref<void(Span)> body) {
  emitLoop(b, 0, size, block, [&](Index begin) {
    body({begin, (size % block).is(0) ? block : min(block, size - begin)});
  });
}

/// Visits a block's whole tiles and then its tail, from the block's start. Only
/// the last block has a tail, so the tail's size is as static as the loop's.
void GemmTiler::forEachTile(Span block, Index size, int64_t tile,
                            bool hasSingleTails,
                            function_ref<void(Span)> body) {
  // A matrix unit masks its tiles anyway.
  if (instruction.unit == Unit::Matrix)
    return forEachBlock(block.size, tile, body);
  Index tail = size % tile;
  Index whole = tail.is(0) ? block.size : roundDown(block.size, tile);
  emitLoop(b, 0, whole, tile, [&](Index begin) { body({begin, tile}); });
  if (hasSingleTails && !tail.isConstant())
    emitLoop(b, whole, block.size, 1, [&](Index begin) { body({begin, 1}); });
  else
    emitIfLess(b, whole, block.size, [&] { body({whole, tail}); });
}

void GemmTiler::emitColumnBlock(ArrayRef<Index> batch, ArrayRef<Index> outerN,
                                Span blockN) {
  TiledFactor allColumns =
      prepare(columns, join<Index>({batch, outerN}), blockN, {0, k});
  emitLoopNest(b, getSizes(shape.m.outer), [&](ArrayRef<Index> outerM) {
    forEachBlock(m, schedule.getBlockM(), [&](Span blockM) {
      auto emitSteps = [&](Span blockK) {
        CacheBlock block{
            blockM,
            blockN,
            blockK,
            prepare(rows, join<Index>({batch, outerM}), blockM, blockK),
            allColumns,
            {}};
        block.columns.first = allColumns.first.slice(
            allColumns.getGroupsDim(), blockK.begin / instruction.group,
            ceilDiv(blockK.size, instruction.group));
        for (const StridedView &operand : epilogueOperands)
          block.epilogueOperands.push_back(
              operand.at(join<Index>({batch, outerN, outerM})));
        emitBlock(block);
      };
      if (!partialSums)
        return emitSteps({0, k});
      // An empty sum still needs its epilogue.
      emitLoop(b, 0, max(k, 1), schedule.getBlockK(), [&](Index begin) {
        emitSteps({begin, min(schedule.getBlockK(), k - begin)});
      });
    });
  });
}

void GemmTiler::emitBlock(const CacheBlock &block) {
  auto forEachPanel = [&](function_ref<void(Span)> body) {
    forEachTile(block.n, n, schedule.getTileN(),
                schedule.getForm() == TileForm::Dot, body);
  };
  auto forEachRowTile = [&](function_ref<void(Span)> body) {
    forEachTile(block.m, m, schedule.getTileM(), /*hasSingleTails=*/false,
                body);
  };
  if (schedule.getOrder() == LoopOrder::ByRows)
    return forEachRowTile([&](Span tileM) {
      forEachPanel([&](Span tileN) { emitTile(block, tileM, tileN); });
    });
  forEachPanel([&](Span tileN) {
    forEachRowTile([&](Span tileM) { emitTile(block, tileM, tileN); });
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
    sums.offset =
        tileN.begin * roundUp(block.m.size, height) + tileM.begin * room;
    return sums;
  }
  if (panelSums)
    return StridedView::contiguous(panelSums, {height, width})
        .slice(0, tileM.begin, height);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&kernel.getRegion().front());
  auto stack = memref::AllocaOp::create(
      b, MemRefType::get({height * width}, shape.sumType),
      b.getI64IntegerAttr(kWorkspaceAlignment));
  return StridedView::contiguous(stack, {height, width});
}

/// The first few tiles of a panel each fetch a part of the next one, at a pace
/// that memory can keep.
StridedView GemmTiler::getPrefetchView(const CacheBlock &block, Span tileM,
                                       Span tileN) {
  constexpr int64_t kMaxParts = 8;
  int64_t width = schedule.getTileN();
  int64_t rowTiles =
      llvm::divideCeil(std::min(shape.m.getLikelySize(), schedule.getBlockM()),
                       schedule.getTileM());
  int64_t parts = std::gcd<int64_t>(
      llvm::bit_floor<uint64_t>(std::min(rowTiles, kMaxParts)), width);

  Index lastPanel = roundDown(
      (columns.isPrepacked ? n - block.n.begin : block.n.size) - 1, width);
  StridedView next =
      block.columns.getTile(min(tileN.begin + width, lastPanel), 1)
          .at(Index(0));
  next.dims.pop_back();
  StridedView::Dim &groups = next.dims.back();
  groups.stride = groups.stride / parts;
  next.offset = next.offset + tileM.begin / schedule.getTileM() % parts *
                                  groups.size * groups.stride;
  return next;
}

void GemmTiler::emitTile(const CacheBlock &block, Span tileM, Span tileN) {
  // Panels are padded, so their tails need no masks.
  Index width = tileN.size;
  if (instruction.unit == Unit::Fixed &&
      schedule.getForm() == TileForm::Outer &&
      schedule.getPackN() == Packing::Panels)
    width = width.isConstant() ? roundUp(width, lanes) : schedule.getTileN();
  StridedView sums = getSums(block, tileM, tileN).slice(1, 0, width);
  emitIfLess(b, block.k.begin, 1, [&] {
    emitZeroFill(b,
                 tileM.size.isConstant() ? sums.slice(0, 0, tileM.size) : sums);
  });

  TileOp::Operands operands{
      {}, block.columns.getTile(tileN.begin, width), {}, std::nullopt};
  if (schedule.getPrefetch() && schedule.getPackN() == Packing::Panels)
    operands.prefetch = getPrefetchView(block, tileM, tileN);
  auto contract = [&](Index height) {
    TileOp::Operands tile = operands;
    tile.rows = block.rows.getTile(tileM.begin, height);
    if (shape.hasLanes) {
      tile.rows.dims.back().stride = laneStride;
      tile.rows = tile.rows.slice(tile.rows.dims.size() - 1,
                                  block.n.begin + tileN.begin, width);
    }
    tile.sums = sums.slice(0, 0, height);
    tile.mergeContiguousSteps();
    TileOp::create(b, tile, shape.rows.isUnsigned, shape.columns.isUnsigned,
                   schedule);
  };
  if (tileM.size.isConstant() || instruction.unit == Unit::Matrix) {
    contract(tileM.size);
  } else {
    SmallVector<int64_t> heights =
        llvm::to_vector(llvm::seq<int64_t>(1, schedule.getTileM()));
    auto choice = scf::IndexSwitchOp::create(
        b, TypeRange(), tileM.size.getValue(b), heights, heights.size());
    OpBuilder::InsertionGuard guard(b);
    for (auto [height, region] : llvm::enumerate(choice.getRegions())) {
      b.createBlock(region);
      if (height != 0) // The default region comes first.
        contract(height);
      scf::YieldOp::create(b);
    }
  }

  auto finish = [&] {
    emitEpilogue(block, tileM, tileN,
                 sums.slice(0, 0, tileM.size).slice(1, 0, tileN.size));
  };
  if (partialSums)
    emitIfLess(b, k - block.k.begin, schedule.getBlockK() + 1, finish);
  else if (!panelSums)
    finish();
}

void GemmTiler::emitEpilogue(const CacheBlock &block, Span tileM, Span tileN,
                             const StridedView &sums) {
  SmallVector<StridedView> views = {sums};
  for (const StridedView &operand : block.epilogueOperands)
    views.push_back(operand.slice(0, block.m.begin + tileM.begin, tileM.size)
                        .slice(1, block.n.begin + tileN.begin, tileN.size));
  Block &epilogue = *gemm.getBody();
  unsigned numInputs = epilogue.getNumArguments();
  emitElementwise(
      b, ArrayRef(views).take_front(numInputs),
      ArrayRef(views).drop_front(numInputs), [&](ValueRange elements) {
        IRMapping mapping;
        mapping.map(epilogue.getArguments(), elements);
        for (Operation &op : epilogue.without_terminator())
          b.clone(op, mapping);
        return llvm::map_to_vector(
            epilogue.getTerminator()->getOperands(),
            [&](Value value) { return mapping.lookupOrDefault(value); });
      });
}

void GemmTiler::run() {
  createViews();
  m = getSize(shape.m.main);
  n = getSize(shape.n.main);
  k = getSize(shape.k.main);

  Index blockM = min(m.getUpperBound(), schedule.getBlockM()),
        blockN = min(n.getUpperBound(), schedule.getBlockN());
  // Sums cannot leave a matrix unit's tiles cheaply, so it takes all of K.
  bool splitsK = instruction.unit != Unit::Matrix &&
                 (!k.isConstant() || k.getStatic() > schedule.getBlockK());
  createBuffer(rows, shape.getOperandType(instruction), blockM,
               splitsK ? min(k, schedule.getBlockK()) : k);
  createBuffer(columns, shape.columns.elementType, blockN, k);
  if (splitsK)
    partialSums = allocate(roundUp(blockM, schedule.getTileM()) *
                               roundUp(blockN, schedule.getTileN()),
                           shape.sumType);
  // A tile has too few rows to be transposed by whole vectors.
  else if (shape.isResultTransposed() && instruction.unit != Unit::Matrix &&
           schedule.getOrder() == LoopOrder::ByColumns &&
           shape.m.getLikelySize() > schedule.getTileM())
    panelSums =
        allocate(roundUp(blockM, schedule.getTileM()) * schedule.getTileN(),
                 shape.sumType);

  kernel = beginKernel();
  emitLoopNest(b, getSizes(shape.batch), [&](ArrayRef<Index> batch) {
    emitLoopNest(b, getSizes(shape.n.outer), [&](ArrayRef<Index> outerN) {
      forEachBlock(n, schedule.getBlockN(),
                   [&](Span block) { emitColumnBlock(batch, outerN, block); });
    });
  });
  gemm.erase();
}

namespace {
struct TileGemmsPass : fuse::impl::TileGemmsBase<TileGemmsPass> {
  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    Machine machine = Machine::get(*target);
    GlobalPool globals(getOperation());
    getOperation().walk([&](GemmOp gemm) {
      if (!gemm.hasPureBufferSemantics() || !gemm.getScheduleAttr())
        return;
      if (failed(verifySchedule(gemm, machine)))
        return signalPassFailure();
      GemmTiler(gemm, machine, globals).run();
    });
  }
};
} // namespace
