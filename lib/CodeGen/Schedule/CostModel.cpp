//===- CostModel.cpp - Finds the cheapest schedule ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Schedule/CostModel.h"

#include "CodeGen/Schedule/GemmShape.h"
#include "CodeGen/Support/Globals.h"

using namespace mlir;
using namespace mlir::fuse;

/// More rows would run out of registers for their addresses, and a dynamic M
/// needs a tile for each count.
static constexpr int64_t kMaxTileRows = 8;
static constexpr int64_t kMaxTileVectors = 8;
/// The side of a matrix unit's tile, in vectors of a panel's nominal length.
static constexpr int64_t kMaxMatrixVectors = 4;

static bool usesLaneOperands(const Instruction &instruction,
                             const Machine &machine) {
  return machine.hasLaneOperands && instruction.unit == Unit::Fixed;
}

namespace {
struct Candidate {
  const GemmShape *shape;
  const Instruction *instruction;
  TileForm form;
  int64_t tileM, tileN;
  Packing packM = Packing::InPlace, packN = Packing::InPlace;
};

class CostModel {
public:
  CostModel(const Candidate &candidate, const Machine &machine)
      : choice(candidate), shape(*candidate.shape),
        instruction(*candidate.instruction), machine(machine),
        lanes(machine.vectorBits / 8 / getElementBytes(shape.sumType)),
        columnBytes(getElementBytes(shape.columns.elementType)),
        depth(shape.k.repeats * shape.k.getLikelySize()),
        rowTiles(shape.m.repeats *
                 llvm::divideCeil(shape.m.getLikelySize(), choice.tileM)),
        panels(shape.n.repeats *
               llvm::divideCeil(shape.n.getLikelySize(), choice.tileN)) {
    choice.packM = chooseRowPacking();
    choice.packN = chooseColumnPacking();
  }

  double estimateCycles() const;
  ScheduleAttr getSchedule() const;

private:
  Packing chooseRowPacking() const;
  Packing chooseColumnPacking() const;
  bool isPanelReused() const {
    return rowTiles > 1 && instruction.unit != Unit::Matrix;
  }
  int64_t chooseBlockK() const;
  Split chooseSplit() const;
  double estimateTile(int64_t rows, int64_t columns) const;
  double estimatePacking(const Factor &factor, const LoopGroup &loops,
                         Packing packing) const;

  Candidate choice;
  const GemmShape &shape;
  const Instruction &instruction;
  const Machine &machine;
  int64_t lanes, columnBytes;
  /// The length of a sum, and how often a panel and a tile of rows are used.
  double depth, rowTiles, panels;
};
} // namespace

Packing CostModel::chooseRowPacking() const {
  if (instruction.unit == Unit::Matrix || instruction.rowsPerVector != 1)
    return Packing::Panels;
  if (choice.form == TileForm::Lanes)
    return Packing::InPlace;
  bool isContiguous = shape.k.getStride(shape.rows.strides) == 1;
  if (choice.form == TileForm::Dot)
    return isContiguous ? Packing::InPlace : Packing::Rows;
  // Rows are widened once, not for each panel.
  if (shape.rows.elementType != shape.getOperandType(instruction) ||
      !shape.hasWholeGroups(shape.rows, instruction))
    return isContiguous ? Packing::Rows : Packing::Panels;
  return isContiguous || panels <= 2 ? Packing::InPlace : Packing::Panels;
}

Packing CostModel::chooseColumnPacking() const {
  if (choice.form == TileForm::Dot)
    return shape.k.getStride(shape.columns.strides) == 1 ? Packing::InPlace
                                                         : Packing::Rows;
  if (shape.columns.isConstant || instruction.group != 1 ||
      instruction.unit == Unit::Matrix ||
      shape.n.getStride(shape.columns.strides) != 1)
    return Packing::Panels;
  double bytes = depth * shape.n.getLikelySize() *
                 getElementBytes(shape.columns.elementType);
  bool isCompact = bytes <= machine.l1Bytes ||
                   shape.k.getStride(shape.columns.strides) == choice.tileN;
  bool hasTail = shape.n.getLikelySize() % lanes != 0 && !machine.hasCheapMasks;
  return rowTiles <= 2 || (isCompact && !hasTail) ? Packing::InPlace
                                                  : Packing::Panels;
}

double CostModel::estimateTile(int64_t rows, int64_t columns) const {
  if (rows == 0 || columns == 0)
    return 0;
  bool isDot = choice.form == TileForm::Dot;
  int64_t length =
      isDot ? columns
            : llvm::divideCeil(
                  columns, machine.getPanelLanes(
                               instruction, getElementBytes(shape.sumType)));
  double vectors = length,
         strips = isDot ? 1 : llvm::divideCeil(columns, length * lanes);
  double sums = rows * vectors;
  double steps =
      shape.k.repeats * llvm::divideCeil(shape.k.getLikelySize(),
                                         isDot ? lanes : instruction.group);

  double widenings =
      shape.columns.elementType == shape.getOperandType(instruction) ? 0
                                                                     : vectors;
  if (instruction.unit == Unit::Matrix)
    return steps * llvm::divideCeil(rows, 2 * lanes) *
           llvm::divideCeil(columns, 2 * lanes);
  double multiplying =
      (sums * instruction.cost + widenings / 2) / machine.multipliesPerCycle;
  double rowLoads = !isDot && usesLaneOperands(instruction, machine)
                        ? double(rows) / lanes
                        : rows;
  if (choice.form == TileForm::Lanes)
    rowLoads = sums;
  double loading = (rowLoads + vectors) / machine.loadsPerCycle;
  double streaming = vectors * lanes * instruction.group *
                     getElementBytes(shape.columns.elementType) /
                     machine.l2BytesPerCycle;
  // The three overlap, but never perfectly; and each step has its loop to pay.
  constexpr double kLeak = 0.05, kStepCycles = 0.1, kTileCycles = 20,
                   kDotCycles = 6;
  double step = std::max({multiplying, loading, streaming}) +
                kLeak * (loading + streaming) + kStepCycles;
  return strips *
         (steps * step + kTileCycles + sums * (isDot ? kDotCycles : 1));
}

/// Cycles to move an element, along its layout and across it.
static constexpr double kCopyCycles = 0.2, kTransposeCycles = 0.6;

double CostModel::estimatePacking(const Factor &factor, const LoopGroup &loops,
                                  Packing packing) const {
  if (packing == Packing::InPlace ||
      (factor.isConstant && packing == Packing::Panels))
    return 0;
  bool isCopy =
      (packing == Packing::Rows ? shape.k : loops).getStride(factor.strides) ==
      1;
  return loops.repeats * loops.getLikelySize() * depth *
         (isCopy ? kCopyCycles : kTransposeCycles);
}

double CostModel::estimateCycles() const {
  int64_t m = shape.m.getLikelySize(), n = shape.n.getLikelySize();
  auto estimateRow = [&](int64_t rows) {
    int64_t wholePanels = n / choice.tileN;
    return wholePanels * estimateTile(rows, choice.tileN) +
           estimateTile(rows, n % choice.tileN);
  };
  int64_t wholeRows = m / choice.tileM;
  double cycles =
      wholeRows * estimateRow(choice.tileM) + estimateRow(m % choice.tileM);
  // A dynamic N is often short, and its last panel is half padding.
  constexpr double kShortSize = 128;
  if (ShapedType::isDynamic(shape.n.size))
    cycles *= 1 + choice.tileN / 2.0 / kShortSize;
  for (ArrayRef<int64_t> strides : shape.epilogueStrides)
    if (int64_t stride = shape.n.getStride(strides); stride != 0 && stride != 1)
      // Whole squares are transposed in registers.
      cycles += (shape.isResultTransposed() && m >= lanes &&
                         choice.form != TileForm::Dot
                     ? 0.5
                     : 2) *
                kTransposeCycles * m * n;
  return shape.batchRepeats *
         (cycles * shape.m.repeats * shape.n.repeats +
          estimatePacking(shape.rows, shape.m, choice.packM) +
          estimatePacking(shape.columns, shape.n, choice.packN));
}

/// A multiple of `tile`, close to `limit`, that cuts `size` into equal blocks.
static int64_t chooseBlock(int64_t size, double limit, int64_t tile) {
  constexpr int64_t kMaxBlock = 1 << 20;
  int64_t block = std::clamp<double>(limit, tile, kMaxBlock);
  if (ShapedType::isDynamic(size))
    return block / tile * tile;
  size = std::max<int64_t>(size, 1);
  return llvm::alignTo(llvm::divideCeil(size, llvm::divideCeil(size, block)),
                       tile);
}

static constexpr double kUnlimited = std::numeric_limits<double>::max();

int64_t CostModel::chooseBlockK() const {
  constexpr int64_t kStep = 16;
  double limit = kUnlimited;
  // A panel and the next one share half of L2. The outer loops of M run around
  // the blocks of K, and reuse none of them.
  if ((isPanelReused() && shape.m.outer.empty()) ||
      ShapedType::isDynamic(shape.k.size))
    limit =
        machine.l2Bytes / 4.0 / (shape.k.repeats * choice.tileN * columnBytes);
  // A large matrix that is read in place streams best a few whole rows at a
  // time.
  if (choice.form == TileForm::Outer && choice.packN == Packing::InPlace &&
      panels > 2 &&
      depth * shape.n.getLikelySize() * columnBytes > machine.l2Bytes)
    limit = kStep;
  return chooseBlock(shape.k.size, limit, kStep);
}

/// Threads divide the larger operand, and all read the other.
Split CostModel::chooseSplit() const {
  double columns = shape.n.repeats * shape.n.getLikelySize();
  // A dynamic M is often short beside weights that fill the cache.
  if (ShapedType::isDynamic(shape.m.size) && shape.m.outer.empty() &&
      depth * columns * columnBytes > machine.l2Bytes / 4.0)
    return Split::N;
  return columns >= shape.m.repeats * shape.m.getLikelySize() ? Split::N
                                                              : Split::M;
}

ScheduleAttr CostModel::getSchedule() const {
  double l2 = machine.l2Bytes;
  bool isMatrix = instruction.unit == Unit::Matrix;
  int64_t blockK = chooseBlockK();
  bool splitsK = !isMatrix &&
                 (ShapedType::isDynamic(shape.k.size) || blockK < shape.k.size);
  int64_t rowBytes = getElementBytes(shape.getOperandType(instruction));
  int64_t blockM =
      chooseBlock(shape.m.size, l2 / 2 / (shape.k.repeats * blockK * rowBytes),
                  choice.tileM);

  double limitN =
      splitsK ? l2 / (blockM * getElementBytes(shape.sumType)) : kUnlimited;
  bool packsAtRunTime =
      choice.packN != Packing::InPlace && !shape.columns.isConstant;
  // Each block of N goes through all rows again. Where that is dear, its
  // columns had better come from beyond L2.
  bool areRowsDear = choice.packM != Packing::InPlace ||
                     (shape.m.outer.empty() &&
                      depth * shape.m.getLikelySize() * rowBytes > 4 * l2);
  if (packsAtRunTime || !shape.m.outer.empty())
    limitN = std::min(limitN,
                      (areRowsDear ? 4 * l2 : l2 / 4) / (depth * columnBytes));
  int64_t blockN = chooseBlock(shape.n.size, limitN, choice.tileN);

  // Where all of a block's columns stay in L2 anyway, the results are best
  // written along whole rows.
  if (!splitsK && !isMatrix && choice.form == TileForm::Outer &&
      depth * blockN * columnBytes <= l2 / 3 && blockN > 4 * choice.tileN &&
      !shape.isResultTransposed() && shape.m.outer.empty())
    blockM = choice.tileM * (ShapedType::isDynamic(shape.n.size) ? 4 : 1);

  bool prefetch = choice.packN == Packing::Panels && isPanelReused() &&
                  !shape.hasLanes && blockM > choice.tileM &&
                  depth * (packsAtRunTime ? blockN : shape.n.getLikelySize()) *
                          columnBytes >
                      l2 / 2 &&
                  (splitsK || depth * choice.tileN * columnBytes <= l2 / 3);
  // An outer product's step is only eight instructions beside its loop's own.
  int64_t unroll = isMatrix ? 16 : choice.form == TileForm::Outer ? 4 : 1;
  return ScheduleAttr::get(
      shape.sumType.getContext(), instruction.name, choice.form, shape.swap,
      choice.tileM, choice.tileN, blockM, blockN, blockK, choice.packM,
      choice.packN, unroll, prefetch, LoopOrder::ByColumns, chooseSplit());
}

/// The sums, the operands of the side that is held, and one of the other.
static int64_t countRegisters(int64_t rows, int64_t vectors,
                              const Instruction &instruction,
                              const Machine &machine) {
  // Beside rows that are held by lanes, the columns are loaded well ahead.
  int64_t held = usesLaneOperands(instruction, machine)
                     ? rows / instruction.rowsPerVector + vectors / 2
                 : rows == 1 ? 1
                             : vectors;
  return rows * vectors + held + 1 + instruction.temporaries;
}

static bool hasLanesForm(const Instruction &instruction) {
  return instruction.unit != Unit::Matrix && instruction.group == 1;
}

static void addCandidates(const GemmShape &shape,
                          const Instruction &instruction, Unit unit,
                          const Machine &machine,
                          SmallVectorImpl<Candidate> &candidates) {
  int64_t lanes =
      machine.getPanelLanes(instruction, getElementBytes(shape.sumType));
  int64_t m = shape.m.getLikelySize(), n = shape.n.getLikelySize();
  if (shape.hasLanes && (!hasLanesForm(instruction) ||
                         shape.n.getStride(shape.rows.strides) != 1))
    return;
  if (instruction.unit == Unit::Matrix) {
    auto getSide = [&](int64_t size) {
      return std::min<int64_t>(llvm::alignTo(size, lanes),
                               kMaxMatrixVectors * lanes);
    };
    candidates.push_back(
        {&shape, &instruction, TileForm::Outer, getSide(m), getSide(n)});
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
      if (instruction.unit == unit && (vectors - 1) * lanes < n)
        candidates.push_back(
            {&shape, &instruction,
             shape.hasLanes ? TileForm::Lanes : TileForm::Outer, rows,
             vectors * lanes});
      if (!shape.hasLanes && instruction.unit == Unit::Fixed &&
          instruction.group == 1 && vectors <= n)
        candidates.push_back(
            {&shape, &instruction, TileForm::Dot, rows, vectors});
    }
  }
}

bool mlir::fuse::isTooNarrowForMatrices(const GemmShape &shape) {
  constexpr int64_t kMinSide = 8;
  return std::min(shape.m.getLikelySize(), shape.n.getLikelySize()) <
             kMinSide ||
         shape.k.size == 0;
}

/// The best unit that has an instruction for these operands.
static Unit chooseUnit(const GemmShape &shape, const Machine &machine) {
  Unit best = Unit::Fixed;
  for (const Instruction &instruction : machine.instructions)
    if (shape.suits(instruction) &&
        (instruction.unit != Unit::Matrix || !isTooNarrowForMatrices(shape)))
      best = std::max(best, instruction.unit);
  return best;
}

SmallVector<ScheduleAttr> mlir::fuse::rankSchedules(GemmOp gemm,
                                                    const Machine &machine,
                                                    ArrayRef<SizeHint> hints) {
  SmallVector<GemmShape, 4> shapes;
  for (bool hasLanes : {false, true})
    for (bool swap : {false, true})
      if (GemmShape shape(gemm, swap, hasLanes); shape.hasLanes == hasLanes)
        shapes.push_back(shape);
  for (GemmShape &shape : shapes)
    for (LoopGroup *group : {&shape.m, &shape.n, &shape.k})
      for (SizeHint hint : hints)
        if (group->main == hint.loop)
          group->size = hint.size;
  Unit unit = chooseUnit(shapes[0], machine);
  SmallVector<Candidate> candidates;
  for (const GemmShape &shape : shapes)
    for (const Instruction &instruction : machine.instructions)
      if (shape.suits(instruction) &&
          (instruction.unit == Unit::Matrix) == (unit == Unit::Matrix))
        addCandidates(shape, instruction, unit, machine, candidates);
  SmallVector<std::pair<double, size_t>> ranking;
  for (auto [index, candidate] : llvm::enumerate(candidates))
    ranking.emplace_back(CostModel(candidate, machine).estimateCycles(), index);
  llvm::sort(ranking);
  return llvm::map_to_vector(
      llvm::make_second_range(ranking), [&](size_t index) {
        return CostModel(candidates[index], machine).getSchedule();
      });
}

ScheduleAttr mlir::fuse::chooseSchedule(GemmOp gemm, const Machine &machine) {
  return rankSchedules(gemm, machine, /*hints=*/{}).front();
}

LogicalResult mlir::fuse::verifySchedule(GemmOp gemm, ScheduleAttr schedule,
                                         const Machine &machine) {
  auto refuse = [&] {
    return emitError(gemm.getLoc(), "cannot carry out this schedule: ");
  };
  const Instruction *instruction =
      machine.findInstruction(schedule.getInstruction());
  if (!instruction) {
    InFlightDiagnostic error = refuse();
    error << "the target has no '" << schedule.getInstruction() << "', only ";
    llvm::interleaveComma(
        machine.instructions, error,
        [&](const Instruction &known) { error << known.name; });
    return error;
  }
  GemmShape shape(gemm, schedule);
  if (!shape.suits(*instruction))
    return refuse() << "'" << instruction->name << "' cannot sum products of "
                    << shape.rows.elementType << " and "
                    << shape.columns.elementType << " in " << shape.sumType;

  bool isDot = schedule.getForm() == TileForm::Dot;
  if (isDot && (instruction->unit != Unit::Fixed || instruction->group != 1))
    return refuse() << "'" << instruction->name << "' has no dot form";
  if (schedule.getForm() == TileForm::Lanes) {
    if (!hasLanesForm(*instruction))
      return refuse() << "'" << instruction->name << "' has no lanes form";
    if (!shape.hasLanes || schedule.getPackM() != Packing::InPlace)
      return refuse() << "the lanes form needs a batch loop, and rows that are "
                         "read in place";
  }
  bool isMatrix = instruction->unit == Unit::Matrix;
  if ((isMatrix || instruction->rowsPerVector != 1) &&
      (schedule.getPackM() != Packing::Panels ||
       schedule.getPackN() != Packing::Panels ||
       schedule.getTileM() % instruction->rowsPerVector != 0))
    return refuse() << "'" << instruction->name
                    << "' takes several rows at once, so it needs both "
                       "operands in panels of whole vectors";

  int64_t lanes = isDot ? 1
                        : machine.getPanelLanes(*instruction,
                                                getElementBytes(shape.sumType));
  if (isMatrix && std::max(schedule.getTileM(), schedule.getTileN()) >
                      kMaxMatrixVectors * lanes)
    return refuse() << "tile_m and tile_n can be at most "
                    << kMaxMatrixVectors * lanes;
  if (schedule.getTileN() % lanes != 0)
    return refuse() << "tile_n (" << schedule.getTileN()
                    << ") is not a multiple of a vector's " << lanes
                    << " lanes";
  int64_t registers = countRegisters(
      schedule.getTileM(), schedule.getTileN() / lanes, *instruction, machine);
  if (!isMatrix && registers > machine.vectorRegisters)
    return refuse() << "its tile needs " << registers
                    << " registers, but the target has "
                    << machine.vectorRegisters;
  constexpr int64_t kMaxUnroll = 16;
  if (schedule.getUnroll() > kMaxUnroll)
    return refuse() << "unroll (" << schedule.getUnroll() << ") is above "
                    << kMaxUnroll;

  if (instruction->group == 1)
    return success();
  if (schedule.getBlockK() % instruction->group != 0 ||
      schedule.getPackN() != Packing::Panels ||
      (schedule.getPackM() == Packing::InPlace &&
       !shape.hasWholeGroups(shape.rows, *instruction)))
    return refuse()
           << "'" << instruction->name << "' takes " << instruction->group
           << " steps of the sum at once, so it needs columns "
              "in panels, and whole groups of steps in block_k and in the rows";
  return success();
}
