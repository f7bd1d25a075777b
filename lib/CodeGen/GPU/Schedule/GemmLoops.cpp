//===- GemmLoops.cpp - The roles of a gemm's loops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Schedule/GemmLoops.h"

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "CodeGen/GPU/Kernels/Launch.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

GemmLoops::GemmLoops(GemmOp gemm, bool swap) : view(gemm), swap(swap) {
  auto uses = [&](unsigned factor, unsigned loop) {
    auto isAlong = [&](OpOperand &operand) {
      return view.getMap(operand).isFunctionOfDim(loop);
    };
    return isAlong(gemm->getOpOperand(factor)) ||
           llvm::any_of(gemm.getParameters(factor), isAlong);
  };
  for (auto [loop, size] : llvm::enumerate(view.getLoopSizes()))
    if (size != 1)
      (gemm.isReductionLoop(loop)  ? k
       : !uses(getColumns(), loop) ? m
       : !uses(getRows(), loop)    ? n
                                   : batch)
          .push_back(loop);

  // Weights are arranged to suit the other operands.
  auto isConstant = [&](unsigned factor) {
    return isWholeConstant(gemm->getOperand(factor));
  };
  auto getGuide = [&](unsigned factor) -> OpOperand & {
    return isConstant(factor) ? view.getInits().front()
                              : gemm->getOpOperand(factor);
  };
  sortByStride(m, view, getGuide(getRows()));
  sortByStride(n, view, getGuide(getColumns()));
  sortByStride(k, view, gemm->getOpOperand(isConstant(0) && !isConstant(1)));
}

double GemmLoops::countLikely(ArrayRef<unsigned> loops) const {
  // Of several dynamic sizes, all but one are mostly a small batch.
  double count = 1;
  bool hasGuess = false;
  for (unsigned loop : llvm::reverse(loops)) {
    SizeRange range = view.getLoopRange(loop);
    count *= static_cast<double>(
        hasGuess || loops.data() == batch.data() ? range.fewest : range.likely);
    hasGuess |= !range.isKnown();
  }
  return count;
}

bool GemmLoops::isAdjacent(unsigned operand, ArrayRef<unsigned> loops) const {
  return !loops.empty() &&
         getStaticLoopStrides(
             cast<ShapedType>(view->getOperand(operand).getType()),
             view.getMaps()[operand])[loops.back()] == 1;
}

Type cuda::getMatrixType(GemmOp gemm) {
  Type lhs = gemm.getDecodedType(0), rhs = gemm.getDecodedType(1);
  auto isByte = [](Type type) {
    return type.isInteger() && !type.isInteger(1) &&
           type.getIntOrFloatBitWidth() <= 8;
  };
  if (gemm.getAccumulatorType().isInteger(32))
    return isByte(lhs) && isByte(rhs) ? IntegerType::get(gemm.getContext(), 8)
                                      : Type();
  if (isByte(lhs))
    std::swap(lhs, rhs);
  return gemm.getAccumulatorType().isF32() && (lhs.isF16() || lhs.isBF16()) &&
                 (rhs == lhs || isByte(rhs))
             ? lhs
             : Type();
}

Type cuda::getOperandType(GemmOp gemm, ScheduleAttr schedule) {
  return schedule.getInstruction() == kMatrixInstruction
             ? getMatrixType(gemm)
             : gemm.getAccumulatorType();
}

int64_t cuda::countThreads(ScheduleAttr schedule) {
  return schedule.getBlockM() / schedule.getTileM() *
         (schedule.getBlockN() / schedule.getTileN()) * kWarpSize;
}

int64_t cuda::countStageBytes(GemmOp gemm, ScheduleAttr schedule) {
  return schedule.getStages() * (schedule.getBlockM() + schedule.getBlockN()) *
         schedule.getBlockK() * getElementBytes(getOperandType(gemm, schedule));
}

int64_t cuda::countSumBytes(GemmOp gemm, ScheduleAttr schedule) {
  int64_t rows = schedule.getBlockM(), columns = schedule.getBlockN();
  return (rows * columns + std::max(rows, columns) * kSumPadding) *
         getElementBytes(gemm.getAccumulatorType());
}
