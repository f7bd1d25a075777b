//===- SizeRange.cpp - The values that a size may take --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeRange.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

using namespace mlir;
using namespace mlir::fuse;

static ConstantIntRanges between(int64_t least, int64_t most) {
  return ConstantIntRanges::fromSigned(APInt(64, least), APInt(64, most));
}

/// The entry for an input's `size` in the attribute `name`, if it has one.
static std::optional<int64_t> lookUp(FunctionOpInterface function, Size size,
                                     StringRef name) {
  auto input = cast<BlockArgument>(size.getSource());
  auto values =
      function.getArgAttrOfType<DenseI64ArrayAttr>(input.getArgNumber(), name);
  unsigned index =
      cast<ShapedType>(input.getType()).getDynamicDimIndex(size.getDim());
  if (!values || index >= values.size() || values[index] < 0)
    return std::nullopt;
  return values[index];
}

namespace {
/// Interval arithmetic on the formula of a size.
class Evaluator {
public:
  /// With `isUsual`, inputs take their hints or else any positive size, and
  /// loops are in their first trip.
  explicit Evaluator(bool isUsual) : isUsual(isUsual) {}

  ConstantIntRanges evaluate(Size size, unsigned depth = 64);

private:
  ConstantIntRanges evaluateOp(Value value, unsigned depth);

  bool isUsual;
  DenseMap<Value, ConstantIntRanges> results;
};
} // namespace

ConstantIntRanges Evaluator::evaluate(Size size, unsigned depth) {
  if (!size.isDynamic())
    return between(size.getStatic(), size.getStatic());
  if (!isa<ShapedType>(size.getSource().getType()))
    return evaluateOp(size.getSource(), depth);
  if (Sizes factors = size.getFactors(); !factors.empty()) {
    ConstantIntRanges product = between(1, 1);
    for (Size factor : factors)
      product = intrange::inferMul({product, evaluate(factor, depth)});
    return product;
  }

  auto function = dyn_cast<FunctionOpInterface>(
      size.getSource().getParentBlock()->getParentOp());
  if (!function ||
      !llvm::is_contained(function.getArguments(), size.getSource()))
    return between(isUsual, SizeRange::kUnbounded);
  int64_t limit = lookUp(function, size, kSizeLimitsAttrName)
                      .value_or(SizeRange::kUnbounded);
  std::optional<int64_t> hint = lookUp(function, size, kSizeHintsAttrName);
  return isUsual && hint ? between(*hint, *hint)
                         : between(isUsual && limit > 0, limit);
}

ConstantIntRanges Evaluator::evaluateOp(Value value, unsigned depth) {
  if (auto known = results.find(value); known != results.end())
    return known->second;
  if (isUsual && value.getType().isIndex() && isa<BlockArgument>(value) &&
      isa<LoopLikeOpInterface>(value.getParentBlock()->getParentOp()))
    return between(0, 0);
  // Blocks of rows share what they pack, so one counts as all the rows.
  if (auto block = value.getDefiningOp<arith::MinSIOp>();
      isUsual && block && block->getParentOp()->hasAttr(kRowBlocksAttrName))
    return evaluateOp(block.getLhs(), depth);
  auto result = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (op && depth > 0 && llvm::all_of(op->getOperandTypes(), [](Type type) {
        return type.isIntOrIndex();
      })) {
    SmallVector<ConstantIntRanges> operands;
    for (Value operand : op->getOperands())
      operands.push_back(evaluate(Size::ofIndex(operand), depth - 1));
    op.inferResultRanges(operands,
                         [&](Value own, const ConstantIntRanges &range) {
                           result = own == value ? range : result;
                         });
  }
  return results.try_emplace(value, result).first->second;
}

SizeRange SizeRange::of(Size size) {
  ConstantIntRanges usual = Evaluator(/*isUsual=*/true).evaluate(size);
  int64_t fewest = std::max<int64_t>(usual.smin().getSExtValue(), 1);
  return {fewest,
          std::max(fewest, std::min(kLikely, usual.smax().getSExtValue())),
          Evaluator(/*isUsual=*/false).evaluate(size).smax().getSExtValue()};
}
