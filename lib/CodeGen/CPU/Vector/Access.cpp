//===- Access.cpp - Vector loads and stores, with tails -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Access.h"

#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Widen.h"
#include "Support/SubBytes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

static Value createZero(ImplicitLocOpBuilder &b, Type type) {
  return arith::ConstantOp::create(b, b.getZeroAttr(type));
}

static int64_t getLength(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

static Value shuffle(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                     int64_t length, function_ref<int64_t(int64_t)> getSource) {
  return vector::ShuffleOp::create(
      b, lhs, rhs, llvm::map_to_vector(llvm::seq(length), getSource));
}

Access::Access(ImplicitLocOpBuilder &b, const StridedView &view,
               const Machine &machine)
    : b(b), lineBytes(machine.lineBytes), hasCheapMasks(machine.hasCheapMasks),
      lacksGathers(machine.loopUnit->mode != nullptr),
      element(view.getElementType()),
      stored(element.isInteger(1) || isSubByte(element) ? b.getI8Type()
                                                        : element),
      memory(view.flatten(b)) {
  // Both types lower to the same descriptor, and no op casts between them.
  if (stored != element)
    memory = UnrealizedConversionCastOp::create(
                 b, cast<ShapedType>(memory.getType()).clone(stored), memory)
                 .getResult(0);
}

Value Access::fromMemory(Value value) const {
  if (stored == element)
    return value;
  if (auto vector = dyn_cast<VectorType>(value.getType()); isSubByte(element))
    return arith::TruncIOp::create(b, vector ? vector.clone(element) : element,
                                   value);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, value,
                               createZero(b, value.getType()));
}

Value Access::loadScalar(Index at) const {
  return fromMemory(memref::LoadOp::create(b, memory, at.getValue(b)));
}

void Access::storeScalar(Value scalar, Index at) const {
  scalar = widen(b, scalar, stored, /*isUnsigned=*/true);
  memref::StoreOp::create(b, scalar, memory, at.getValue(b));
}

void Access::prefetch(Index at, int64_t count, Cache cache) const {
  for (int64_t offset = 0; offset < count;
       offset += lineBytes / getElementBytes(stored))
    memref::PrefetchOp::create(b, memory, (at + offset).getValue(b),
                               /*isWrite=*/false, llvm::to_underlying(cache),
                               /*isDataCache=*/true);
}

Values Access::forEachLane(const Lanes &lanes, ValueRange inits,
                           function_ref<Values(Index, ValueRange)> body) const {
  Index length = lanes.getLength(b);
  return emitLoop(b, 0, lanes.active ? min(*lanes.active, length) : length, 1,
                  inits, body);
}

Value Access::createOffsets(Index stride, const Lanes &lanes) const {
  Value steps = vector::StepOp::create(b, lanes.getType(b.getIndexType()));
  return arith::MulIOp::create(b, steps, lanes.spread(b, stride.getValue(b)));
}

std::optional<int64_t> Access::getUnmaskedCount(Index stride,
                                                const Lanes &lanes) const {
  if (lanes.isScalable && (lanes.active || !stride.is(1)))
    return std::nullopt;
  if (!lanes.active)
    return lanes.count;
  if (!lanes.active->isConstant())
    return std::nullopt;
  // One plain move does for a power of two. It also avoids a fault of LLVM 22,
  // which writes too many bytes for a truncating store under a mask of one
  // lane.
  int64_t count = std::min(lanes.active->getStatic(), lanes.count);
  if (hasCheapMasks && stride.is(1) && !llvm::isPowerOf2_64(count))
    return std::nullopt;
  return count;
}

Value Access::gatherBits(Index at, Value offsets, const Lanes &lanes) const {
  VectorType type = lanes.getType(stored);
  Value position = at.getValue(b), mask = lanes.createMask(b);
  return vector::GatherOp::create(b, type, memory, position, offsets, mask,
                                  createZero(b, type));
}

Value Access::gather(Index at, Value offsets, const Lanes &lanes) const {
  return fromMemory(gatherBits(at, offsets, lanes));
}

Value Access::loadBits(Index at, Index stride, const Lanes &lanes) const {
  VectorType type = lanes.getType(stored);
  if (lacksGathers && !stride.is(1))
    return forEachLane(lanes, createZero(b, type),
                       [&](Index lane, ValueRange loaded) -> Values {
                         Value scalar = memref::LoadOp::create(
                             b, memory, (at + stride * lane).getValue(b));
                         return {vector::InsertOp::create(
                             b, scalar, loaded.front(), lane.getFoldResult(b))};
                       })
        .front();
  std::optional<int64_t> count = getUnmaskedCount(stride, lanes);
  if (!count && !stride.is(1))
    return gatherBits(at, createOffsets(stride, lanes), lanes);
  if (!count) {
    Value position = at.getValue(b), mask = lanes.createMask(b);
    return vector::MaskedLoadOp::create(b, type, memory, position, mask,
                                        createZero(b, type));
  }
  // The second load starts early, so that it ends with the last element.
  if (stride.is(2) && *count == lanes.count)
    return shuffle(
        b, loadBits(at, 1, lanes), loadBits(at + (*count - 1), 1, lanes),
        *count, [&](int64_t lane) { return 2 * lane + (2 * lane >= *count); });
  if (!stride.is(1)) {
    Values elements;
    for (int64_t lane : llvm::seq(*count))
      elements.push_back(
          memref::LoadOp::create(b, memory, (at + stride * lane).getValue(b)));
    elements.resize(lanes.count, createZero(b, stored));
    return vector::FromElementsOp::create(b, type, elements);
  }
  Value part =
      vector::LoadOp::create(b, Lanes(*count, lanes.isScalable).getType(stored),
                             memory, at.getValue(b));
  if (*count == lanes.count)
    return part;
  return shuffle(b, part, createZero(b, part.getType()), lanes.count,
                 [&](int64_t lane) { return std::min(lane, *count); });
}

Value Access::load(Index at, Index stride, const Lanes &lanes) const {
  return fromMemory(loadBits(at, stride, lanes));
}

void Access::store(Value vector, Index at, Index stride,
                   const Lanes &lanes) const {
  vector = widen(b, vector, stored, /*isUnsigned=*/true);
  if (lacksGathers && !stride.is(1)) {
    forEachLane(lanes, {}, [&](Index lane, ValueRange) {
      Value scalar =
          vector::ExtractOp::create(b, vector, lane.getFoldResult(b));
      memref::StoreOp::create(b, scalar, memory,
                              (at + stride * lane).getValue(b));
      return Values();
    });
    return;
  }
  std::optional<int64_t> count = getUnmaskedCount(stride, lanes);
  if (!count) {
    Value position = at.getValue(b), mask = lanes.createMask(b);
    if (stride.is(1))
      vector::MaskedStoreOp::create(b, memory, position, mask, vector);
    else
      vector::ScatterOp::create(b, Type(), memory, position,
                                createOffsets(stride, lanes), mask, vector);
    return;
  }
  if (!stride.is(1)) {
    for (int64_t lane : llvm::seq(*count)) {
      Value scalar = vector::ExtractOp::create(b, vector, lane);
      memref::StoreOp::create(b, scalar, memory,
                              (at + stride * lane).getValue(b));
    }
    return;
  }
  if (*count != lanes.count)
    vector =
        shuffle(b, vector, vector, *count, [](int64_t lane) { return lane; });
  vector::StoreOp::create(b, vector, memory, at.getValue(b));
}

static Value concatenate(ImplicitLocOpBuilder &b, ValueRange pieces) {
  if (pieces.size() == 1)
    return pieces.front();
  Value low = concatenate(b, pieces.take_front(pieces.size() / 2));
  Value high = concatenate(b, pieces.drop_front(pieces.size() / 2));
  return shuffle(b, low, high, 2 * getLength(low),
                 [](int64_t lane) { return lane; });
}

/// Interleaves the vectors within each run of `span` lanes, by rounds of the
/// two-source shuffle that every vector unit has.
static Values interleave(ImplicitLocOpBuilder &b, Values vectors,
                         int64_t span) {
  int64_t count = vectors.size(), length = getLength(vectors.front());
  for (int64_t round = 1; round < count; round *= 2) {
    Values next;
    for (int64_t index : llvm::seq(count))
      next.push_back(shuffle(b, vectors[index / 2],
                             vectors[index / 2 + count / 2], length,
                             [&](int64_t lane) {
                               return lane % 2 * length + lane / span * span +
                                      index % 2 * span / 2 + lane % span / 2;
                             }));
    vectors = std::move(next);
  }
  return vectors;
}

Values Access::loadTransposed(Index at, Index stride, int64_t lanes,
                              int64_t active, int64_t depth) const {
  // Loads put the pieces in place, so that only small squares are left to
  // transpose, and no shuffle crosses a square.
  Values vectors;
  for (int64_t first : llvm::seq(depth)) {
    Values pieces;
    for (int64_t lane = first; lane < lanes; lane += depth)
      pieces.push_back(
          load(at + stride * std::min(lane, active - 1), 1, Lanes(depth)));
    vectors.push_back(concatenate(b, pieces));
  }
  return interleave(b, vectors, depth);
}

void Access::storeInterleaved(ValueRange vectors, Index at,
                              const Lanes &lanes) const {
  if (lanes.isScalable) {
    Values parts(vectors);
    for (size_t half = parts.size() / 2; half > 0; half /= 2)
      for (size_t index : llvm::seq(half))
        parts[index] =
            vector::InterleaveOp::create(b, parts[index], parts[index + half]);
    return store(parts.front(), at, 1, lanes.times(vectors.size()));
  }
  int64_t length = getLength(vectors.front());
  for (auto [index, vector] : llvm::enumerate(interleave(b, vectors, length)))
    store(vector, at + index * length, 1, Lanes(length));
}
