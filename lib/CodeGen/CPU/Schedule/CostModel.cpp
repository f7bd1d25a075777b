//===- CostModel.cpp - Estimates a schedule's time ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/CostModel.h"

#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/Common/Globals.h"
#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

CostModel::CostModel(const Candidate &candidate, const Machine &machine)
    : choice(candidate), shape(*candidate.shape),
      instruction(*candidate.instruction), machine(machine),
      lanes(machine.vectorBits / 8 / getElementBytes(shape.sumType)),
      depth(shape.k.repeats * shape.k.range.likely),
      rowTiles(shape.m.repeats *
               llvm::divideCeil(shape.m.range.likely, choice.tileM)),
      panels(shape.n.repeats *
             llvm::divideCeil(shape.n.range.likely, choice.tileN)) {
  choice.packM = chooseRowPacking();
  choice.packN = chooseColumnPacking();
  columnBytes = countColumnBytes();
  parts = chooseSplitK();
}

double CostModel::countColumnBytes() const {
  if (sumsBlocks())
    return 1.0 / shape.countPlanes();
  return getElementBytes(shape.getColumnType(instruction, choice.packN));
}

/// The instructions in each step that bring operands into the form in which
/// they are multiplied.
double CostModel::countWidenings(int64_t rows, double vectors) const {
  Type operand = shape.getOperandType(instruction);
  double each = (sumsBlocks() ? shape.columns.elementType
                              : shape.getColumnType(instruction,
                                                    choice.packN)) != operand;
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

double CostModel::estimateBalance(int64_t threads) const {
  double tiles = parts * shape.batchRepeats * rowTiles * panels;
  return tiles / (std::ceil(tiles / threads) * threads);
}
