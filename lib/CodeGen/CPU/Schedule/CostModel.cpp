//===- CostModel.cpp - Finds the cheapest schedule ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/CostModel.h"

#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/Common/Globals.h"
#include "llvm/Support/DebugLog.h"
#include <cmath>
#include <deque>

#define DEBUG_TYPE "fuse-schedule"

using namespace mlir;
using namespace mlir::fuse;

/// More rows would run out of registers for their addresses, and a dynamic M
/// needs a tile for each count.
static constexpr int64_t kMaxTileRows = 8;
static constexpr int64_t kMaxTileVectors = 8;

namespace {
struct Candidate {
  const GemmShape *shape;
  const Microkernel *instruction;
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
        columnBytes(countColumnBytes()),
        depth(shape.k.repeats * shape.k.range.likely),
        rowTiles(shape.m.repeats *
                 llvm::divideCeil(shape.m.range.likely, choice.tileM)),
        panels(shape.n.repeats *
               llvm::divideCeil(shape.n.range.likely, choice.tileN)) {
    choice.packM = chooseRowPacking();
    choice.packN = chooseColumnPacking();
    parts = chooseSplitK();
  }

  double estimateCycles() const;
  /// The share of the time for which `threads` threads are busy.
  double estimateBalance(int64_t threads) const;
  ScheduleAttr getSchedule() const;

private:
  bool sumsBlocks() const {
    return shape.hasNarrowColumns && choice.packN == Packing::Panels;
  }
  /// Of an element as a tile reads it.
  double countColumnBytes() const;
  double estimateBlocks(double sums, double vectors) const;
  double countWidenings(int64_t rows, double vectors) const;
  Packing chooseRowPacking() const;
  Packing chooseColumnPacking() const;
  bool isPanelReused() const {
    return rowTiles > 1 && !instruction.finishesSums();
  }
  bool doesPanelStayCached() const;
  /// The steps of K's main loop in a part of the sum.
  int64_t getPartSize() const {
    return parts == 1
               ? shape.k.size
               : llvm::alignTo(llvm::divideCeil(shape.k.range.likely, parts),
                               GemmShape::kPartGranule);
  }
  double countLoads(const Factor &factor, const LoopGroup &lines,
                    Packing packing) const;
  int64_t chooseBlockK() const;
  Split chooseSplit() const;
  int64_t chooseStages() const;
  int64_t chooseSplitK() const;
  double estimateTile(int64_t rows, int64_t columns) const;
  double estimatePacking(const Factor &factor, const LoopGroup &loops,
                         Packing packing) const;

  Candidate choice;
  const GemmShape &shape;
  const Microkernel &instruction;
  const Machine &machine;
  int64_t lanes;
  double columnBytes;
  /// The length of a sum, and how often a panel and a tile of rows are used.
  double depth, rowTiles, panels;
  /// Of the sum.
  int64_t parts = 1;
};
} // namespace

double CostModel::countColumnBytes() const {
  if (sumsBlocks())
    return 1.0 / shape.countPlanes();
  return getElementBytes(shape.columns.isDecoded
                             ? shape.getOperandType(instruction)
                             : shape.columns.elementType);
}

Packing CostModel::chooseRowPacking() const {
  if (shape.joined)
    return Packing::Joined;
  if (instruction.needsPanels())
    return Packing::Panels;
  if (choice.form == TileForm::Lanes)
    return Packing::InPlace;
  bool isContiguous = shape.k.getStride(shape.rows.strides) == 1;
  if (choice.form == TileForm::Dot)
    return isContiguous && !shape.rows.isDecoded ? Packing::InPlace
                                                 : Packing::Rows;
  if (instruction.unit->array)
    return shape.rows.isDecoded ||
                   !shape.hasWholeGroups(shape.rows, instruction)
               ? Packing::Rows
               : Packing::InPlace;
  // Rows are widened once, not for each panel.
  if (shape.rows.isDecoded ||
      shape.rows.elementType != shape.getOperandType(instruction) ||
      !shape.hasWholeGroups(shape.rows, instruction))
    return isContiguous ? Packing::Rows : Packing::Panels;
  return isContiguous || panels <= 2 ? Packing::InPlace : Packing::Panels;
}

/// Whether a panel that is read in place stays in L2 from one tile of rows to
/// the next. A stride with a large power of two in it reaches few of the sets,
/// and a narrow panel wastes the lines that it straddles.
bool CostModel::doesPanelStayCached() const {
  int64_t stride = shape.k.getStride(shape.columns.strides),
          bytes = getElementBytes(shape.columns.elementType),
          width = choice.tileN * bytes;
  constexpr double kFewTiles = 8;
  bool canWasteLines = rowTiles <= kFewTiles &&
                       depth * shape.n.range.likely * bytes <= machine.l2Bytes;
  if (stride <= 0 || width < (canWasteLines ? 1 : 2) * machine.lineBytes)
    return false;
  int64_t spacing = (stride & -stride) * bytes;
  return spacing <= width || depth * spacing <= machine.l2Bytes / 2.0;
}

Packing CostModel::chooseColumnPacking() const {
  if (shape.hasNarrowColumns)
    return choice.packN;
  if (shape.columns.isDecoded)
    return choice.form == TileForm::Dot ? Packing::Rows : Packing::Panels;
  if (choice.form == TileForm::Dot)
    return shape.k.getStride(shape.columns.strides) == 1 ? Packing::InPlace
                                                         : Packing::Rows;
  if (shape.columns.isConstant || instruction.group != 1 ||
      instruction.unit->array || shape.n.getStride(shape.columns.strides) != 1)
    return Packing::Panels;
  // Most calls have few rows, and would copy all of the past for them.
  if (shape.columns.keptWidth != 0)
    return Packing::InPlace;
  double bytes =
      depth * shape.n.range.likely * getElementBytes(shape.columns.elementType);
  bool isCompact = bytes <= machine.l1Bytes ||
                   shape.k.getStride(shape.columns.strides) == choice.tileN;
  // A dear mask matters unless it is in one panel of many.
  constexpr double kManyPanels = 8;
  bool hasTail = shape.n.range.likely % lanes != 0 && !machine.hasCheapMasks &&
                 panels < kManyPanels;
  // It takes many tiles of rows to repay the copy of a panel that stays cached.
  constexpr double kTilesToRepay = 32;
  bool isCopyWasted =
      isCompact || (rowTiles <= kTilesToRepay && doesPanelStayCached());
  return rowTiles <= 2 || (isCopyWasted && !hasTail) ? Packing::InPlace
                                                     : Packing::Panels;
}

/// The instructions in each step that bring operands into the form in which
/// they are multiplied.
double CostModel::countWidenings(int64_t rows, double vectors) const {
  Type operand = shape.getOperandType(instruction);
  double each = shape.columns.elementType != operand &&
                (!shape.columns.isDecoded || sumsBlocks());
  if (sumsBlocks()) {
    // These take the multipliers' ports: shifts and masks, and for floats a
    // conversion and the zero point.
    double unpacking = shape.countPlanes() > 1 ? 1.5 : 0;
    each = 2 * (unpacking + (isa<FloatType>(operand) ? 2.5 : each));
  }
  // Constant rows stay narrow in their panels, and widen one by one.
  bool widensRows = shape.rows.isConstant && choice.packM == Packing::Panels &&
                    shape.rows.elementType != operand;
  return each * vectors + (widensRows ? 2 * rows : 0);
}

/// The cycles to scale a tile's sums of all blocks, and add them up.
double CostModel::estimateBlocks(double sums, double vectors) const {
  if (!sumsBlocks())
    return 0;
  constexpr double kBlockCycles = 4;
  double each = shape.productType == shape.sumType ? 1 : 3;
  // Totals that do not fit the registers pass through the stack.
  if (2 * sums + vectors + 3 > machine.vectorRegisters)
    each += 0.5;
  return shape.k.repeats *
         (sums * each / machine.multipliesPerCycle + kBlockCycles);
}

/// For a vector along the sum. One that straddles two cache lines takes two.
double CostModel::countLoads(const Factor &factor, const LoopGroup &lines,
                             Packing packing) const {
  int64_t stride = packing == Packing::InPlace ? lines.getStride(factor.strides)
                                               : shape.k.size;
  bool isAligned =
      lines.size == 1 || (ShapedType::isStatic(stride) && stride % lanes == 0);
  return isAligned ? 1 : 1 + machine.vectorBits / 8.0 / machine.lineBytes;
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
      shape.k.repeats *
      llvm::divideCeil(shape.k.range.likely, isDot ? lanes : instruction.group);

  double widenings = countWidenings(rows, vectors);
  const SumArray *array = instruction.unit->array;
  if (array && array->estimateTile)
    return std::max(array->estimateTile(
                        rows, columns,
                        shape.k.repeats / shape.k.continuations *
                            llvm::divideCeil(
                                shape.k.range.likely * shape.k.continuations,
                                instruction.group * array->unroll)),
                    isPanelReused() ? 0
                                    : depth * columns * columnBytes /
                                          machine.l2BytesPerCycle) +
           sums;
  // A group of vectors takes a quarter of a square's time, and has twice its
  // columns.
  if (array && shape.hasFewRowsFor(*array))
    return steps * rows * llvm::divideCeil(columns, array->side * lanes) / 8;
  if (array)
    return steps * llvm::divideCeil(rows, array->side * lanes) *
           llvm::divideCeil(columns, array->side * lanes);
  double multiplying =
      (sums * instruction.cost + widenings / 2) / machine.multipliesPerCycle;
  // Bytes wait in registers of their own until their last plane is taken.
  constexpr double kSpillPenalty = 1.15;
  if (sumsBlocks() && shape.countPlanes() > 1 && rows > 1 &&
      countRegisters(rows, length, instruction, machine) + length + 2 >
          machine.vectorRegisters)
    multiplying *= kSpillPenalty;
  double rowLoads = !isDot && usesLaneOperands(instruction, machine)
                        ? double(rows) / lanes
                        : rows;
  if (choice.form == TileForm::Lanes)
    rowLoads = sums;
  double columnLoads = vectors;
  if (isDot) {
    rowLoads *= countLoads(shape.rows, shape.m, choice.packM);
    columnLoads *= countLoads(shape.columns, shape.n, choice.packN);
  }
  double loading = (rowLoads + columnLoads) / machine.loadsPerCycle;
  // A dot tile's rows stream by, and so do its columns unless they stay in L1.
  double streamedBytes = vectors * columnBytes;
  if (isDot && isPanelReused()) {
    // Long runs come a third faster than the pieces of a panel.
    constexpr double kRunGain = 1.33;
    bool staysInL1 =
        depth / parts * (rows + vectors) * columnBytes <= machine.l1Bytes;
    streamedBytes = (rows * getElementBytes(shape.sumType) +
                     (staysInL1 ? 0 : streamedBytes)) /
                    kRunGain;
  } else if (!isDot && choice.packN == Packing::InPlace &&
             depth * shape.n.range.likely * columnBytes > machine.l1Bytes) {
    // It fetches whole lines, of which it may use only a part.
    streamedBytes =
        (std::max<double>(vectors * columnBytes * lanes, machine.lineBytes) +
         machine.lineBytes) /
        lanes;
  }
  double streaming =
      streamedBytes * lanes * instruction.group / machine.l2BytesPerCycle;
  // The three overlap, but never perfectly; and each step has its loop to pay.
  constexpr double kLeak = 0.05, kStepCycles = 0.1, kTileCycles = 20,
                   kDotCycles = 6;
  double step = std::max({multiplying, loading, streaming}) +
                kLeak * (loading + streaming) + kStepCycles;
  return strips * (steps * step + estimateBlocks(sums, vectors) + kTileCycles +
                   sums * (isDot ? kDotCycles : 1) * parts);
}

/// Cycles to move an element, along its layout and across it.
static constexpr double kCopyCycles = 0.2, kTransposeCycles = 0.6;

double CostModel::estimatePacking(const Factor &factor, const LoopGroup &loops,
                                  Packing packing) const {
  if (packing == Packing::InPlace || packing == Packing::Joined ||
      ((factor.isConstant || factor.keptWidth > 1) &&
       packing == Packing::Panels))
    return 0;
  bool isCopy =
      packing == Packing::Decoded ||
      (packing == Packing::Rows ? shape.k : loops).getStride(factor.strides) ==
          1;
  // Weights that are packed for each call cost most when few rows use them.
  // Take calls of a length midway between the fewest rows and the likely ones.
  SizeRange users = (&loops == &shape.m ? shape.n : shape.m).range;
  double calls = (factor.isConstant || factor.keptWidth != 0) &&
                         packing != Packing::Decoded
                     ? std::sqrt(double(users.likely) / users.fewest)
                     : 1;
  return calls * loops.repeats * loops.range.likely * depth *
         (isCopy ? kCopyCycles : kTransposeCycles);
}

double CostModel::estimateCycles() const {
  int64_t m = shape.m.range.likely, n = shape.n.range.likely;
  auto estimateRow = [&](int64_t rows) {
    int64_t wholePanels = n / choice.tileN;
    return wholePanels * estimateTile(rows, choice.tileN) +
           estimateTile(rows, n % choice.tileN);
  };
  int64_t wholeRows = m / choice.tileM;
  double cycles =
      wholeRows * estimateRow(choice.tileM) + estimateRow(m % choice.tileM);
  // An array changes its shape for the last rows of each panel, and back.
  constexpr double kReshapeCycles = 200;
  if (instruction.unit->array && instruction.unit->array->movesSquares &&
      !shape.joined && wholeRows != 0 && m % choice.tileM != 0)
    cycles += 2 * kReshapeCycles * llvm::divideCeil(n, choice.tileN);
  // A dot tile's first pass over a large factor waits for it, and the others
  // leave memory idle.
  constexpr double kMemoryBytesPerCycle = 12, kL3BytesPerCycle = 24,
                   kL2sInL3 = 32;
  if (double bytes = std::max(m, n) * depth * columnBytes;
      choice.form == TileForm::Dot && bytes > machine.l2Bytes) {
    double passes = m > n ? panels : rowTiles;
    bool areBothFar =
        std::min(m, n) * depth / parts * columnBytes > machine.l2Bytes / 2.0;
    cycles += bytes /
              (bytes > kL2sInL3 * machine.l2Bytes ? kMemoryBytesPerCycle
                                                  : kL3BytesPerCycle) *
              (1 - 1 / std::min(passes, 3.0)) *
              (areBothFar ? std::sqrt(passes) : 1);
  }
  // On average, an unknown N is half the likely one, and its last panel is half
  // padding.
  if (!shape.n.range.isKnown())
    cycles *= 1 + double(choice.tileN) / n;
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
  const SumArray *array = instruction.unit->array;
  int64_t step =
      array && array->movesSquares ? array->unroll * instruction.group : 16;
  double limit = kUnlimited;
  if (shape.hasNarrowColumns || shape.joined ||
      (shape.columns.isDecoded && !shape.k.outer.empty()))
    return chooseBlock(shape.k.size, limit, step);
  // A panel and the next one share half of L2. The outer loops of M run around
  // the blocks of K, and reuse none of them.
  if ((isPanelReused() && shape.m.outer.empty()) ||
      ShapedType::isDynamic(shape.k.size))
    limit =
        machine.l2Bytes / 4.0 / (shape.k.repeats * choice.tileN * columnBytes);
  // A large matrix that is read in place streams best a few whole rows at a
  // time: more of them if more tiles hide the wait, and store their sums each
  // time.
  constexpr double kTilesToHideWait = 8;
  if (choice.form == TileForm::Outer && choice.packN == Packing::InPlace &&
      panels > 2 && rowTiles <= kTilesToHideWait &&
      depth * shape.n.range.likely * columnBytes > machine.l2Bytes)
    limit = step * std::min(rowTiles * rowTiles, kTilesToHideWait);
  return chooseBlock(getPartSize(), limit, step);
}

/// Threads divide the larger operand, and all read the other.
Split CostModel::chooseSplit() const {
  double columns = shape.n.repeats * shape.n.range.likely;
  if (shape.joined)
    return Split::N;
  // An unknown M may be short beside weights that fill the cache.
  if (!shape.m.range.isKnown() && shape.m.outer.empty() &&
      depth * columns * columnBytes > machine.l2Bytes / 4.0)
    return Split::N;
  double rows = shape.m.repeats * shape.m.range.likely;
  // Cut across rows of the result that are not whole cache lines, threads would
  // fight over a line in each.
  constexpr double kSharingPenalty = 4;
  bool isTransposed = shape.isResultTransposed();
  int64_t stride =
      (isTransposed ? shape.n : shape.m).getStride(shape.resultStrides);
  if (stride % (machine.lineBytes / getElementBytes(shape.sumType)) != 0)
    (isTransposed ? rows : columns) /= kSharingPenalty;
  return columns >= rows ? Split::N : Split::M;
}

/// Columns that are read once, and from far away, come best in several streams.
int64_t CostModel::chooseStages() const {
  constexpr int64_t kStreams = 4;
  if (!shape.areColumnsFar(machine) || rowTiles > 1 ||
      !shape.canStream(choice.form, choice.packN, instruction))
    return 1;
  int64_t count = shape.n.outer.empty() ? shape.n.range.likely / choice.tileN
                                        : static_cast<int64_t>(shape.n.repeats);
  // What is left over comes alone, which matters only among few.
  constexpr int64_t kFewPanels = 32;
  return count < kFewPanels && count % kStreams != 0 &&
                 count % (kStreams - 1) == 0
             ? kStreams - 1
             : std::clamp<int64_t>(count, 1, kStreams);
}

/// The shape alone decides, so that any number of threads gives the same bits.
int64_t CostModel::chooseSplitK() const {
  // Two tiles for each of 64 threads, and sums long enough to hide their
  // joining.
  constexpr double kEnoughSums = 1 << 14, kMinSteps = 512, kMinWork = 1 << 21;
  double columns = shape.n.repeats * shape.n.range.likely,
         sums = shape.batchRepeats * shape.m.repeats * shape.m.range.likely *
                columns;
  if (!shape.canSplitSum() || instruction.unit->array ||
      !shape.m.range.isKnown() || !shape.n.range.isKnown() ||
      !shape.k.range.isKnown() || sums * depth < kMinWork)
    return 1;
  double wanted = columns > kEnoughSums / 16 ? 1 : kEnoughSums / sums;
  // Columns are packed for all of a part's steps, so only a short part lets
  // many share a block.
  constexpr double kMaxSums = 1 << 17;
  if (choice.form == TileForm::Outer && choice.packN == Packing::Panels &&
      !shape.columns.isConstant && sums <= kMaxSums)
    wanted = std::max(wanted,
                      depth * columns * columnBytes / (machine.l2Bytes / 4.0));
  return llvm::bit_floor<uint64_t>(
      std::clamp<double>(std::min(wanted, shape.k.range.likely / kMinSteps), 1,
                         GemmShape::kMaxSplit));
}

double CostModel::estimateBalance(int64_t threads) const {
  double tiles = parts * shape.batchRepeats * rowTiles * panels;
  return tiles / (std::ceil(tiles / threads) * threads);
}

ScheduleAttr CostModel::getSchedule() const {
  double l2 = machine.l2Bytes;
  const SumArray *array = instruction.unit->array;
  int64_t blockK = chooseBlockK();
  double partDepth = depth / parts;
  bool splitsK =
      !instruction.finishesSums() &&
      (ShapedType::isDynamic(shape.k.size) || blockK < getPartSize());
  int64_t rowBytes = getElementBytes(shape.getOperandType(instruction));
  int64_t blockM =
      chooseBlock(shape.m.size,
                  shape.joined ? kUnlimited
                               : l2 / 2 / (shape.k.repeats * blockK * rowBytes),
                  choice.tileM);

  double limitN =
      splitsK ? l2 / (blockM * getElementBytes(shape.sumType)) : kUnlimited;
  bool packsAtRunTime =
      choice.packN == Packing::Decoded ||
      (choice.packN != Packing::InPlace && !shape.columns.isConstant &&
       shape.columns.keptWidth <= 1);
  // Each block of N goes through all rows again. Where that is dear, its
  // columns had better come from beyond L2.
  bool areRowsDear = (choice.packM != Packing::InPlace && !shape.joined) ||
                     (shape.m.outer.empty() &&
                      partDepth * shape.m.range.likely * rowBytes > 4 * l2);
  if (packsAtRunTime || !shape.m.outer.empty())
    limitN = std::min(limitN, (areRowsDear ? 4 * l2 : l2 / 4) /
                                  (partDepth * columnBytes));
  // Quantized weights are to stay narrow in memory, whatever the cache.
  constexpr double kMaxDecodedBytes = 1 << 20;
  if (choice.packN == Packing::Decoded)
    limitN = std::min(limitN, kMaxDecodedBytes / (partDepth * columnBytes));
  // Few rows read what is decoded only once, so it need not leave L1.
  if (shape.columns.isDecoded && packsAtRunTime &&
      (choice.packM == Packing::InPlace || array) && rowTiles <= 2)
    limitN = machine.l1Bytes / 2.0 / (partDepth * columnBytes);
  int64_t blockN = chooseBlock(shape.n.size, limitN, choice.tileN);

  // Where all of a block's columns stay in L2 anyway, the results are best
  // written along whole rows.
  if (!splitsK && !array && !sumsBlocks() && choice.form == TileForm::Outer &&
      partDepth * blockN * columnBytes <= l2 / 3 && blockN > 4 * choice.tileN &&
      !shape.isResultTransposed() && shape.m.outer.empty())
    blockM = choice.tileM * (ShapedType::isDynamic(shape.n.size) ? 4 : 1);

  bool prefetch =
      choice.packN == Packing::Panels && isPanelReused() && !shape.hasLanes &&
      blockM > choice.tileM &&
      depth *
              (packsAtRunTime
                   ? blockN
                   : shape.n.range.likely *
                         (shape.columns.isConstant ? shape.batchRepeats : 1)) *
              columnBytes >
          l2 / 2 &&
      (splitsK || partDepth * choice.tileN * columnBytes <= l2 / 3);

  int64_t unroll = array                            ? array->unroll
                   : choice.form == TileForm::Outer ? 4
                                                    : 1;
  if (sumsBlocks()) {
    unroll = Microkernel::kMaxRun;
    prefetch = !array && depth * shape.n.range.likely * columnBytes > l2 / 2;
  }
  int64_t stages = chooseStages();
  return ScheduleAttr::get(shape.sumType.getContext(), instruction.name,
                           choice.form, shape.swap, choice.tileM, choice.tileN,
                           blockM, blockN, blockK, choice.packM, choice.packN,
                           unroll, prefetch && stages == 1,
                           LoopOrder::ByColumns, chooseSplit(), stages, parts);
}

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
                     : kUnlimited;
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
