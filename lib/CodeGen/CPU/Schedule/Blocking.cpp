//===- Blocking.cpp - Chooses packing and cache blocks for a tile ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/CostModel.h"

#include "CodeGen/Common/Globals.h"

using namespace mlir;
using namespace mlir::fuse;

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
  if (!shape.areColumnsFar(machine) || rowTiles > 1 ||
      !shape.canStream(choice.form, choice.packN, instruction))
    return 1;
  int64_t count = shape.n.outer.empty() ? shape.n.range.likely / choice.tileN
                                        : static_cast<int64_t>(shape.n.repeats);
  // What is left over comes alone, which matters only among few.
  constexpr int64_t kFewPanels = 32;
  int64_t most = machine.streams;
  return count < kFewPanels && most > 2 && count % most != 0 &&
                 count % (most - 1) == 0
             ? most - 1
             : std::clamp<int64_t>(count, 1, most);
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
  return ScheduleAttr::get(
      shape.sumType.getContext(), instruction.name, choice.form, shape.swap,
      choice.tileM, choice.tileN, blockM, blockN, blockK, choice.packM,
      choice.packN, unroll, stages == 1 ? prefetch : machine.prefetchesStreams,
      LoopOrder::ByColumns, chooseSplit(), stages, parts);
}
