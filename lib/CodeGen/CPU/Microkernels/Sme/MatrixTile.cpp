//===- MatrixTile.cpp - Outer products on four ZA tiles -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Sme.h"
#include "CodeGen/CPU/Tile/TileViews.h"
#include "CodeGen/CPU/Vector/VectorizedOp.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Widen.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/ArmSME/Utils/Utils.h"

using namespace mlir;
using namespace mlir::fuse;

using sme::kSide;

namespace {
class MatrixTileEmitter {
public:
  MatrixTileEmitter(ImplicitLocOpBuilder &b, TileOp tile,
                    const Machine &machine)
      : b(b), tile(tile), instruction(*machine.findMicrokernel(
                              tile.getSchedule().getInstruction())),
        views(b, tile), rows(b, views.rows, machine),
        columns(b, views.columns, machine),
        epilogue(b, cast<linalg::LinalgOp>(tile.getFinish()), machine),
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
  Values loadLines(const Access &access, const StridedView &view, Index at,
                   Index first);
  Values contract(Index row, Index column);
  void finish(Index row, Index column, ValueRange tiles);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  const Microkernel &instruction;
  TileViews views;
  Access rows, columns;
  VectorizedOp epilogue;
  Type sumType;
  Lanes whole;
  Index length;
};
} // namespace

Values MatrixTileEmitter::loadLines(const Access &access,
                                    const StridedView &view, Index at,
                                    Index first) {
  int64_t group = instruction.group;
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
      [&](TileViews::Step first, int64_t groups, Values tiles) {
        for (int64_t offset : llvm::seq(groups)) {
          TileViews::Step step =
              views.advance(first, views.getGroupsDim(), offset);
          Values rowVectors = loadLines(rows, views.rows, step.rows, row);
          Values columnVectors =
              loadLines(columns, views.columns, step.columns, column);
          for (auto [index, sum] : llvm::enumerate(tiles))
            sum = instruction.emit(b, {sum, rowVectors[index / kSide],
                                       columnVectors[index % kSide],
                                       tile.getRowsUnsigned(),
                                       tile.getColumnsUnsigned()});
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

void sme::emitTile(ImplicitLocOpBuilder &b, TileOp tile,
                   const Machine &machine) {
  MatrixTileEmitter(b, tile, machine).run();
}
