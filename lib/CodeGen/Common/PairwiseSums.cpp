//===- PairwiseSums.cpp - Loops whose sums stay accurate ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/PairwiseSums.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

/// Allocates `levels` sums of `type`, once for the whole function.
static Value createStack(ImplicitLocOpBuilder &b, Type type, int64_t levels) {
  // SVE's vectors have at most 2048 bits.
  constexpr int64_t kMaxVScale = 16;
  SmallVector<int64_t> shape{levels};
  if (auto vector = dyn_cast<VectorType>(type))
    shape.push_back(vector.getNumElements() *
                    (vector.isScalable() ? kMaxVScale : 1));
  auto function =
      b.getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
  assert(function && "sums are emitted inside a function");
  auto atEntry =
      ImplicitLocOpBuilder::atBlockBegin(b.getLoc(), &function.front());
  return memref::AllocaOp::create(
      atEntry, MemRefType::get(shape, getElementTypeOrSelf(type)));
}

static Value loadLevel(ImplicitLocOpBuilder &b, Type type, Value stack,
                       Index level) {
  Value row = level.getValue(b);
  if (auto vector = dyn_cast<VectorType>(type))
    return vector::LoadOp::create(b, vector, stack,
                                  ValueRange{row, Index(0).getValue(b)});
  return memref::LoadOp::create(b, stack, row);
}

static void storeLevel(ImplicitLocOpBuilder &b, Value sum, Value stack,
                       Index level) {
  Value row = level.getValue(b);
  if (isa<VectorType>(sum.getType()))
    vector::StoreOp::create(b, sum, stack,
                            ValueRange{row, Index(0).getValue(b)});
  else
    memref::StoreOp::create(b, sum, stack, row);
}

Values PairwiseSums::zeroSums(ValueRange carried) const {
  Values values(carried);
  for (auto [value, sums] : llvm::zip_equal(values, isSum)) {
    if (!sums)
      continue;
    // Only -0 changes nothing that it is added to, so LLVM can drop the add.
    TypedAttr zero = b.getFloatAttr(getElementTypeOrSelf(value), -0.0);
    if (auto vector = dyn_cast<VectorType>(value.getType()))
      zero = DenseElementsAttr::get(vector, zero);
    value = arith::ConstantOp::create(b, zero);
  }
  return values;
}

/// Adds to each sum the levels of its stack from below `top` down to `bottom`.
Values PairwiseSums::addLevels(ValueRange carried, ValueRange stacks,
                               Index bottom, Index top) const {
  return fuse::emitLoop(
      b, 0, top - bottom, 1, carried, [&](Index popped, Values values) {
        Index level = top - popped - 1;
        for (auto [value, stack] : llvm::zip_equal(values, stacks))
          if (stack)
            value = arith::AddFOp::create(
                b, value, loadLevel(b, value.getType(), stack, level));
        return values;
      });
}

Values
PairwiseSums::emitLoop(Index begin, Index end, Index step, int64_t maxSteps,
                       ValueRange inits,
                       function_ref<Values(Index, ValueRange)> body) const {
  if (ShapedType::isDynamic(maxSteps))
    maxSteps = std::numeric_limits<int64_t>::max();
  if (maxSteps <= blockSteps || !llvm::is_contained(isSum, true))
    return fuse::emitLoop(b, begin, end, step, inits, body);

  // A stack has a level for each set bit in the count of finished blocks.
  int64_t levels = llvm::bit_width<uint64_t>((maxSteps - 1) / blockSteps);
  Values stacks;
  for (auto [init, sums] : llvm::zip_equal(inits, isSum))
    stacks.push_back(sums ? createStack(b, init.getType(), levels) : nullptr);

  // The loop over blocks carries the stacks' height after the caller's values.
  auto withHeight = [&](Values values, Index height) {
    values.push_back(height.getValue(b));
    return values;
  };
  auto push = [&](ValueRange state, Index finishedBlocks) {
    Index height(b, state.back());
    Value carries =
        math::CountTrailingZerosOp::create(b, finishedBlocks.getValue(b));
    Index level = height - Index(b, carries);
    Values values = addLevels(state.drop_back(), stacks, level, height);
    for (auto [value, stack] : llvm::zip_equal(values, stacks))
      if (stack)
        storeLevel(b, value, stack, level);
    return withHeight(zeroSums(values), level + 1);
  };

  Index blockLength = step * blockSteps;
  Values last = fuse::emitLoop(
      b, begin, end, blockLength, withHeight(inits, 0),
      [&](Index start, ValueRange previous) {
        // Pushing late keeps a row of one block away from the stack.
        Values state = emitIfLess(b, begin, start, previous, [&] {
          return push(previous, (start - begin) / blockLength);
        });
        Index height(b, state.pop_back_val());
        // Counting from 0 lets one register serve as counter and as offset.
        Values sums =
            fuse::emitLoop(b, 0, min(end - start, blockLength), step, state,
                           [&](Index offset, ValueRange values) {
                             return body(start + offset, values);
                           });
        return withHeight(sums, height);
      });
  Index height(b, last.pop_back_val());
  return addLevels(last, stacks, 0, height);
}

Values PairwiseSums::emitLoopNest(
    ArrayRef<Index> sizes, ValueRange inits,
    function_ref<Values(ArrayRef<Index>, ValueRange)> body) const {
  if (sizes.empty())
    return body({}, inits);
  auto emitStep = [&](Index position, ValueRange carried) {
    if (sizes.size() == 1)
      return body(position, carried);
    auto innerBody = [&](ArrayRef<Index> inner, ValueRange values) {
      SmallVector<Index> positions{position};
      llvm::append_range(positions, inner);
      return body(positions, values);
    };
    return emitAsOneTerm(carried, [&](ValueRange zeros) {
      return emitLoopNest(sizes.drop_front(), zeros, innerBody);
    });
  };
  return emitLoop(0, sizes.front(), 1, sizes.front().getStatic(), inits,
                  emitStep);
}

Values
PairwiseSums::emitAsOneTerm(ValueRange carried,
                            function_ref<Values(ValueRange)> body) const {
  Values results = body(zeroSums(carried));
  for (auto [result, before, sums] : llvm::zip_equal(results, carried, isSum))
    if (sums)
      result = arith::AddFOp::create(b, before, result);
  return results;
}
