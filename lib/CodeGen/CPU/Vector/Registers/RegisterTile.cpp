//===- RegisterTile.cpp - The inner loop of a gemm ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Registers/RegisterTile.h"

#include "CodeGen/CPU/Vector/Access.h"
#include "CodeGen/CPU/Vector/Registers/BrainPairs.h"
#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Widen.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// The columns that one vector of a tile's row covers.
struct Columns {
  Index first;
  Lanes lanes;
};

class RegisterTileEmitter {
public:
  RegisterTileEmitter(ImplicitLocOpBuilder &b, TileOp tile,
                      const Machine &machine)
      : b(b), tile(tile), machine(machine), schedule(tile.getSchedule()),
        instruction(*machine.findMicrokernel(schedule.getInstruction())),
        views(b, tile), rows(b, views.rows, machine),
        columns(b, views.columns, machine), sums(b, views.sums, machine),
        sumType(views.sums.getElementType()), adder(Combiner::getSum(sumType)),
        whole(machine.vectorBits / 8 / getElementBytes(sumType),
              instruction.unit->isScalable),
        height(views.sums.dims[0].size.getStatic()) {
    if (views.prefetch)
      ahead.emplace(b, *views.prefetch, machine);
  }

  void emitStrips();
  void emitDotForm();

private:
  using Step = TileViews::Step;
  using LoadFn = function_ref<Value(int64_t)>;

  Value toOperandType(Value value, bool isUnsigned);
  Value takePlane(Value bytes, int64_t plane);
  Value repeatGroup(Value groups, int64_t index);
  bool loadsRowsByLanes(int64_t groups) const;
  void multiply(MutableArrayRef<Value> tileSums, int64_t numRows,
                bool holdsRows, LoadFn loadRow, LoadFn loadColumn);
  void emitPrefetches(Step step, int64_t groups);
  Values exchangeBlocks(ValueRange vectors, int64_t length, bool intoBlocks);
  int64_t countPairedVectors(ArrayRef<Columns> strip) const;
  void emitGroups(ArrayRef<Columns> strip, Step first, int64_t groups,
                  MutableArrayRef<Value> tileSums, int64_t sets);
  Values sumOffsetProducts();
  void emitOuterStrip(ArrayRef<Columns> strip);
  void emitLanesStrip(ArrayRef<Columns> strip);

  ImplicitLocOpBuilder &b;
  TileOp tile;
  const Machine &machine;
  ScheduleAttr schedule;
  const Microkernel &instruction;
  TileViews views;
  Access rows, columns, sums;
  std::optional<Access> ahead;
  Type sumType;
  Combiner adder;
  /// A whole vector of sums.
  Lanes whole;
  int64_t height;
  /// Those of the current strip's vectors, if the tile has any.
  Values zeros;
};
} // namespace

Value RegisterTileEmitter::toOperandType(Value value, bool isUnsigned) {
  if (instruction.operandBits == 0)
    return widen(b, value, sumType, isUnsigned);
  return isa<FloatType>(sumType)
             ? value
             : widen(b, value, b.getIntegerType(instruction.operandBits),
                     isUnsigned);
}

/// The elements of one group, out of bytes that several groups share.
Value RegisterTileEmitter::takePlane(Value bytes, int64_t plane) {
  if (views.planes == 1)
    return toOperandType(bytes, tile.getColumnsUnsigned());
  // All planes share the widening.
  Type lane = b.getIntegerType(instruction.operandBits != 0
                                   ? instruction.operandBits
                                   : sumType.getIntOrFloatBitWidth());
  Value words = widen(b, bytes, lane, /*isUnsigned=*/true);
  auto splat = [&](uint64_t value) {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(cast<VectorType>(words.getType()),
                                  APInt(lane.getIntOrFloatBitWidth(), value)));
  };
  int64_t bits = 8 / views.planes;
  if (plane != 0)
    words = arith::ShRUIOp::create(b, words, splat(plane * bits));
  if (plane + 1 != views.planes)
    words = arith::AndIOp::create(b, words, splat(llvm::maxUIntN(bits)));
  return toOperandType(words, /*isUnsigned=*/false);
}

/// Repeats one of a row's groups of steps for each lane of the sum.
Value RegisterTileEmitter::repeatGroup(Value groups, int64_t index) {
  groups = toOperandType(groups, tile.getRowsUnsigned());
  auto type = dyn_cast<VectorType>(groups.getType());
  if (!type)
    return whole.spread(b, groups);
  if (instruction.group == 1)
    return whole.spread(b, vector::ExtractOp::create(b, groups, index));
  Type word =
      b.getIntegerType(instruction.group * type.getElementTypeBitWidth());
  Value words = vector::BitCastOp::create(
      b, Lanes(type.getNumElements() / instruction.group).getType(word),
      groups);
  return vector::BitCastOp::create(
      b, whole.times(instruction.group).getType(type.getElementType()),
      whole.spread(b, vector::ExtractOp::create(b, words, index)));
}

/// Whether one load can serve a row for a vector's worth of groups.
bool RegisterTileEmitter::loadsRowsByLanes(int64_t groups) const {
  return machine.hasLaneOperands && !whole.isScalable &&
         groups % whole.count == 0 &&
         views.rows.dims[views.getGroupsDim()].stride.is(instruction.group);
}

/// Adds each row times each column to the row-major `tileSums`. One side stays
/// in registers while the other passes.
void RegisterTileEmitter::multiply(MutableArrayRef<Value> tileSums,
                                   int64_t numRows, bool holdsRows,
                                   LoadFn loadRow, LoadFn loadColumn) {
  int64_t length = tileSums.size() / numRows;
  Values held = llvm::map_to_vector(llvm::seq(holdsRows ? numRows : length),
                                    holdsRows ? loadRow : loadColumn);
  for (int64_t outer : llvm::seq(holdsRows ? length : numRows)) {
    Value passing = holdsRows ? loadColumn(outer) : loadRow(outer);
    for (auto [inner, kept] : llvm::enumerate(held)) {
      Value &sum =
          tileSums[holdsRows ? inner * length + outer : outer * length + inner];
      sum = instruction.emit(
          b, {sum, holdsRows ? kept : passing, holdsRows ? passing : kept,
              tile.getRowsUnsigned(), tile.getColumnsUnsigned()});
    }
  }
}

void RegisterTileEmitter::emitPrefetches(Step step, int64_t groups) {
  if (ahead)
    ahead->prefetch(step.prefetch,
                    groups * views.prefetch->dims.back().stride.getStatic());

  // Streams fetch their own next bytes, unless their rows lie apart.
  constexpr int64_t kBytesInFlight = 4096;
  Index stride = views.columns.dims[views.getGroupsDim()].stride;
  if (!schedule.getPrefetch() || schedule.getStages() == 1 ||
      !stride.isConstant() ||
      stride.getStatic() >
          schedule.getStages() * schedule.getTileN() * instruction.group)
    return;
  int64_t distance = kBytesInFlight / schedule.getStages() /
                     getElementBytes(views.columns.getElementType());
  columns.prefetch(step.columns + distance,
                   groups / views.planes * stride.getStatic(),
                   Access::Cache::L1);
}

/// Hides from LLVM where two vectors of floats come from.
static void fence(ImplicitLocOpBuilder &b, Value &first, Value &second) {
  for (Value *vector : {&first, &second})
    *vector = LLVM::CallIntrinsicOp::create(
                  b, vector->getType(),
                  b.getStringAttr("llvm.arithmetic.fence"), *vector)
                  .getResult(0);
}

/// Interleaves two vectors by pairs of lanes, or undoes that.
static std::pair<Value, Value> exchangePairs(ImplicitLocOpBuilder &b,
                                             Value first, Value second,
                                             bool interleaves) {
  auto type = cast<VectorType>(first.getType());
  if (!type.isScalable())
    return {vector::ShuffleOp::create(b, first, second, {0, 1, 4, 5}),
            vector::ShuffleOp::create(b, first, second, {2, 3, 6, 7})};
  VectorType pairs = Lanes(2, /*isScalable=*/true).getType(b.getI64Type()),
             both = Lanes(4, /*isScalable=*/true).getType(b.getI64Type());
  Value halves[] = {vector::BitCastOp::create(b, pairs, first),
                    vector::BitCastOp::create(b, pairs, second)};
  if (interleaves) {
    Value all = vector::InterleaveOp::create(b, halves[0], halves[1]);
    for (auto [index, half] : llvm::enumerate(halves))
      half = vector::ScalableExtractOp::create(b, pairs, all, 2 * index);
  } else {
    Value all = arith::ConstantOp::create(b, b.getZeroAttr(both));
    for (auto [index, half] : llvm::enumerate(halves))
      all = vector::ScalableInsertOp::create(b, half, all, 2 * index);
    llvm::copy(vector::DeinterleaveOp::create(b, all).getResults(), halves);
  }
  return {vector::BitCastOp::create(b, type, halves[0]),
          vector::BitCastOp::create(b, type, halves[1])};
}

/// Converts between vectors of four columns, in rows of `length`, and vectors
/// of two rows by two columns.
Values RegisterTileEmitter::exchangeBlocks(ValueRange vectors, int64_t length,
                                           bool intoBlocks) {
  if (instruction.rowsPerVector == 1)
    return vectors;
  Values exchanged(vectors.size());
  for (int64_t start = 0, end = vectors.size(); start < end;
       start += 2 * length) {
    for (int64_t column : llvm::seq(length)) {
      std::pair from(start + column, start + length + column),
          to(start + 2 * column, start + 2 * column + 1);
      if (!intoBlocks)
        std::swap(from, to);
      std::tie(exchanged[to.first], exchanged[to.second]) = exchangePairs(
          b, vectors[from.first], vectors[from.second], intoBlocks);
    }
  }
  return exchanged;
}

/// How many of a strip's first vectors are loaded two at a time. One of each
/// two then sums the even columns, and the other the odd ones.
int64_t RegisterTileEmitter::countPairedVectors(ArrayRef<Columns> strip) const {
  if (!views.columns.getElementType().isBF16() || !sumType.isF32() ||
      instruction.group != 1 || whole.isScalable ||
      !views.columns.dims[0].stride.is(1))
    return 0;
  return strip
             .take_while([](const Columns &part) { return !part.lanes.active; })
             .size() /
         2 * 2;
}

void RegisterTileEmitter::emitGroups(ArrayRef<Columns> strip, Step first,
                                     int64_t groups,
                                     MutableArrayRef<Value> tileSums,
                                     int64_t sets) {
  emitPrefetches(first, groups);
  int64_t group = instruction.group, side = instruction.rowsPerVector,
          count = tileSums.size() / sets;
  bool byLanes = loadsRowsByLanes(groups);
  Values rowVectors(height), runs;
  if (instruction.finishRun)
    runs.assign(tileSums.size(), adder.createNeutral(b, whole));
  for (int64_t offset : llvm::seq(groups)) {
    Step step = views.advance(first, views.getGroupsDim(), offset);
    auto loadRow = [&](int64_t row) {
      Index at = step.rows + views.rows.getDistance(Index(row * side));
      if (side != 1)
        return rows.load(at, 1, Lanes(side * group));
      if (!byLanes)
        return repeatGroup(group == 1 ? rows.loadScalar(at)
                                      : rows.load(at, 1, Lanes(group)),
                           0);
      if (offset % whole.count == 0)
        rowVectors[row] = rows.load(at, 1, whole.times(group));
      return repeatGroup(rowVectors[row], offset % whole.count);
    };
    auto loadColumn = [&](int64_t index) {
      if (index < countPairedVectors(strip))
        return widenAlternateLanes(
            b,
            columns.load(step.columns + strip[index / 2 * 2].first, 1,
                         whole.times(2)),
            index % 2 != 0);
      Index stride = views.columns.dims[0].stride;
      const Columns &part = strip[index / side];
      Index first = part.first;
      Lanes lanes = part.lanes;
      if (side != 1) {
        // Two vectors of blocks share the columns of one vector of a row.
        lanes = Lanes(whole.count / side, whole.isScalable);
        Index skipped = lanes.getLength(b) * (index % side);
        first = first + skipped;
        if (whole.isScalable && part.lanes.active)
          lanes = lanes.limitTo(*part.lanes.active - skipped);
      }
      Index at = step.columns + stride * first;
      Value column = takePlane(
          columns.load(at, group == 1 ? stride : 1, lanes.times(group)),
          offset % views.planes);
      if (zeros.empty())
        return column;
      return isa<FloatType>(sumType)
                 ? Value(arith::SubFOp::create(b, column, zeros[index]))
                 : arith::SubIOp::create(b, column, zeros[index]);
    };
    int64_t numRows = llvm::divideCeil(height, side);
    multiply((runs.empty() ? tileSums : MutableArrayRef(runs))
                 .slice(offset % sets * count, count),
             numRows, byLanes || numRows == 1, loadRow, loadColumn);
  }
  for (auto [sum, run] : llvm::zip(tileSums, runs))
    sum = instruction.finishRun(b, sum, run);
}

/// For each row, what the columns' offset adds to each of its sums. A pass of
/// its own leaves the registers to the tile, and takes a contiguous row by
/// whole vectors.
Values RegisterTileEmitter::sumOffsetProducts() {
  unsigned groupsDim = views.getGroupsDim();
  int64_t group = instruction.group;
  Value blank =
      arith::ConstantOp::create(b, b.getZeroAttr(whole.times(group).getType(
                                       views.columns.getElementType())));
  auto sumGroups = [&](Index begin, Index end, int64_t count,
                       ValueRange inits) {
    return views.forEachOuterStep(b, inits, [&](Step start, ValueRange outer) {
      return emitLoop(
          b, begin, end, count, outer, [&](Index position, Values values) {
            Step step = views.advance(start, groupsDim, position);
            auto loadRow = [&](int64_t row) {
              Value groups =
                  rows.load(step.rows + views.rows.getDistance(Index(row)), 1,
                            Lanes(count * group));
              return count == 1 ? repeatGroup(groups, 0) : groups;
            };
            multiply(values, height, /*holdsRows=*/false, loadRow,
                     [&](int64_t) { return blank; });
            return values;
          });
    });
  };

  Values products(height, adder.createNeutral(b, whole));
  Index done = 0;
  if (views.rows.dims[groupsDim].stride.is(group)) {
    done = roundDown(views.getGroups(), whole.count);
    products = sumGroups(0, done, whole.count, products);
    for (Value &product : products)
      product = whole.spread(b, adder.reduceLanes(b, product));
  }
  return sumGroups(done, views.getGroups(), 1, products);
}

void RegisterTileEmitter::emitOuterStrip(ArrayRef<Columns> strip) {
  int64_t length = strip.size(),
          count = llvm::alignTo(height, instruction.rowsPerVector) * length;
  auto getDistance = [&](int64_t index) {
    return views.sums.getDistance(
        {index / length, strip[index % length].first});
  };
  zeros.clear();
  if (views.zeros)
    for (const Columns &part : strip)
      zeros.push_back(Access(b, *views.zeros, machine)
                          .load(views.zeros->getDistance(part.first),
                                views.zeros->dims.front().stride, part.lanes));
  Values excess = instruction.offsetsColumns ? sumOffsetProducts() : Values();
  Values carried;
  for (int64_t index : llvm::seq(height * length)) {
    Value sum = sums.load(getDistance(index), 1, strip[index % length].lanes);
    if (!excess.empty())
      sum = arith::SubIOp::create(b, sum, excess[index / length]);
    carried.push_back(sum);
  }
  carried.resize(count, adder.createNeutral(b, whole));
  carried = exchangeBlocks(carried, length, /*intoBlocks=*/true);
  auto shufflePairs = [&](auto shuffle) {
    for (int64_t row : llvm::seq(height))
      for (int64_t index = 0; index < countPairedVectors(strip); index += 2)
        shuffle(b, carried[row * length + index],
                carried[row * length + index + 1]);
  };
  shufflePairs(separateLanes);

  // A small tile keeps several sets of sums, so that no multiply waits for the
  // one before.
  int64_t sets = std::clamp<int64_t>(machine.multiplyLatency *
                                         machine.multipliesPerCycle / count,
                                     1, schedule.getUnroll());
  // A block is so short that the next one overlaps it.
  if (views.planes != 1 ||
      (sumType.isInteger() && views.rows.dims.size() == 3 &&
       views.getGroups().is(schedule.getUnroll())))
    sets = 1;
  carried.resize(sets * count, adder.createNeutral(b, whole));
  carried = views.forEachGroup(b, schedule.getUnroll(), carried,
                               [&](Step step, int64_t groups, Values values) {
                                 emitGroups(strip, step, groups, values, sets);
                                 return values;
                               });
  for (int64_t index : llvm::seq(count, sets * count))
    carried[index % count] =
        adder.combine(b, carried[index % count], carried[index]);

  shufflePairs(interleaveLanes);
  // A store would take that over, and LLVM would spill sums inside the loop to
  // get neighbouring registers for it.
  if (machine.hasInterleavingStores)
    shufflePairs(fence);
  carried = exchangeBlocks(ArrayRef(carried).take_front(count), length,
                           /*intoBlocks=*/false);
  for (int64_t index : llvm::seq(height * length))
    sums.store(carried[index], getDistance(index), 1,
               strip[index % length].lanes);
}

/// Both factors load as vectors, and nothing is broadcast.
void RegisterTileEmitter::emitLanesStrip(ArrayRef<Columns> strip) {
  auto forEachSum = [&](auto visit) {
    for (auto [vector, part] : llvm::enumerate(strip))
      for (int64_t row : llvm::seq(height))
        visit(vector * height + row, row, part);
  };
  Values carried;
  forEachSum([&](size_t, int64_t row, const Columns &part) {
    carried.push_back(
        sums.load(views.sums.getDistance({row, part.first}), 1, part.lanes));
  });
  bool rowsUnsigned = tile.getRowsUnsigned(),
       columnsUnsigned = tile.getColumnsUnsigned();
  auto emitSteps = [&](Step first, int64_t count, Values values) {
    for (int64_t offset : llvm::seq(count)) {
      Step step = views.advance(first, views.getGroupsDim(), offset);
      Value column;
      forEachSum([&](size_t index, int64_t row, const Columns &part) {
        auto load = [&](const Access &access, Index at, Index stride) {
          return access.load(at + part.first * stride, stride, part.lanes);
        };
        if (row == 0)
          column = toOperandType(
              load(columns, step.columns, views.columns.dims.front().stride),
              columnsUnsigned);
        Value own = toOperandType(
            load(rows, step.rows + views.rows.getDistance(Index(row)),
                 views.rows.dims.back().stride),
            rowsUnsigned);
        values[index] = instruction.emit(
            b, {values[index], own, column, rowsUnsigned, columnsUnsigned});
      });
    }
    return values;
  };
  carried = views.forEachGroup(b, schedule.getUnroll(), carried, emitSteps);
  forEachSum([&](size_t index, int64_t row, const Columns &part) {
    sums.store(carried[index], views.sums.getDistance({row, part.first}), 1,
               part.lanes);
  });
}

/// Fixed vectors cover the columns at once, and scalable ones may take several
/// strips.
void RegisterTileEmitter::emitStrips() {
  assert(ShapedType::isStatic(height) && "each row needs its registers");
  Index numColumns = views.sums.dims[1].size, vectorLength = whole.getLength(b);
  int64_t length = llvm::divideCeil(
      numColumns.isConstant() ? numColumns.getStatic() : schedule.getTileN(),
      machine.getPanelLanes(instruction, getElementBytes(sumType)));
  emitLoop(b, 0, whole.isScalable ? numColumns : 1, vectorLength * length,
           [&](Index start) {
             SmallVector<Columns> strip;
             for (int64_t vector : llvm::seq(length)) {
               Index first = start + vectorLength * vector;
               strip.push_back({first, whole.limitTo(numColumns - first)});
             }
             if (schedule.getForm() == TileForm::Lanes)
               return emitLanesStrip(strip);
             emitOuterStrip(strip);
           });
}

void RegisterTileEmitter::emitDotForm() {
  assert(instruction.group == 1 && !whole.isScalable && "it has no dot form");
  int64_t length = views.sums.dims[1].size.getStatic();
  unsigned stepsDim = views.getGroupsDim();

  // Inactive lanes are zero in both operands, so they add nothing.
  auto emitVector = [&](Step step, const Lanes &lanes, Values values) {
    auto load = [&](const Access &access, const StridedView &view, Index at,
                    int64_t line, bool isUnsigned) {
      return toOperandType(access.load(at + view.getDistance(Index(line)),
                                       view.dims[stepsDim].stride, lanes),
                           isUnsigned);
    };
    multiply(
        values, height, height == 1,
        [&](int64_t row) {
          return load(rows, views.rows, step.rows, row, tile.getRowsUnsigned());
        },
        [&](int64_t column) {
          return load(columns, views.columns, step.columns, column,
                      tile.getColumnsUnsigned());
        });
    return values;
  };
  Values carried = views.forEachOuterStep(
      b, Values(height * length, adder.createNeutral(b, whole)),
      [&](Step start, ValueRange inits) {
        Index steps = views.getGroups(), end = roundDown(steps, whole.count);
        Values values = emitLoop(b, 0, end, whole.count, inits,
                                 [&](Index position, ValueRange current) {
                                   return emitVector(
                                       views.advance(start, stepsDim, position),
                                       whole, current);
                                 });
        return emitIfLess(b, end, steps, values, [&] {
          return emitVector(views.advance(start, stepsDim, end),
                            whole.limitTo(steps - end), values);
        });
      });

  for (auto [index, vector] : llvm::enumerate(carried)) {
    Index at = views.sums.getDistance(
        {int64_t(index) / length, int64_t(index) % length});
    Value earlier = sums.loadScalar(at);
    sums.storeScalar(adder.combine(b, earlier, adder.reduceLanes(b, vector)),
                     at);
  }
}

void mlir::fuse::emitRegisterTile(ImplicitLocOpBuilder &b, TileOp tile,
                                  const Machine &machine) {
  RegisterTileEmitter emitter(b, tile, machine);
  if (tile.getSchedule().getForm() == TileForm::Dot)
    emitter.emitDotForm();
  else
    emitter.emitStrips();
}
