//===- Attention.cpp - Two gemms with row steps between them --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/Attention.h"

#include "CodeGen/Common/Widen.h"
#include "CodeGen/GPU/Kernels/BlockProduct.h"
#include "CodeGen/GPU/Kernels/ChainEmitter.h"
#include "CodeGen/GPU/Schedule/Schedules.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// The roles of a gemm's loops if its blocks span only the last of its row
/// loops, or none if both factors depend on that.
static std::optional<GemmLoops> alignWithRows(const RowKernel &kernel) {
  auto gemm = cast<GemmOp>(kernel.getOp());
  if (isWholeConstant(gemm.getLhs()) || isWholeConstant(gemm.getRhs()) ||
      !gemm.getDecoders().empty() ||
      !(gemm.getAccumulatorType().isF32() || gemm.getAccumulatorType().isF64()))
    return std::nullopt;
  for (bool swap : {false, true}) {
    GemmLoops loops(gemm, swap);
    auto isRow = [&](unsigned loop) {
      return llvm::is_contained(kernel.rowLoops, loop);
    };
    if (!llvm::is_contained(loops.m, kernel.rowLoops.back()) ||
        !llvm::all_of(loops.m, isRow) || !llvm::all_of(loops.batch, isRow))
      continue;
    llvm::erase_if(loops.n, isRow);
    loops.batch = kernel.rowLoops;
    loops.m = {loops.batch.pop_back_val()};
    return loops;
  }
  return std::nullopt;
}

std::optional<Attention> Attention::match(GemmOp first) {
  RowGroup group = RowGroup::grow(first, {});
  ArrayRef<RowKernel> kernels = group.getKernels();
  RowChain chain;
  if (kernels.empty() || !chain.tryToAdd(kernels.front()))
    return std::nullopt;
  std::optional<GemmLoops> scores = alignWithRows(kernels.consume_front());
  for (; !kernels.empty() && !kernels.front().isGemm(); kernels.consume_front())
    if (!chain.tryToAdd(kernels.front()))
      return std::nullopt;
  std::optional<GemmLoops> values =
      kernels.empty() ? std::nullopt : alignWithRows(kernels.front());
  if (!scores || !values || !chain.reduces() || scores->n.size() != 1 ||
      values->k.size() != 1)
    return std::nullopt;

  // The second gemm takes its rows from the chain, and nothing else does.
  RowStep reader(kernels.front(), values->k);
  for (OpOperand &operand : reader->getOpOperands())
    if (bool isRows = operand.getOperandNumber() == values->getRows();
        isRows != (chain.findSource(operand).first != nullptr) ||
        (isRows && !reader.isWide(operand)))
      return std::nullopt;
  for (const RowStep &step : chain.getSteps())
    for (OpOperand &init : step.getInits())
      if (chain.isKept(init, reader.getOp()))
        return std::nullopt;
  if (!chain.canFeed(reader))
    return std::nullopt;
  return Attention(std::move(chain), std::move(*scores), std::move(*values));
}

void Attention::chooseSchedules() const {
  GemmOp first = getFirst(), second = getSecond();
  if (first.getScheduleAttr() || second.getScheduleAttr() ||
      first.getAccumulatorType() != second.getAccumulatorType())
    return;
  // A warp has whole rows, so that it can reduce them by itself.
  constexpr int64_t kRows = 64, kWarpRows = 16, kKeys = 64;
  ScheduleAttr schedule = getTiledSchedule(
      first,
      {kRows, kKeys, getMatrixType(first) ? 128 : 64, kWarpRows, kKeys, 2},
      scores.swap);
  first.setScheduleAttr(schedule);
  int64_t width =
      llvm::PowerOf2Ceil(std::clamp(values.countLikely(values.n), 32.0, 128.0));
  Type operand = getMatrixType(second) ? getMatrixType(second)
                                       : second.getAccumulatorType();
  second.setScheduleAttr(getTiledSchedule(
      second,
      {kRows, width, schedule.getBlockN() * getElementBytes(operand), kWarpRows,
       width, 2},
      values.swap));
}

bool Attention::doSchedulesFit() const {
  ScheduleAttr first = getFirst().getScheduleAttr(),
               second = getSecond().getScheduleAttr();
  auto isPlain = [](ScheduleAttr schedule, const GemmLoops &loops) {
    return schedule && schedule.getForm() == TileForm::Outer &&
           schedule.getSplitK() == 1 && schedule.getSwap() == loops.swap;
  };
  return isPlain(first, scores) && isPlain(second, values) &&
         first.getTileN() == first.getBlockN() &&
         first.getBlockM() == second.getBlockM() &&
         first.getBlockN() == second.getBlockK() &&
         countThreads(first) == countThreads(second);
}

namespace {
/// The lanes that hold the same rows of the first gemm's sums.
class TileTeam final : public Team {
public:
  TileTeam(ImplicitLocOpBuilder &b, const Thread &thread,
           const BlockProduct &product, Index batch, Index firstRow)
      : warp(b, product.gemm, thread), b(b), thread(thread), product(product),
        place{product.batch.moveTo(
                  Point(KernelView(product.gemm).getNumLoops()), batch),
              firstRow, 0} {
    member = thread.index % warp.lanesPerRow;
    for (int64_t offset : warp.rowOffsets)
      rows.push_back(
          {batch * product.m.size +
           min(firstRow + warp.firstRow + offset, product.m.size - 1)});
  }

  /// Computes the scores of a block of keys, and visits this thread's pieces.
  void visitBlock(
      Index firstKey,
      function_ref<void(size_t row, int64_t column, const Piece &)> visit) {
    Values sums =
        product.emitMainLoop(thread, warp, {place.point, place.row, firstKey},
                             0, product.countTrips());
    for (auto [index, row] : llvm::enumerate(rows))
      for (auto [run, offset] : llvm::enumerate(warp.runOffsets))
        visit(index, offset,
              {row, firstKey + warp.firstColumn + offset, warp.runLength,
               warp.getRun(sums, index, run)});
  }

  SmallVector<Values> forEachPiece(const RowStep &, const Axis &columns,
                                   ArrayRef<Values> inits,
                                   PieceFn body) override {
    size_t count = inits.front().size();
    Values carried;
    for (const Values &own : inits)
      carried.append(own);
    carried = emitLoop(
        b, 0, columns.size, product.schedule.getBlockN(), carried,
        [&](Index firstKey, Values values) {
          visitBlock(firstKey, [&](size_t row, int64_t, const Piece &piece) {
            llvm::copy(body(piece, ArrayRef(values).slice(row * count, count)),
                       values.begin() + row * count);
          });
          return values;
        });
    return llvm::map_to_vector(llvm::seq(rows.size()), [&](size_t row) {
      return Values(ArrayRef(carried).slice(row * count, count));
    });
  }

  Value combine(Value partial, const Combiner &combiner) override {
    return combineLanes(b, partial, combiner, warp.lanesPerRow);
  }

  WarpTile warp;

private:
  ImplicitLocOpBuilder &b;
  const Thread &thread;
  const BlockProduct &product;
  BlockProduct::Place place;
};
} // namespace

void Attention::emit(DeviceViews &views) {
  GemmOp last = getSecond();
  ImplicitLocOpBuilder b(last.getLoc(), last);
  ChainEmitter emitter(b, chain, views, last);
  BlockProduct first(b, views, scores), second(b, views, values);
  ScheduleAttr schedule = second.schedule;
  OpOperand &factor = last->getOpOperand(values.getRows());
  SharedLayout weights =
      getSharedLayout(last, schedule.getBlockM(), /*comesByLines=*/false);

  // The first gemm's stages come first, then a block of each factor of the
  // second.
  int64_t weightsAt = countStageBytes(first.gemm, first.schedule),
          valuesAt = weightsAt + weights.countBytes();
  Index down = ceilDiv(second.m.size, schedule.getBlockM()),
        across = ceilDiv(second.n.size, schedule.getBlockN());
  emitLaunch(
      b, down * across * second.batch.size, countThreads(schedule),
      std::max(valuesAt + second.columns.layout.countBytes(),
               countSumBytes(last, schedule)),
      [&](const Thread &thread) {
        Index batch = thread.block / across / down;
        BlockProduct::Place place{
            second.batch.moveTo(Point(last.getNumLoops()), batch),
            thread.block / across % down * schedule.getBlockM(),
            thread.block % across * schedule.getBlockN()};
        TileTeam team(b, thread, first, batch, place.row);
        emitter.emitSteps(team);

        WarpTile warp(b, last, thread);
        Value weightsSlot = advance(b, thread.shared, weightsAt),
              valuesSlot = advance(b, thread.shared, valuesAt),
              zero = arith::ConstantOp::create(
                  b, b.getZeroAttr(getElementTypeOrSelf(factor.get())));
        Values sums = emitLoop(
            b, 0, second.k.size, schedule.getBlockK(), warp.createZeros(),
            [&](Index firstKey, Values partials) {
              // The first gemm's main loop waits for this copy too.
              second.columns.stage(thread, valuesSlot, place.point,
                                   place.column, firstKey);
              team.visitBlock(firstKey, [&](size_t row, int64_t column,
                                            const Piece &piece) {
                Values elements = llvm::map_to_vector(
                    emitter.compute(factor, piece, zero), [&](Value element) {
                      return widen(b, element, weights.element,
                                   last.isUnsigned(values.getRows()));
                    });
                storeAdjacent(
                    b,
                    weights.getPointer(b, weightsSlot, team.warp.firstRow,
                                       team.warp.firstColumn,
                                       team.warp.rowOffsets[row], column),
                    elements);
              });
              gpu::BarrierOp::create(b);
              partials =
                  warp.multiply({weights, weightsSlot},
                                {second.columns.layout, valuesSlot}, partials);
              gpu::BarrierOp::create(b);
              return partials;
            });
        second.emitEpilogue(thread, warp, place, sums);
      });
  last.erase();
  chain.erase();
}
