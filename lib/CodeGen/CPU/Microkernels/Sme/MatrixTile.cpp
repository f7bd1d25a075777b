//===- MatrixTile.cpp - Outer products on four ZA tiles -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Streaming.h"

#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/CPU/Vector/VectorizedOp.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Widen.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

/// The ZA tiles form a square of this side.
static constexpr int64_t kSide = 2;

namespace {
class MatrixTileEmitter {
public:
  MatrixTileEmitter(ImplicitLocOpBuilder &b, TileOp tile,
                    linalg::LinalgOp epilogue, const Machine &machine)
      : b(b), tile(tile),
        group(machine.findInstruction(tile.getSchedule().getInstruction())
                  ->group),
        views(tile.getOperands(b)), rows(b, views.rows, machine),
        columns(b, views.columns, machine), epilogue(b, epilogue, machine),
        sumType(views.sums.getElementType()),
        whole(machine.vectorBits / 8 / getElementBytes(sumType),
              /*isScalable=*/true),
        length(whole.getLength(b)) {}

  void run() {
    emitLoop(b, 0, views.sums.dims[0].size, length * kSide, [&](Index row) {
      emitLoop(
          b, 0, views.sums.dims[1].size, length * kSide,
          [&](Index column) { finish(row, column, contract(row, column)); });
    });
  }

private:
  Value multiplyAdd(Value sum, Value row, Value column);
  Values loadLines(const Access &access, const StridedView &view, Index at,
                   Index first);
  Values contract(Index row, Index column);
  void finish(Index row, Index column, ValueRange tiles);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  int64_t group;
  TileOp::Operands views;
  Access rows, columns;
  VectorizedOp epilogue;
  Type sumType;
  Lanes whole;
  Index length;
};
} // namespace

template <typename OpTy>
static Value createWidening(ImplicitLocOpBuilder &b, Value sum, Value row,
                            Value column) {
  return OpTy::create(b, sum.getType(), row, column, /*lhsMask=*/Value(),
                      /*rhsMask=*/Value(), sum);
}

/// Inactive lanes were loaded as zero, and only reach sums that are never read,
/// so no product needs a mask.
Value MatrixTileEmitter::multiplyAdd(Value sum, Value row, Value column) {
  if (group == 1)
    return arm_sme::OuterProductOp::create(b, sum.getType(), row, column,
                                           /*lhsMask=*/Value(),
                                           /*rhsMask=*/Value(), sum);
  if (isa<FloatType>(sumType))
    return createWidening<arm_sme::FMopa2WayOp>(b, sum, row, column);
  if (tile.areRowsUnsigned())
    return tile.areColumnsUnsigned()
               ? createWidening<arm_sme::UMopa4WayOp>(b, sum, row, column)
               : createWidening<arm_sme::UsMopa4WayOp>(b, sum, row, column);
  return tile.areColumnsUnsigned()
             ? createWidening<arm_sme::SuMopa4WayOp>(b, sum, row, column)
             : createWidening<arm_sme::SMopa4WayOp>(b, sum, row, column);
}

Values MatrixTileEmitter::loadLines(const Access &access,
                                    const StridedView &view, Index at,
                                    Index first) {
  return llvm::map_to_vector(llvm::seq(kSide), [&](int64_t index) {
    Index line = first + length * index;
    Value vector =
        access.load(at + line * group, 1,
                    whole.limitTo(view.dims[0].size - line).times(group));
    return group == 1 ? widen(b, vector, sumType, /*isUnsigned=*/false)
                      : vector;
  });
}

Values MatrixTileEmitter::contract(Index row, Index column) {
  Values zeros =
      llvm::map_to_vector(llvm::seq(kSide * kSide), [&](int64_t) -> Value {
        return arm_sme::ZeroOp::create(
            b, arm_sme::getSMETileTypeForElement(sumType));
      });
  return views.forEachGroup(
      b, tile.getSchedule().getUnroll(), zeros,
      [&](TileOp::Step first, int64_t groups, Values tiles) {
        for (int64_t offset : llvm::seq(groups)) {
          TileOp::Step step =
              views.advance(first, views.getGroupsDim(), offset);
          Values rowVectors = loadLines(rows, views.rows, step.rows, row);
          Values columnVectors =
              loadLines(columns, views.columns, step.columns, column);
          for (auto [index, sum] : llvm::enumerate(tiles))
            sum = multiplyAdd(sum, rowVectors[index / kSide],
                              columnVectors[index % kSide]);
        }
        return tiles;
      });
}

void MatrixTileEmitter::finish(Index row, Index column, ValueRange tiles) {
  bool readsSums =
      epilogue.getStreams().front().operand->getOperandNumber() == 0;
  for (int64_t down : llvm::seq(kSide)) {
    Index top = row + length * down;
    emitLoop(b, 0, min(length, views.sums.dims[0].size - top), 1,
             [&](Index slice) {
               for (int64_t across : llvm::seq(kSide)) {
                 Index left = column + length * across;
                 Value sums = arm_sme::ExtractTileSliceOp::create(
                     b, tiles[down * kSide + across], slice.getValue(b));
                 epilogue.emit({{top + slice, left, 0},
                                /*loop=*/1,
                                whole.limitTo(views.sums.dims[1].size - left)},
                               readsSums ? sums : Value());
               }
             });
  }
}

static Value getBase(Value view) {
  auto cast = view.getDefiningOp<memref::ReinterpretCastOp>();
  return cast ? cast.getSource() : view;
}

/// The nearest op with side effects in one direction, if it is a linalg op.
static linalg::LinalgOp findNeighbour(Operation *op, bool isAfter) {
  do
    op = isAfter ? op->getNextNode() : op->getPrevNode();
  while (op && isMemoryEffectFree(op));
  return dyn_cast_if_present<linalg::LinalgOp>(op);
}

LogicalResult sme::lowerTile(TileOp tile, const Machine &machine) {
  linalg::GenericOp contraction = tile.getOp();
  Value sums = getBase(contraction.getOutputs().front());
  linalg::LinalgOp fill = findNeighbour(contraction, /*isAfter=*/false);
  linalg::LinalgOp epilogue = findNeighbour(contraction, /*isAfter=*/true);
  if (!fill || !isa<linalg::FillOp>(fill) ||
      getBase(fill.getDpsInits().front()) != sums || !epilogue ||
      getBase(epilogue->getOperand(0)) != sums || findVectorObstacle(epilogue))
    return failure();

  ImplicitLocOpBuilder b(contraction.getLoc(), epilogue);
  MatrixTileEmitter(b, tile, epilogue, machine).run();
  fill->erase();
  contraction->erase();
  epilogue->erase();
  return success();
}
