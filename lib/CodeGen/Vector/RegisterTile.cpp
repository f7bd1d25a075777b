//===- RegisterTile.cpp - The inner loop of a gemm ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Vector/RegisterTile.h"

#include "CodeGen/Support/Globals.h"
#include "CodeGen/Support/Widen.h"
#include "CodeGen/Vector/Access.h"
#include "CodeGen/Vector/MultiplyAdd.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
class RegisterTileEmitter {
public:
  RegisterTileEmitter(ImplicitLocOpBuilder &b, TileOp tile,
                      const Machine &machine)
      : b(b), tile(tile), machine(machine), schedule(tile.getSchedule()),
        instruction(*machine.findInstruction(schedule.getInstruction())),
        views(tile.getOperands(b)), rows(b, views.rows, machine),
        columns(b, views.columns, machine), sums(b, views.sums, machine),
        sumType(views.sums.getElementType()),
        width(machine.vectorBits / 8 / getElementBytes(sumType)),
        height(views.sums.dims[0].size.getStatic()) {
    if (views.prefetch)
      ahead.emplace(b, *views.prefetch, machine);
  }

  void emitOuterForm();
  void emitDotForm();

private:
  /// Where a step of the sum lies in each operand.
  struct Step {
    Index rows, columns, ahead;
  };
  using LoadFn = function_ref<Value(int64_t)>;

  Step advance(Step step, unsigned dim, Index count) const;
  Index getGroups() const { return views.rows.dims[getGroupsDim()].size; }
  unsigned getGroupsDim() const { return views.rows.dims.size() - 2; }
  Values forEachOuterStep(ValueRange inits,
                          function_ref<Values(Step, ValueRange)> body);
  Value toOperandType(Value value, bool isUnsigned);
  void multiply(MutableArrayRef<Value> tileSums, LoadFn loadRow,
                LoadFn loadColumn);
  Value broadcastRow(Index at);
  void emitPrefetches(Step step, int64_t groups);
  Value add(Value lhs, Value rhs);
  Value addLanes(Value vector);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  const Machine &machine;
  ScheduleAttr schedule;
  const Instruction &instruction;
  TileOp::Operands views;
  Access rows, columns, sums;
  std::optional<Access> ahead;
  Type sumType;
  /// The lanes of a vector of sums, and the tile's rows.
  int64_t width, height;
};
} // namespace

RegisterTileEmitter::Step RegisterTileEmitter::advance(Step step, unsigned dim,
                                                       Index count) const {
  return {step.rows + count * views.rows.dims[dim].stride,
          step.columns + count * views.columns.dims[dim].stride,
          views.prefetch
              ? step.ahead + count * views.prefetch->dims[dim - 1].stride
              : 0};
}

Values RegisterTileEmitter::forEachOuterStep(
    ValueRange inits, function_ref<Values(Step, ValueRange)> body) {
  SmallVector<Index> sizes = views.rows.getSizes();
  return emitLoopNest(b, ArrayRef(sizes).drop_front().drop_back(2), inits,
                      [&](ArrayRef<Index> positions, ValueRange carried) {
                        Step step;
                        for (auto [dim, position] : llvm::enumerate(positions))
                          step = advance(step, dim + 1, position);
                        return body(step, carried);
                      });
}

Value RegisterTileEmitter::toOperandType(Value value, bool isUnsigned) {
  if (instruction.operandBits == 0)
    return widen(b, value, sumType, isUnsigned);
  return isa<FloatType>(sumType)
             ? value
             : widen(b, value, b.getIntegerType(instruction.operandBits),
                     isUnsigned);
}

/// Adds each row times each column to the row-major `tileSums`. The shorter
/// side stays in registers while the other passes.
void RegisterTileEmitter::multiply(MutableArrayRef<Value> tileSums,
                                   LoadFn loadRow, LoadFn loadColumn) {
  MultiplyAddFn multiplyAdd = getMultiplyAdd(instruction.name);
  int64_t length = tileSums.size() / height;
  bool holdsRows = height < length;
  Values held = llvm::map_to_vector(llvm::seq(holdsRows ? height : length),
                                    holdsRows ? loadRow : loadColumn);
  for (int64_t outer : llvm::seq(holdsRows ? length : height)) {
    Value passing = holdsRows ? loadColumn(outer) : loadRow(outer);
    for (auto [inner, kept] : llvm::enumerate(held)) {
      Value &sum =
          tileSums[holdsRows ? inner * length + outer : outer * length + inner];
      sum = multiplyAdd(b, {sum, holdsRows ? kept : passing,
                            holdsRows ? passing : kept, tile.areRowsUnsigned(),
                            tile.areColumnsUnsigned()});
    }
  }
}

/// Repeats a row's group of steps for each lane of the sum.
Value RegisterTileEmitter::broadcastRow(Index at) {
  if (instruction.group == 1)
    return Lanes(width).spread(
        b, toOperandType(rows.loadScalar(at), tile.areRowsUnsigned()));
  Value group = toOperandType(rows.load(at, 1, Lanes(instruction.group)),
                              tile.areRowsUnsigned());
  Type element = getElementTypeOrSelf(group);
  Type word =
      b.getIntegerType(instruction.group * element.getIntOrFloatBitWidth());
  Value scalar = vector::ExtractOp::create(
      b, vector::BitCastOp::create(b, Lanes(1).getType(word), group), 0);
  return vector::BitCastOp::create(
      b, Lanes(width * instruction.group).getType(element),
      Lanes(width).spread(b, scalar));
}

void RegisterTileEmitter::emitPrefetches(Step step, int64_t groups) {
  if (!ahead)
    return;
  int64_t line =
      machine.lineBytes / getElementBytes(views.prefetch->getElementType());
  int64_t span = groups * views.prefetch->dims.back().stride.getStatic();
  for (int64_t offset = 0; offset < span; offset += line)
    ahead->prefetch(step.ahead + offset);
}

Value RegisterTileEmitter::add(Value lhs, Value rhs) {
  if (isa<FloatType>(sumType))
    return arith::AddFOp::create(b, lhs, rhs);
  return arith::AddIOp::create(b, lhs, rhs);
}

/// `vector.reduction` would add floats one after the other.
Value RegisterTileEmitter::addLanes(Value vector) {
  for (int64_t half = width / 2; half >= 1; half /= 2) {
    Value low = vector::ExtractStridedSliceOp::create(
        b, vector, ArrayRef<int64_t>{0}, half, ArrayRef<int64_t>{1});
    vector = add(low, vector::ExtractStridedSliceOp::create(
                          b, vector, half, half, ArrayRef<int64_t>{1}));
  }
  return vector::ExtractOp::create(b, vector, 0);
}

void RegisterTileEmitter::emitOuterForm() {
  Index numColumns = views.sums.dims[1].size;
  int64_t length = llvm::divideCeil(
      numColumns.isConstant() ? numColumns.getStatic() : schedule.getTileN(),
      width);
  int64_t count = height * length, group = instruction.group;
  SmallVector<Lanes> lanes;
  for (int64_t vector : llvm::seq(length))
    lanes.emplace_back(width, min(numColumns - vector * width, width));
  auto getSumDistance = [&](int64_t index) {
    return views.sums.getDistance({index / length, index % length * width});
  };

  // A small tile keeps several sets of sums, so that no multiply waits for the
  // one before.
  int64_t unroll = schedule.getUnroll();
  int64_t sets = std::clamp<int64_t>(
      machine.multiplyLatency * machine.multipliesPerCycle / count, 1, unroll);
  Values carried;
  for (int64_t index : llvm::seq(count))
    carried.push_back(
        sums.load(getSumDistance(index), 1, lanes[index % length]));
  carried.resize(
      sets * count,
      arith::ConstantOp::create(b, b.getZeroAttr(carried.front().getType())));

  auto emitGroups = [&](Step first, int64_t groups, Values values) {
    emitPrefetches(first, groups);
    for (int64_t offset : llvm::seq(groups)) {
      Step step = advance(first, getGroupsDim(), offset);
      Index columnStride = views.columns.dims[0].stride;
      multiply(
          MutableArrayRef(values).slice(offset % sets * count, count),
          [&](int64_t row) {
            return broadcastRow(step.rows + views.rows.getDistance(Index(row)));
          },
          [&](int64_t vector) {
            Index at = step.columns + columnStride * (vector * width);
            return toOperandType(
                group == 1 ? columns.load(at, columnStride, lanes[vector])
                           : columns.load(at, 1, Lanes(width * group)),
                tile.areColumnsUnsigned());
          });
    }
    return values;
  };
  carried = forEachOuterStep(carried, [&](Step start, ValueRange inits) {
    auto emitRange = [&](Index begin, Index end, int64_t groups,
                         ValueRange values) {
      return emitLoop(b, begin, end, groups, values,
                      [&](Index position, ValueRange current) {
                        return emitGroups(
                            advance(start, getGroupsDim(), position), groups,
                            current);
                      });
    };
    Index whole = roundDown(getGroups(), unroll);
    return emitRange(whole, getGroups(), 1, emitRange(0, whole, unroll, inits));
  });

  for (int64_t index : llvm::seq(count)) {
    Value total = carried[index];
    for (int64_t set : llvm::seq<int64_t>(1, sets))
      total = add(total, carried[set * count + index]);
    sums.store(total, getSumDistance(index), 1, lanes[index % length]);
  }
}

void RegisterTileEmitter::emitDotForm() {
  int64_t length = views.sums.dims[1].size.getStatic();
  Values carried(height * length,
                 arith::ConstantOp::create(
                     b, b.getZeroAttr(Lanes(width).getType(sumType))));

  // Inactive lanes are zero in both operands, so they add nothing.
  auto emitVector = [&](Step step, const Lanes &lanes, Values values) {
    auto load = [&](const Access &access, const StridedView &view, Index at,
                    int64_t line, bool isUnsigned) {
      return toOperandType(access.load(at + view.getDistance(Index(line)),
                                       view.dims[getGroupsDim()].stride, lanes),
                           isUnsigned);
    };
    multiply(
        values,
        [&](int64_t row) {
          return load(rows, views.rows, step.rows, row, tile.areRowsUnsigned());
        },
        [&](int64_t column) {
          return load(columns, views.columns, step.columns, column,
                      tile.areColumnsUnsigned());
        });
    return values;
  };
  carried = forEachOuterStep(carried, [&](Step start, ValueRange inits) {
    Index steps = getGroups(), whole = roundDown(steps, width);
    Values values = emitLoop(
        b, 0, whole, width, inits, [&](Index position, ValueRange current) {
          return emitVector(advance(start, getGroupsDim(), position),
                            Lanes(width), current);
        });
    return emitIfLess(b, whole, steps, values, [&] {
      return emitVector(advance(start, getGroupsDim(), whole),
                        Lanes(width, steps - whole), values);
    });
  });

  for (auto [index, vector] : llvm::enumerate(carried)) {
    Index at = views.sums.getDistance(
        {int64_t(index) / length, int64_t(index) % length});
    Value earlier = sums.loadScalar(at);
    sums.storeScalar(add(earlier, addLanes(vector)), at);
  }
}

void mlir::fuse::emitRegisterTile(ImplicitLocOpBuilder &b, TileOp tile,
                                  const Machine &machine) {
  RegisterTileEmitter emitter(b, tile, machine);
  if (tile.getSchedule().getForm() == TileForm::Dot)
    emitter.emitDotForm();
  else
    emitter.emitOuterForm();
}
