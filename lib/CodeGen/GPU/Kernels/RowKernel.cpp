//===- RowKernel.cpp - Elementwise kernels and reductions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/RowKernel.h"

#include "CodeGen/Common/PairwiseSums.h"
#include "CodeGen/GPU/Kernels/ChainEmitter.h"
#include "CodeGen/GPU/Kernels/Launch.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

static constexpr int64_t kBlockSize = 256;

/// The columns that a thread takes at once: a chunk of the widest operand.
static int64_t chooseRunLength(const RowStep &step) {
  // A longer run of bytes would only make the code longer.
  int64_t bytes = 2;
  bool isAdjacent = false;
  for (OpOperand &operand : step->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (!type || !step.isWide(operand) ||
        !getLinearResults(step.getMap(operand)) ||
        getStaticLoopStrides(
            type, step.getMap(operand))[step.columnLoops.back()] != 1)
      continue;
    isAdjacent = true;
    bytes = std::max(bytes, getElementBytes(type.getElementType()));
  }
  int64_t count = std::max<int64_t>(kChunkBytes / bytes, 1),
          size = step.getLoopSizes()[step.columnLoops.back()];
  if (step.columnLoops.size() > 1)
    count = ShapedType::isDynamic(size) ? 1 : std::gcd(count, size);
  return step.canReorder && isAdjacent ? count : 1;
}

static double countLikely(const RowStep &step, ArrayRef<unsigned> loops) {
  double count = 1;
  for (unsigned loop : loops)
    count *= static_cast<double>(step.getLoopRange(loop).likely);
  return count;
}

/// The threads for each row: one, a warp or a block.
static int64_t chooseTeamSize(const RowChain &chain) {
  constexpr double kShortRow = 16, kLongRow = 2048, kManyRows = 2048;
  double columns = 1;
  bool isAdjacent = false;
  for (const RowStep &step : chain.getSteps()) {
    if (!step.canReorder)
      return 1;
    columns = std::max(columns, countLikely(step, step.columnLoops));
    isAdjacent |=
        step.reduces() && llvm::any_of(step.getInputs(), [&](OpOperand &input) {
          auto type = dyn_cast<MemRefType>(input.get().getType());
          return type && getLinearResults(step.getMap(input)) &&
                 !isWholeConstant(input.get()) &&
                 getStaticLoopStrides(
                     type, step.getMap(input))[step.columnLoops.back()] == 1;
        });
  }
  const RowStep &first = chain.getSteps().front();
  bool hasManyRows = countLikely(first, first.rowLoops) >= kManyRows;
  if (columns < kShortRow ||
      (!isAdjacent && (hasManyRows || columns < kLongRow)))
    return 1;
  return columns < kLongRow || hasManyRows ? kWarpSize : kBlockSize;
}

namespace {
/// Neighbouring threads take neighbouring runs of one row.
class RowTeam final : public Team {
public:
  RowTeam(ImplicitLocOpBuilder &b, const Thread &thread, int64_t size)
      : b(b), thread(thread), size(size) {
    member = thread.index % size;
    rows.push_back({thread.block * (kBlockSize / size) + thread.index / size});
  }

  SmallVector<Values> forEachPiece(const RowStep &step, const Axis &columns,
                                   ArrayRef<Values> inits,
                                   PieceFn body) override {
    constexpr int64_t kTermsInBlock = 128;
    int64_t count = chooseRunLength(step);
    SmallVector<bool> isSum = llvm::map_to_vector(
        step.combiners, [](const std::optional<Combiner> &combiner) {
          return combiner && combiner->isFloatSum();
        });
    return {PairwiseSums(b, isSum, kTermsInBlock / count)
                .emitLoop(member * count, columns.size, size * count,
                          columns.size.isConstant()
                              ? ceilDiv(columns.size, size * count).getStatic()
                              : ShapedType::kDynamic,
                          inits.front(), [&](Index first, ValueRange carried) {
                            return body({rows.front(), first, count}, carried);
                          })};
  }

  Value combine(Value partial, const Combiner &combiner) override {
    partial = combineLanes(b, partial, combiner, std::min(size, kWarpSize));
    if (size <= kWarpSize)
      return partial;
    int64_t warps = size / kWarpSize;
    auto getSlot = [&](Index warp) {
      return advance(b, thread.shared, warp * kChunkBytes);
    };
    emitIfLess(b, thread.getLane(), 1,
               [&] { storeAdjacent(b, getSlot(thread.getWarp()), partial); });
    gpu::BarrierOp::create(b);
    partial =
        loadAdjacent(b, getSlot(thread.index % warps), partial.getType(), 1)
            .front();
    gpu::BarrierOp::create(b);
    return combineLanes(b, partial, combiner, warps);
  }

private:
  ImplicitLocOpBuilder &b;
  const Thread &thread;
  int64_t size;
};

/// All threads share the only row, with one run each.
class GridTeam final : public Team {
public:
  GridTeam(ImplicitLocOpBuilder &b, const Thread &thread) : b(b) {
    member = thread.block * kBlockSize + thread.index;
    rows.push_back({0});
  }

  SmallVector<Values> forEachPiece(const RowStep &step, const Axis &columns,
                                   ArrayRef<Values> inits,
                                   PieceFn body) override {
    int64_t count = chooseRunLength(step);
    emitIfLess(b, member * count, columns.size,
               [&] { body({rows.front(), member * count, count}, {}); });
    return {Values()};
  }

  Value combine(Value, const Combiner &) override {
    llvm_unreachable("an elementwise op carries nothing");
  }

private:
  ImplicitLocOpBuilder &b;
};
} // namespace

StringRef cuda::emitRowKernel(RowChain &chain, DeviceViews &views) {
  const RowStep &first = chain.getSteps().front();
  Operation *last = chain.getSteps().back().getOp();
  ImplicitLocOpBuilder b(last->getLoc(), last);
  ChainEmitter emitter(b, chain, views);
  if (!chain.reduces() && first.canReorder && first.rowLoops.empty() &&
      !first.columnLoops.empty()) {
    emitLaunch(b,
               ceilDiv(emitter.getColumns(first).size,
                       kBlockSize * chooseRunLength(first)),
               kBlockSize, 0, [&](const Thread &thread) {
                 GridTeam team(b, thread);
                 emitter.emitSteps(team);
               });
    chain.erase();
    return "a thread for each few elements";
  }

  int64_t size = chooseTeamSize(chain);
  Index rows = emitter.getRows(first).size;
  emitLaunch(b, ceilDiv(rows, kBlockSize / size), kBlockSize,
             size > kWarpSize ? size / kWarpSize * kChunkBytes : 0,
             [&](const Thread &thread) {
               RowTeam team(b, thread, size);
               emitIfLess(b, team.rows.front().index, rows,
                          [&] { emitter.emitSteps(team); });
             });
  chain.erase();
  return size == 1           ? "a thread for each row"
         : size == kWarpSize ? "a warp for each row"
                             : "a block for each row";
}
