//===- Combiner.cpp - How a reduction joins its elements ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Combiner.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::fuse;

std::optional<Combiner> Combiner::match(linalg::LinalgOp op, OpOperand &init) {
  BlockArgument carried = op.getMatchingBlockArgument(&init);
  Operation *combiner = op.getMatchingYieldValue(&init)->get().getDefiningOp();
  if (!combiner || !combiner->hasOneUse() || !carried.hasOneUse() ||
      *carried.user_begin() != combiner)
    return std::nullopt;
  std::optional<vector::CombiningKind> kind =
      linalg::getCombinerOpKind(combiner);
  std::optional<TypedAttr> neutral =
      kind ? arith::getNeutralElement(combiner) : std::nullopt;
  if (!neutral)
    return std::nullopt;
  return Combiner(*kind, *neutral);
}

Combiner Combiner::getSum(Type type) {
  return {vector::CombiningKind::ADD,
          Builder(type.getContext()).getZeroAttr(type)};
}

Value Combiner::createNeutral(ImplicitLocOpBuilder &b,
                              const Lanes &lanes) const {
  return lanes.spread(b, arith::ConstantOp::create(b, neutral));
}

Value Combiner::combine(ImplicitLocOpBuilder &b, Value lhs, Value rhs) const {
  return vector::makeArithReduction(b, b.getLoc(), kind, lhs, rhs);
}

Value Combiner::narrow(ImplicitLocOpBuilder &b, Value vector,
                       int64_t count) const {
  for (int64_t half = cast<VectorType>(vector.getType()).getNumElements() / 2;
       half >= count; half /= 2) {
    auto getHalf = [&](int64_t start) {
      return vector::ExtractStridedSliceOp::create(b, vector, start, half,
                                                   ArrayRef<int64_t>{1});
    };
    Value low = getHalf(0);
    vector = combine(b, low, getHalf(half));
  }
  return vector;
}

Value Combiner::reduceLanes(ImplicitLocOpBuilder &b, Value vector) const {
  // LLVM 22 miscompiles integer dot products whose lanes are added by halves.
  if (!isa<FloatType>(neutral.getType()))
    return vector::ReductionOp::create(b, kind, vector);
  // LLVM adds floats one after the other, unless it may reorder them. A
  // scalable vector has no halves to spell that out with.
  if (cast<VectorType>(vector.getType()).isScalable())
    return vector::ReductionOp::create(b, kind, vector,
                                       arith::FastMathFlags::reassoc);
  return vector::ExtractOp::create(b, narrow(b, vector, 1), 0);
}
