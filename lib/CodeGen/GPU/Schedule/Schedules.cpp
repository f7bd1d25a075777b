//===- Schedules.cpp - Which schedules a GPU has --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Schedule/Schedules.h"

#include "CodeGen/Common/Globals.h"
#include "CodeGen/GPU/Kernels/Launch.h"
#include "llvm/Support/DebugLog.h"
#include <map>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

#define DEBUG_TYPE "fuse-schedule"

/// The kernel that adds the parts up reads each as an operand.
static constexpr int64_t kMaxSplit = 16;

namespace {
/// The parameters that mean something on a GPU, free to change.
struct Draft {
  ScheduleAttr finish(MLIRContext *context) const {
    return ScheduleAttr::get(
        context, instruction, form, swap, tileM, tileN, blockM, blockN, blockK,
        Packing::InPlace, Packing::Panels,
        /*unroll=*/1, /*prefetch=*/false, order, split, stages, splitK);
  }

  StringRef instruction;
  TileForm form;
  bool swap = false;
  int64_t tileM = 1, tileN = 1, blockM = 1, blockN = 1, blockK = 1, stages = 1,
          splitK = 1;
  LoopOrder order = LoopOrder::ByColumns;
  Split split = Split::N;
};
} // namespace

ScheduleAttr cuda::getDotSchedule(MLIRContext *context) {
  return Draft{kScalarInstruction, TileForm::Dot}.finish(context);
}

ScheduleAttr cuda::getTiledSchedule(GemmOp gemm, const Tiling &tiling,
                                    bool swap, int64_t splitK) {
  Type matrix = getMatrixType(gemm), sum = gemm.getAccumulatorType();
  // Wide sums take twice the registers.
  int64_t shrink = getElementBytes(sum) > 4 ? 2 : 1;
  return Draft{matrix ? kMatrixInstruction : kScalarInstruction,
               TileForm::Outer,
               swap,
               tiling.tileM / shrink,
               tiling.tileN / shrink,
               tiling.blockM / shrink,
               tiling.blockN / shrink,
               tiling.blockBytes / getElementBytes(matrix ? matrix : sum),
               tiling.stages,
               splitK}
      .finish(gemm.getContext());
}

static bool hasTiles(GemmOp gemm) {
  return llvm::is_contained({4, 8}, getElementBytes(gemm.getAccumulatorType()));
}

namespace {
/// Estimates the cycles of a gemm, from figures of an A100's multiprocessor.
struct CostModel {
  double estimateTiles(ScheduleAttr schedule) const;
  double estimateDots() const;

  static constexpr double kBytesPerCycle = 32, kLatency = 600, kLaunch = 4000;

  GemmOp gemm;
  const GemmLoops &loops;
  double batch, m, n, k, multiprocessors;
};
} // namespace

double CostModel::estimateTiles(ScheduleAttr schedule) const {
  double rows = schedule.getBlockM(), columns = schedule.getBlockN(),
         parts = schedule.getSplitK(),
         bytes = getElementBytes(getOperandType(gemm, schedule)),
         products = schedule.getInstruction() == kMatrixInstruction
                        ? 2048 / bytes
                        : 256 / bytes;
  double multiplying = rows * columns / products,
         loading = (rows + columns) * bytes / kBytesPerCycle;
  // The two overlap, but never perfectly.
  double step = std::max(multiplying, loading) +
                std::min(multiplying, loading) / 4,
         trips = std::ceil(k / parts / schedule.getBlockK()),
         waves = std::ceil(batch * parts * std::ceil(m / rows) *
                           std::ceil(n / columns) / multiprocessors);
  // Other blocks on the multiprocessor hide what its own stages cannot.
  double busy =
             waves * (trips * step * schedule.getBlockK() + rows * columns / 8),
         waiting = trips * kLatency / (schedule.getStages() - 1);
  return std::max(busy, waiting) +
         (parts == 1 ? 0
                     : kLaunch + parts * batch * m * n * 8 / kBytesPerCycle /
                                     multiprocessors);
}

double CostModel::estimateDots() const {
  // A warp's loads are whole sectors only if its lanes lie along the sum in
  // both factors, or else along the batch.
  auto isAlong = [&](ArrayRef<unsigned> own) {
    return llvm::all_of(llvm::seq(2U), [&](unsigned factor) {
      return isWholeConstant(gemm->getOperand(factor)) ||
             loops.isAdjacent(factor, own);
    });
  };
  bool takesWarps = isAlong(loops.k);
  double bytes = getElementBytes(getElementTypeOrSelf(
      gemm->getOperand(m < n ? loops.getColumns() : loops.getRows())));
  double sums = batch * m * n,
         waste = takesWarps || isAlong(loops.batch) ? 1 : 4,
         busy = sums *
                (k * bytes * waste / kBytesPerCycle + (takesWarps ? 2 : 0.2)) /
                multiprocessors;
  constexpr double kLoadsInFlight = 4;
  return std::max(busy, k * bytes /
                            (takesWarps ? kWarpSize * kChunkBytes : bytes) *
                            kLatency / kLoadsInFlight);
}

SmallVector<ScheduleAttr> cuda::rankSchedules(GemmOp gemm, const Device &device,
                                              ArrayRef<SizeHint> hints) {
  GemmLoops loops(gemm, /*swap=*/false);
  auto count = [&](ArrayRef<unsigned> own) {
    double trips = loops.countLikely(own);
    for (SizeHint hint : hints)
      if (!own.empty() && hint.loop == own.back())
        trips *= static_cast<double>(hint.size) / loops.countLikely(hint.loop);
    return trips;
  };
  CostModel model{gemm,
                  loops,
                  count(loops.batch),
                  count(loops.m),
                  count(loops.n),
                  count(loops.k),
                  static_cast<double>(device.multiprocessors)};

  // A small product takes the time of its launch either way, so only a thin one
  // does without tiles.
  bool isThin = std::min(model.m, model.n) <= kFewRows;
  SmallVector<std::pair<double, ScheduleAttr>> ranking;
  if (isThin || !hasTiles(gemm))
    ranking.emplace_back(model.estimateDots(),
                         getDotSchedule(gemm.getContext()));
  if (hasTiles(gemm)) {
    constexpr int64_t kMinPart = 256;
    for (const Tiling &tiling :
         getMatrixType(gemm) ? device.matrixTilings : device.scalarTilings) {
      for (int64_t parts = 1;
           parts == 1 || (parts <= kMaxSplit && model.k >= parts * kMinPart);
           parts *= 2) {
        ScheduleAttr schedule =
            getTiledSchedule(gemm, tiling, /*swap=*/false, parts);
        ranking.emplace_back(model.estimateTiles(schedule), schedule);
      }
    }
  }
  // Of equals, the table's first wins.
  std::multimap<double, ScheduleAttr> sorted(ranking.begin(), ranking.end());
  return llvm::map_to_vector(sorted,
                             [&](std::pair<double, ScheduleAttr> entry) {
                               LDBG() << gemm.getLoc() << ": " << entry.first
                                      << " cycles by " << entry.second;
                               return entry.second;
                             });
}

SmallVector<ScheduleAttr> cuda::listNeighbours(ScheduleAttr schedule) {
  if (schedule.getForm() == TileForm::Dot)
    return {};
  const Draft base{
      schedule.getInstruction(), schedule.getForm(),   schedule.getSwap(),
      schedule.getTileM(),       schedule.getTileN(),  schedule.getBlockM(),
      schedule.getBlockN(),      schedule.getBlockK(), schedule.getStages(),
      schedule.getSplitK(),      schedule.getOrder(),  schedule.getSplit()};
  SmallVector<ScheduleAttr> neighbours;
  auto vary = [&](auto parameter, auto... values) {
    for (auto value : {values...}) {
      Draft draft = base;
      draft.*parameter = value;
      if (value != base.*parameter && draft.tileM <= draft.blockM &&
          draft.tileN <= draft.blockN)
        neighbours.push_back(draft.finish(schedule.getContext()));
    }
  };
  vary(&Draft::stages, base.stages + 1, base.stages - 1);
  for (int64_t Draft::*size : {&Draft::splitK, &Draft::blockK, &Draft::tileM,
                               &Draft::tileN, &Draft::blockM, &Draft::blockN})
    vary(size, base.*size * 2, std::max<int64_t>(base.*size / 2, 1));
  vary(&Draft::order, LoopOrder::ByColumns, LoopOrder::ByRows);
  vary(&Draft::split, Split::M, Split::N);
  return neighbours;
}

LogicalResult cuda::verifySchedule(GemmOp gemm, ScheduleAttr schedule,
                                   const Device &device) {
  auto refuse = [&] {
    return emitError(gemm.getLoc(), "cannot carry out this schedule: ");
  };
  bool isMatrix = schedule.getInstruction() == kMatrixInstruction;
  if (!isMatrix && schedule.getInstruction() != kScalarInstruction)
    return refuse() << "a GPU has no '" << schedule.getInstruction()
                    << "', only mma and fma";
  if (schedule.getForm() != TileForm::Outer)
    return !isMatrix && schedule.getForm() == TileForm::Dot &&
                   schedule.getSplitK() == 1
               ? success()
               : refuse() << "the only other form than 'outer' is 'dot', with "
                             "'fma' and no split_k";
  if (isMatrix ? !getMatrixType(gemm) : !hasTiles(gemm))
    return refuse() << "'" << schedule.getInstruction()
                    << "' has no tiles for products of "
                    << gemm.getDecodedType(0) << " and "
                    << gemm.getDecodedType(1) << " in "
                    << gemm.getAccumulatorType();

  int64_t perChunk =
      kChunkBytes / getElementBytes(getOperandType(gemm, schedule));
  constexpr int64_t kMaxSide = 256;
  const std::tuple<StringRef, int64_t, int64_t> sizes[] = {
      {"tile_m", schedule.getTileM(), isMatrix ? 16 : 4 * perChunk},
      {"tile_n", schedule.getTileN(), isMatrix ? 16 : 8 * perChunk},
      {"block_m", schedule.getBlockM(), 1},
      {"block_n", schedule.getBlockN(), 1},
      {"block_k", schedule.getBlockK(), 2 * perChunk}};
  for (auto [name, size, least] : sizes)
    if (!llvm::isPowerOf2_64(size) || size < least || size > kMaxSide)
      return refuse() << name << " (" << size
                      << ") must be a power of two from " << least << " to "
                      << kMaxSide;
  if (schedule.getStages() < 2 || schedule.getSplitK() > kMaxSplit)
    return refuse() << "stages must be at least 2, and split_k at most "
                    << kMaxSplit;

  // The factors and the addresses need about as many again.
  constexpr int64_t kMaxSumRegisters = 128, kMaxThreads = 512,
                    kBlockRegisters = 32768;
  int64_t registers = schedule.getTileM() * schedule.getTileN() *
                      getElementBytes(gemm.getAccumulatorType()) / 4 /
                      kWarpSize,
          threads = countThreads(schedule);
  if (registers > kMaxSumRegisters || threads > kMaxThreads ||
      registers * threads > kBlockRegisters)
    return refuse() << "a block cannot have " << threads << " threads with "
                    << registers << " registers of sums";
  int64_t bytes =
      std::max(countStageBytes(gemm, schedule), countSumBytes(gemm, schedule));
  if (bytes > device.sharedBytes)
    return refuse() << "it needs " << bytes << " bytes of shared memory, but "
                    << device.name << " has " << device.sharedBytes;
  return success();
}
