//===- Neighbours.cpp - The schedules next to a schedule ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/Neighbours.h"

#include "CodeGen/Common/Globals.h"

using namespace mlir;
using namespace mlir::fuse;

/// Stands for all of a dynamic size.
static constexpr int64_t kWholeBlock = 1 << 12;
static constexpr int64_t kBlockStepK = 16;

namespace {
/// The parameters of a schedule, free to change.
struct Draft {
  explicit Draft(ScheduleAttr base)
      : base(base), tileM(base.getTileM()), tileN(base.getTileN()),
        blockM(base.getBlockM()), blockN(base.getBlockN()),
        blockK(base.getBlockK()), unroll(base.getUnroll()),
        stages(base.getStages()), packM(base.getPackM()),
        packN(base.getPackN()), prefetch(base.getPrefetch()),
        order(base.getOrder()), split(base.getSplit()) {}

  ScheduleAttr finish(const GemmShape &shape) const;

  ScheduleAttr base;
  int64_t tileM, tileN, blockM, blockN, blockK, unroll, stages;
  Packing packM, packN;
  bool prefetch;
  LoopOrder order;
  Split split;
};
} // namespace

/// A multiple of `tile`, of which no block that covers `size` is larger.
static int64_t fitBlock(int64_t block, int64_t size, int64_t tile) {
  constexpr int64_t kMaxBlock = 1 << 20;
  if (ShapedType::isStatic(size))
    block = std::min(block, size);
  return llvm::alignTo(std::clamp<int64_t>(block, 1, kMaxBlock), tile);
}

ScheduleAttr Draft::finish(const GemmShape &shape) const {
  return ScheduleAttr::get(
      base.getContext(), base.getInstruction(), base.getForm(), base.getSwap(),
      tileM, tileN, fitBlock(blockM, shape.m.size, tileM),
      fitBlock(blockN, shape.n.size, tileN),
      fitBlock(blockK, shape.k.size, kBlockStepK), packM, packN, unroll,
      prefetch && order == LoopOrder::ByColumns &&
          (packN == Packing::Panels || stages != 1),
      order, split, stages, base.getSplitK());
}

SmallVector<ScheduleAttr> fuse::listNeighbours(GemmOp gemm,
                                               ScheduleAttr schedule,
                                               const Machine &machine,
                                               bool hasThreads) {
  GemmShape shape(gemm, schedule);
  const Draft base(schedule);
  SmallVector<ScheduleAttr> neighbours;
  auto add = [&](const Draft &draft) {
    ScheduleAttr neighbour = draft.finish(shape);
    if (neighbour != base.finish(shape) &&
        !llvm::is_contained(neighbours, neighbour))
      neighbours.push_back(neighbour);
  };
  auto vary = [&](auto parameter, auto... values) {
    for (auto value : {values...}) {
      Draft draft = base;
      draft.*parameter = value;
      add(draft);
    }
  };
  auto varyBlock = [&](int64_t Draft::*parameter, int64_t size) {
    int64_t block = base.*parameter;
    vary(parameter, block / 2, block * 2, block / 4,
         ShapedType::isStatic(size) ? size : kWholeBlock);
  };

  if (hasThreads)
    vary(&Draft::split, Split::M, Split::N, Split::None);
  vary(&Draft::packN,
       shape.hasNarrowColumns ? Packing::Decoded : Packing::InPlace,
       Packing::Panels);
  vary(&Draft::packM, Packing::InPlace, Packing::Panels, Packing::Rows);
  vary(&Draft::prefetch, !base.prefetch);
  vary(&Draft::order, LoopOrder::ByColumns, LoopOrder::ByRows);
  varyBlock(&Draft::blockK, shape.k.size);
  varyBlock(&Draft::blockM, shape.m.size);
  varyBlock(&Draft::blockN, shape.n.size);
  vary(&Draft::unroll, base.unroll * 2, std::max<int64_t>(base.unroll / 2, 1));

  const Microkernel &instruction =
      *machine.findMicrokernel(schedule.getInstruction());
  int64_t lanes =
      schedule.getForm() == TileForm::Dot
          ? 1
          : machine.getPanelLanes(instruction, getElementBytes(shape.sumType));
  if (shape.m.range.likely <= base.tileM &&
      shape.canStream(schedule.getForm(), base.packN, instruction))
    vary(&Draft::stages, 1, 2, 4);
  // A tile that fills the registers can grow only at its other side's expense.
  const std::pair<int64_t, int64_t> steps[] = {{1, 0},  {-1, 0}, {0, 1},
                                               {0, -1}, {2, -1}, {-2, 1}};
  for (auto [rows, vectors] : steps) {
    Draft draft = base;
    draft.tileM += rows * instruction.rowsPerVector;
    draft.tileN += vectors * lanes;
    if (draft.tileM > 0 && draft.tileM <= shape.m.range.likely &&
        draft.tileN > 0 && draft.tileN - lanes < shape.n.range.likely)
      add(draft);
  }
  if (schedule.getForm() == TileForm::Dot)
    vary(&Draft::packN, Packing::Rows);
  return neighbours;
}
