//===- GemmShape.cpp - A gemm's loops, sorted by role ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/GemmShape.h"

#include "Analysis/KernelView.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/StridedView.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

SmallVector<unsigned> LoopGroup::getAll() const {
  SmallVector<unsigned> all = outer;
  all.push_back(main);
  return all;
}

int64_t LoopGroup::getStride(ArrayRef<int64_t> strides) const {
  return main == StridedView::kUnitDim ? 1 : strides[main];
}

static SmallVector<int64_t> getStrides(GemmOp gemm, OpOperand &operand) {
  return getStaticLoopStrides(cast<ShapedType>(operand.get().getType()),
                              gemm.getMatchingIndexingMap(&operand));
}

static Factor getFactor(GemmOp gemm, bool isLeft) {
  OpOperand &operand = isLeft ? gemm.getLhsMutable() : gemm.getRhsMutable();
  return {&operand, getElementTypeOrSelf(operand.get()),
          isLeft ? gemm.getLhsUnsigned() : gemm.getRhsUnsigned(),
          isWholeConstant(operand.get()), getStrides(gemm, operand)};
}

/// The main loop is the longest, unless one of a useful length is contiguous in
/// `strides`, or is static: a dynamic size beside it is mostly a small batch.
/// With `mayMerge`, a loop counts together with the one that continues it.
/// Hints have no say, so that a schedule means the same with and without them.
static LoopGroup makeGroup(SmallVector<unsigned> loops, const KernelView &gemm,
                           ArrayRef<int64_t> strides, bool mayMerge = false) {
  if (loops.empty())
    return {{}, StridedView::kUnitDim, 1, {1, 1, 1}, 1};
  ArrayRef<int64_t> ranges = gemm.getLoopSizes();
  auto getLikelySize = [](int64_t size) {
    return ShapedType::isDynamic(size) ? SizeRange::kLikely : size;
  };
  auto getMerit = [&](unsigned loop) {
    constexpr int64_t kUsefulSize = 7;
    int64_t size = getLikelySize(ranges[loop]), run = size;
    for (unsigned next : loops)
      if (mayMerge && strides[next] == size)
        run = size * getLikelySize(ranges[next]);
    return std::tuple(strides[loop] == 1 && run >= kUsefulSize,
                      ranges[loop] >= kUsefulSize, size, loop);
  };
  unsigned main = *llvm::max_element(loops, [&](unsigned lhs, unsigned rhs) {
    return getMerit(lhs) < getMerit(rhs);
  });
  llvm::erase(loops, main);
  double repeats = 1;
  for (unsigned loop : loops)
    repeats *= gemm.getLoopRange(loop).fewest;
  return {loops, main, ranges[main], gemm.getLoopRange(main), repeats};
}

GemmShape::GemmShape(GemmOp gemm, bool swap, bool hasLanes)
    : swap(swap), callsLibrary(needsLibrary(gemm)),
      sumType(gemm.getAccumulatorType()), rows(getFactor(gemm, !swap)),
      columns(getFactor(gemm, swap)) {
  for (OpOperand &operand : gemm->getOpOperands().drop_front(2))
    epilogueStrides.push_back(getStrides(gemm, operand));

  KernelView view(gemm);
  SmallVector<unsigned> mLoops, nLoops, kLoops;
  for (auto [loop, range] : llvm::enumerate(view.getLoopSizes())) {
    if (range == 1)
      continue;
    if (gemm.isReductionLoop(loop))
      kLoops.push_back(loop);
    else if (!gemm.getMatchingIndexingMap(columns.operand)
                  .isFunctionOfDim(loop))
      mLoops.push_back(loop);
    else if (!gemm.getMatchingIndexingMap(rows.operand).isFunctionOfDim(loop))
      nLoops.push_back(loop);
    else
      batch.push_back(loop);
  }
  resultStrides = epilogueStrides[gemm.getExtras().size()];
  m = makeGroup(mLoops, view, resultStrides);
  n = makeGroup(nLoops, view, resultStrides);
  k = makeGroup(kLoops, view, rows.strides, /*mayMerge=*/true);
  if (hasLanes && !batch.empty()) {
    this->hasLanes = true;
    LoopGroup lanes = makeGroup(batch, view, rows.strides);
    batch = lanes.outer;
    n = {nLoops, lanes.main, lanes.size, lanes.range,
         n.repeats * n.range.likely};
  }
  for (unsigned loop : batch)
    batchRepeats *= view.getLoopRange(loop).likely;
}

bool GemmShape::isResultTransposed() const {
  return n.getStride(resultStrides) != 1 && m.main != StridedView::kUnitDim &&
         m.getStride(resultStrides) == 1;
}

bool GemmShape::suits(const Microkernel &instruction) const {
  return !(instruction.unit->mode && callsLibrary) &&
         instruction.accepts({rows.elementType, columns.elementType, sumType,
                              rows.isUnsigned, columns.isUnsigned});
}

Type GemmShape::getOperandType(const Microkernel &instruction) const {
  if (instruction.operandBits == 0)
    return sumType;
  return isa<FloatType>(sumType)
             ? rows.elementType
             : IntegerType::get(sumType.getContext(), instruction.operandBits);
}

bool GemmShape::hasWholeGroups(const Factor &factor,
                               const Microkernel &instruction) const {
  return instruction.group == 1 ||
         (ShapedType::isStatic(k.size) && k.size % instruction.group == 0 &&
          k.getStride(factor.strides) == 1);
}
