//===- Transpose.cpp - Transposes through a ZA tile -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Sme.h"

#include "CodeGen/CPU/Vector/VectorizedOp.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Widen.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

/// Whether `op` yields its only input, perhaps as a wider float.
static bool isCopy(linalg::LinalgOp op) {
  if (op->getNumOperands() != 2 || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() != 0 ||
      !isa<MemRefType>(op->getOperand(0).getType()))
    return false;
  Value result = op.getBlock()->getTerminator()->getOperand(0);
  if (auto extension = result.getDefiningOp<arith::ExtFOp>())
    result = extension.getIn();
  return result == op.getBlock()->getArgument(0) &&
         !result.getType().isInteger(1);
}

LogicalResult sme::emitTransposingCopy(ImplicitLocOpBuilder &b,
                                       linalg::LinalgOp op,
                                       const Machine &machine) {
  if (!isCopy(op))
    return failure();
  VectorizedOp copy(b, op, machine);
  const VectorizedOp::Stream &source = copy.getStreams().front(),
                             &packed = copy.getStreams().back();
  SmallVector<Index> sizes(copy.getSizes());
  auto findLoop =
      [&](function_ref<bool(unsigned)> matches) -> std::optional<unsigned> {
    for (unsigned loop : llvm::seq<unsigned>(sizes.size()))
      if (!sizes[loop].is(1) && matches(loop))
        return loop;
    return std::nullopt;
  };

  // Narrow elements move in groups that fill a word.
  Type element = packed.view.getElementType();
  int64_t wordBytes = std::max<int64_t>(getElementBytes(element), 4),
          group = wordBytes / getElementBytes(element);
  if (group != 1) {
    std::optional<unsigned> inWord = findLoop([&](unsigned loop) {
      return sizes[loop].is(group) && source.getStride(loop).is(1) &&
             packed.getStride(loop).is(1);
    });
    if (!inWord)
      return failure();
    sizes[*inWord] = 1;
  }
  std::optional<unsigned> steps =
      findLoop([&](unsigned loop) { return source.getStride(loop).is(group); });
  std::optional<unsigned> lines =
      findLoop([&](unsigned loop) { return packed.getStride(loop).is(group); });
  if (!steps || !lines || *steps == *lines)
    return failure();

  // Whole words that need no widening go straight between memory and the tile.
  bool isDirect = group == 1 && source.view.getElementType() == element;
  Type word = isDirect ? element : b.getIntegerType(8 * wordBytes);
  Lanes words(machine.vectorBits / 8 / wordBytes, /*isScalable=*/true);
  Index length = words.getLength(b);
  Index numSteps = std::exchange(sizes[*steps], 1),
        numLines = std::exchange(sizes[*lines], 1);
  auto emitSquare = [&](ArrayRef<Index> outer, Index line, Index step) {
    auto getDistance = [&](const VectorizedOp::Stream &stream, Index atLine,
                           Index atStep) {
      return stream.view.getDistance(outer) +
             atLine * stream.getStride(*lines) +
             atStep * stream.getStride(*steps);
    };
    Value empty =
        arm_sme::GetTileOp::create(b, arm_sme::getSMETileTypeForElement(word));
    Value tile =
        emitLoop(b, 0, min(length, numLines - line), 1, empty,
                 [&](Index slice, ValueRange carried) -> Values {
                   Index at = getDistance(source, line + slice, step);
                   Lanes lanes = words.limitTo(numSteps - step).times(group);
                   if (isDirect)
                     return {arm_sme::LoadTileSliceOp::create(
                         b, source.view.flatten(b), lanes.createMask(b),
                         carried.front(), at.getValue(b), slice.getValue(b))};
                   Value vector = source.access.load(at, 1, lanes);
                   vector = vector::BitCastOp::create(
                       b, words.getType(word),
                       widen(b, vector, element, /*isUnsigned=*/false));
                   return {arm_sme::InsertTileSliceOp::create(
                       b, vector, carried.front(), slice.getValue(b))};
                 })
            .front();
    emitLoop(b, 0, min(length, numSteps - step), 1, [&](Index slice) {
      Index at = getDistance(packed, line, step + slice);
      Lanes lanes = words.limitTo(numLines - line).times(group);
      if (isDirect) {
        arm_sme::StoreTileSliceOp::create(
            b, tile, slice.getValue(b), lanes.createMask(b),
            packed.view.flatten(b), at.getValue(b),
            arm_sme::TileSliceLayout::Vertical);
        return;
      }
      Value vector = arm_sme::ExtractTileSliceOp::create(
          b, tile, slice.getValue(b), arm_sme::TileSliceLayout::Vertical);
      packed.access.store(
          vector::BitCastOp::create(b, lanes.getType(element), vector), at, 1,
          lanes);
    });
  };
  emitLoopNest(b, sizes, [&](ArrayRef<Index> outer) {
    emitLoop(b, 0, numLines, length, [&](Index line) {
      emitLoop(b, 0, numSteps, length,
               [&](Index step) { emitSquare(outer, line, step); });
    });
  });
  return success();
}
