//===- LanesTile.cpp - Register tiles of independent products -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Registers/LanesTile.h"

#include "CodeGen/CPU/Vector/Access.h"
#include "CodeGen/CPU/Vector/Registers/Strips.h"
#include "CodeGen/Common/Widen.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
class LanesTileEmitter {
public:
  LanesTileEmitter(ImplicitLocOpBuilder &b, TileOp tile, const Machine &machine)
      : b(b), tile(tile), schedule(tile.getSchedule()),
        instruction(*machine.findMicrokernel(schedule.getInstruction())),
        views(b, tile), rows(b, views.rows, machine),
        columns(b, views.columns, machine), sums(b, views.sums, machine),
        sumType(views.sums.getElementType()),
        height(views.sums.dims[0].size.getStatic()) {}

  void run(const Machine &machine) {
    forEachStrip(b, views.sums, schedule, machine,
                 [&](ArrayRef<Columns> strip) { emitStrip(strip); });
  }

private:
  void emitStrip(ArrayRef<Columns> strip);
  void emitStep(ArrayRef<Columns> strip, TileViews::Step step,
                MutableArrayRef<Value> tileSums);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  ScheduleAttr schedule;
  const Microkernel &instruction;
  TileViews views;
  Access rows, columns, sums;
  Type sumType;
  int64_t height;
};
} // namespace

/// `tileSums` holds all rows of one vector, and then those of the next.
void LanesTileEmitter::emitStep(ArrayRef<Columns> strip, TileViews::Step step,
                                MutableArrayRef<Value> tileSums) {
  bool rowsUnsigned = tile.getRowsUnsigned(),
       columnsUnsigned = tile.getColumnsUnsigned();
  Value *sum = tileSums.begin();
  for (const Columns &part : strip) {
    auto load = [&](const Access &access, Index at, Index stride,
                    bool isUnsigned) {
      return widen(b, access.load(at + part.first * stride, stride, part.lanes),
                   sumType, isUnsigned);
    };
    Value column = load(columns, step.columns,
                        views.columns.dims.front().stride, columnsUnsigned);
    for (int64_t index : llvm::seq(height)) {
      Value row = load(rows, step.rows + views.rows.getDistance(Index(index)),
                       views.rows.dims.back().stride, rowsUnsigned);
      *sum = instruction.emit(
          b, {*sum, row, column, rowsUnsigned, columnsUnsigned});
      ++sum;
    }
  }
}

void LanesTileEmitter::emitStrip(ArrayRef<Columns> strip) {
  Values carried;
  for (const Columns &part : strip)
    for (int64_t row : llvm::seq(height))
      carried.push_back(
          sums.load(views.sums.getDistance({row, part.first}), 1, part.lanes));
  carried = views.forEachGroup(
      b, schedule.getUnroll(), carried,
      [&](TileViews::Step step, int64_t count, Values values) {
        for (int64_t offset : llvm::seq(count))
          emitStep(strip, views.advance(step, views.getGroupsDim(), offset),
                   values);
        return values;
      });
  const Value *sum = carried.begin();
  for (const Columns &part : strip)
    for (int64_t row : llvm::seq(height))
      sums.store(*sum++, views.sums.getDistance({row, part.first}), 1,
                 part.lanes);
}

void mlir::fuse::emitLanesTile(ImplicitLocOpBuilder &b, TileOp tile,
                               const Machine &machine) {
  LanesTileEmitter(b, tile, machine).run(machine);
}
