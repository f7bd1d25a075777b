//===- Ranking.cpp - Finds the cheapest schedule --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/Ranking.h"

#include "CodeGen/CPU/Schedule/CostModel.h"
#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/Common/Globals.h"
#include "llvm/Support/DebugLog.h"
#include <deque>

#define DEBUG_TYPE "fuse-schedule"

using namespace mlir;
using namespace mlir::fuse;

/// More rows would run out of registers for their addresses, and a dynamic M
/// needs a tile for each count.
static constexpr int64_t kMaxTileRows = 8;
static constexpr int64_t kMaxTileVectors = 8;

static void addCandidates(const GemmShape &shape,
                          const Microkernel &instruction, const Unit *unit,
                          const Machine &machine,
                          SmallVectorImpl<Candidate> &candidates) {
  int64_t lanes =
      machine.getPanelLanes(instruction, getElementBytes(shape.sumType));
  int64_t m = shape.m.range.likely,
          n = std::max(shape.n.range.likely, shape.columns.keptWidth);
  auto add = [&](TileForm form, int64_t tileM, int64_t tileN) {
    Candidate candidate{&shape, &instruction, form, tileM, tileN};
    if (!shape.readsKeptPanels(form, tileN, instruction))
      return;
    if (!shape.hasNarrowColumns)
      return candidates.push_back(candidate);
    candidate.packN = Packing::Decoded;
    if (form != TileForm::Dot && shape.productType == shape.sumType &&
        (instruction.unit == unit || instruction.unit->array))
      candidates.push_back(candidate);
    candidate.packN = Packing::Panels;
    if (form != TileForm::Dot && shape.canSumBlocks(instruction))
      candidates.push_back(candidate);
  };
  if (shape.hasLanes && (!instruction.hasLanesForm() || shape.rows.isDecoded ||
                         shape.n.getStride(shape.rows.strides) != 1))
    return;
  const SumArray *array = instruction.unit->array;
  // Only an array has tiles that a row of an image fails to fill.
  if (shape.joined &&
      !(array && (!array->movesSquares ||
                  shape.hasWholeGroups(shape.rows, instruction))))
    return;
  if (array) {
    auto getSide = [&](int64_t size) {
      return std::min<int64_t>(llvm::alignTo(size, lanes),
                               array->maxTileSide * lanes);
    };
    if (shape.columns.keptWidth > 1)
      return add(TileForm::Outer, shape.hasFewRowsFor(*array) ? m : getSide(m),
                 shape.columns.keptWidth);
    if (shape.hasFewRowsFor(*array))
      return add(TileForm::Outer, m, 2 * array->maxTileSide * lanes);
    if (!array->movesSquares)
      return add(TileForm::Outer, getSide(m), getSide(n));
    if (shape.isTooNarrowFor(*array))
      return;
    // Tiles of equal height spare it a change of shape.
    int64_t most = array->maxTileSide * lanes;
    if (shape.joined)
      return add(TileForm::Outer,
                 llvm::divideCeil(m, llvm::divideCeil(m, most)), getSide(n));
    for (int64_t rows = std::min(m, most);
         rows >= std::min(m, shape.m.range.isKnown() ? lanes : most); --rows)
      if (rows == most || m % rows == 0)
        add(TileForm::Outer, rows, getSide(n));
    return;
  }
  int64_t step = instruction.rowsPerVector;
  for (int64_t rows = step; rows <= std::min(kMaxTileRows, m); rows += step) {
    for (int64_t vectors = 1; vectors <= kMaxTileVectors; ++vectors) {
      if (countRegisters(rows, vectors, instruction, machine) >
          machine.vectorRegisters)
        break;
      // Lanes share few loads, so they need only enough sums to hide latency.
      if (shape.hasLanes && vectors > 1 &&
          rows * vectors > machine.multiplyLatency * machine.multipliesPerCycle)
        break;
      if ((instruction.unit == unit || shape.hasNarrowColumns) &&
          (vectors - 1) * lanes < n)
        add(shape.hasLanes ? TileForm::Lanes : TileForm::Outer, rows,
            vectors * lanes);
      if (!shape.hasLanes && !instruction.unit->isScalable &&
          instruction.group == 1 && vectors <= n)
        add(TileForm::Dot, rows, vectors);
    }
  }
}

static bool hasTileForKeptPanels(const GemmShape &shape,
                                 const Microkernel &instruction,
                                 const Machine &machine) {
  int64_t width = std::max(shape.rows.keptWidth, shape.columns.keptWidth);
  return width <= 1 || hasTileOfWidth(width, shape, instruction, machine);
}

/// The products that `unit` adds in a cycle for each lane of a fixed vector's
/// pipe, by its best instruction for `shape`.
static double estimateRate(const Unit *unit, const GemmShape &shape,
                           const Machine &machine) {
  // A core that has scalable vectors is taken to be built for them.
  constexpr double kUnknownGain = 16;
  double best = 0;
  for (const Microkernel &instruction : machine.microkernels)
    if (instruction.unit == unit && shape.suits(instruction) &&
        shape.m.range.likely >= instruction.rowsPerVector &&
        hasTileForKeptPanels(shape, instruction, machine))
      best = std::max(best, instruction.group / instruction.cost);
  return unit->isScalable ? best * machine.scalableGain.value_or(kUnknownGain)
                          : best;
}

/// An array that these `shapes` fill, unless it competes by its cost, or else
/// the fastest vectors. Fixed ones win a tie, since they take their rows by
/// lanes. The model asked for integer products where both factors are bytes.
static const Unit *chooseUnit(ArrayRef<GemmShape> shapes,
                              const GemmShape &shape, const Machine &machine) {
  auto multipliesBytes = [&](const Microkernel &instruction) {
    return shape.withBytesFor(instruction).productType != shape.sumType;
  };
  bool wantsBytes = llvm::any_of(machine.microkernels, multipliesBytes);
  for (const Microkernel &instruction : machine.microkernels)
    if (const SumArray *array = instruction.unit->array;
        array && !array->estimateTile &&
        (wantsBytes ? multipliesBytes(instruction)
                    : shape.suits(instruction)) &&
        hasTileForKeptPanels(shape, instruction, machine) &&
        llvm::any_of(shapes, [&](const GemmShape &own) {
          return !own.hasLanes &&
                 !own.withBytesFor(instruction).isTooNarrowFor(*array);
        }))
      return instruction.unit;
  if (wantsBytes)
    return llvm::find_if(machine.microkernels, multipliesBytes)->unit;
  return *llvm::max_element(
      machine.units, [&](const Unit *lhs, const Unit *rhs) {
        auto getRate = [&](const Unit *unit) {
          return unit->array ? 0 : estimateRate(unit, shape, machine);
        };
        return getRate(lhs) < getRate(rhs);
      });
}

SmallVector<ScheduleAttr> mlir::fuse::rankSchedules(GemmOp gemm,
                                                    const Machine &machine,
                                                    ArrayRef<SizeHint> hints) {
  SmallVector<GemmShape, 4> shapes;
  for (bool hasLanes : {false, true})
    for (bool swap : {false, true})
      if (GemmShape shape(gemm, swap, hasLanes); shape.hasLanes == hasLanes)
        shapes.push_back(shape);
  for (GemmShape shape : llvm::to_vector<4>(shapes))
    if (shape.joinRows(gemm); shape.joined)
      shapes.push_back(shape);
  // Weights stay narrow only as the columns.
  if (llvm::any_of(shapes, [](const GemmShape &shape) {
        return shape.hasNarrowColumns;
      }))
    llvm::erase_if(
        shapes, [](const GemmShape &shape) { return !shape.hasNarrowColumns; });
  for (GemmShape &shape : shapes)
    for (LoopGroup *group : {&shape.m, &shape.n, &shape.k})
      for (SizeHint hint : hints)
        if (group->main == hint.loop) {
          group->size = hint.size;
          group->range = SizeRange::of(Size(hint.size));
        }
  for (GemmShape shape : llvm::to_vector<4>(shapes))
    if (machine.widensInMultipliers && succeeded(shape.widenColumns()))
      shapes.push_back(shape);
  const GemmShape *weighted = llvm::find_if(shapes, [](const GemmShape &shape) {
    return shape.columns.isConstant && shape.rows.isDecoded;
  });
  const Unit *unit = chooseUnit(
      shapes, weighted == shapes.end() ? shapes.front() : *weighted, machine);
  SmallVector<Candidate> candidates;
  std::deque<GemmShape> suited;
  for (const GemmShape &shape : shapes) {
    for (const Microkernel &instruction : machine.microkernels) {
      const GemmShape &own =
          suited.emplace_back(shape.withBytesFor(instruction));
      const SumArray *array = instruction.unit->array;
      if (own.suits(instruction) &&
          hasTileForKeptPanels(own, instruction, machine) &&
          (array == unit->array || (array && array->estimateTile)))
        addCandidates(own, instruction, unit, machine, candidates);
    }
  }

  SmallVector<std::pair<double, size_t>> ranking;
  for (auto [index, candidate] : llvm::enumerate(candidates))
    ranking.emplace_back(CostModel(candidate, machine).estimateCycles(), index);
  assert(!ranking.empty() && "one row by one vector always fits");
  llvm::sort(ranking);
  // Threads may prefer another tile, among those that add in the same order.
  if (int64_t threads = getThreadsAt(gemm, machine.threads).limit;
      threads > 1 && !machine.threads.isAuto) {
    const Candidate &best = candidates[ranking.front().second];
    auto getCost = [&](std::pair<double, size_t> entry) {
      const Candidate &own = candidates[entry.second];
      bool isAlike = &own == &best ||
                     (own.shape == best.shape && own.form == best.form &&
                      own.form != TileForm::Dot && own.packN == best.packN);
      return isAlike ? entry.first /
                           CostModel(own, machine).estimateBalance(threads)
                     : std::numeric_limits<double>::max();
    };
    auto *chosen = llvm::min_element(ranking, [&](auto lhs, auto rhs) {
      return getCost(lhs) < getCost(rhs);
    });
    // The model cannot tell smaller gains.
    constexpr double kMinGain = 1.05;
    if (getCost(*chosen) * kMinGain < getCost(ranking.front()))
      std::rotate(ranking.begin(), chosen, chosen + 1);
  }
  return llvm::map_to_vector(ranking, [&](std::pair<double, size_t> entry) {
    ScheduleAttr schedule =
        CostModel(candidates[entry.second], machine).getSchedule();
    LDBG() << gemm.getLoc() << ": " << entry.first << " cycles by " << schedule;
    return schedule;
  });
}
