//===- Parts.cpp - Divides a kernel's work among threads ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Threads/Parts.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "fuse-threads"

using namespace mlir;
using namespace mlir::fuse;

/// A shorter part would not pay for waking a thread and waiting for it, which
/// takes a few microseconds.
static constexpr int64_t kMinPartCycles = 12000;

bool fuse::isWorthThreads(double cycles) {
  return cycles >= 2 * kMinPartCycles;
}

int64_t fuse::countParts(double cycles, int64_t threads) {
  return static_cast<int64_t>(std::clamp<double>(cycles / kMinPartCycles, 1,
                                                 static_cast<double>(threads)));
}

void fuse::emitParts(ImplicitLocOpBuilder &b, Threads threads, Index cycles,
                     function_ref<void(Part)> body) {
  if (threads.limit == 1 ||
      (cycles.isConstant() && !isWorthThreads(cycles.getStatic())))
    return body({});

  Index count = min(max(cycles / kMinPartCycles, 1), threads.limit);
  int64_t maxCount = count.isConstant() ? count.getStatic() : threads.limit;
  LDBG() << b.getLoc() << ": up to " << maxCount << " parts";
  if (threads.isAuto)
    count = min(Index(b, ThreadCountOp::create(b).getResult()), count);
  auto loop = scf::ForallOp::create(b, ArrayRef(count.getFoldResult(b)),
                                    ValueRange(), std::nullopt);
  loop->setAttr(kPartsAttrName, b.getI64IntegerAttr(maxCount));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(loop.getTerminator());
  body({Index(b, loop.getInductionVar(0)), count, maxCount});
}

/// How many leading axes it takes to keep the parts in balance. The others stay
/// whole, and so keep their static sizes.
static unsigned countDividedAxes(ArrayRef<Index> counts, Part part) {
  constexpr int64_t kGranulesPerPart = 24;
  int64_t known = 1;
  for (auto [axis, count] : llvm::enumerate(counts)) {
    known *= count.isConstant() ? count.getStatic() : 1;
    if (known >= kGranulesPerPart * part.maxCount ||
        (part.count.isConstant() && known % part.maxCount == 0))
      return axis + 1;
  }
  return counts.size();
}

/// The elements of `granules`, of which the last may be short.
static Span toElements(Span granules, const Axis &axis) {
  Index begin = granules.begin * axis.granule,
        size = granules.size * axis.granule;
  if (!(axis.size % axis.granule).is(0))
    size = max(min(axis.size - begin, size), 0);
  return {begin, size};
}

/// Fills `box` with the largest one that starts at the granule `position` and
/// holds at most `remaining`, and returns how many it holds.
static Index findBox(Index position, Index remaining, ArrayRef<Index> counts,
                     MutableArrayRef<Span> box) {
  Index stride = 1, volume = 1;
  for (auto [count, span] :
       llvm::zip_equal(llvm::reverse(counts), llvm::reverse(box))) {
    Index begin = position / stride % count;
    // Only a box that starts with whole inner axes can take several steps.
    Index isAligned = 1 - min(position % stride, 1);
    span = {begin, max(min(remaining / stride * isAligned, count - begin), 1)};
    volume = volume * span.size;
    stride = stride * count;
  }
  return volume;
}

void fuse::forEachBox(ImplicitLocOpBuilder &b, Part part, ArrayRef<Axis> axes,
                      function_ref<void(ArrayRef<Span>)> body) {
  assert(part.maxCount >= 1 && "there is at least one part");
  SmallVector<Span> box = llvm::map_to_vector(
      axes, [](const Axis &axis) { return Span{0, axis.size}; });
  if (part.count.is(1))
    return body(box);

  SmallVector<Index> allCounts = llvm::map_to_vector(
      axes, [](const Axis &axis) { return ceilDiv(axis.size, axis.granule); });
  SmallVector<unsigned> divided;
  SmallVector<Index> counts;
  Index total = 1;
  for (unsigned axis : llvm::seq(countDividedAxes(allCounts, part))) {
    if (allCounts[axis].is(1))
      continue;
    divided.push_back(axis);
    counts.push_back(allCounts[axis]);
    total = total * counts.back();
  }
  auto emitBox = [&](ArrayRef<Span> granules) {
    for (auto [axis, span] : llvm::zip_equal(divided, granules))
      box[axis] = toElements(span, axes[axis]);
    body(box);
  };
  if (total.is(0))
    return;
  if (divided.empty())
    return emitLoop(b, part.index, 1, 1, [&](Index) { body(box); });

  Index begin = total * part.index / part.count,
        end = total * (part.index + 1) / part.count;
  if (divided.size() == 1)
    return emitBox(Span{begin, (total % part.count).is(0) ? total / part.count
                                                          : end - begin});
  Value limit = end.getValue(b);
  OpBuilder::InsertionGuard guard(b);
  auto loop = scf::WhileOp::create(
      b, TypeRange(b.getIndexType()), ValueRange(begin.getValue(b)),
      [&](OpBuilder &before, Location loc, ValueRange position) {
        Value isInside = arith::CmpIOp::create(
            before, loc, arith::CmpIPredicate::slt, position[0], limit);
        scf::ConditionOp::create(before, loc, isInside, position);
      },
      nullptr);
  b.setInsertionPointToStart(loop.getAfterBody());
  Index position(b, loop.getAfterArguments()[0]);
  SmallVector<Span> granules(counts.size());
  Index volume = findBox(position, end - position, counts, granules);
  emitBox(granules);
  scf::YieldOp::create(b, (position + volume).getValue(b));
}
