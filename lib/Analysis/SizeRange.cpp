//===- SizeRange.cpp - The values that a size may take --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/SizeRange.h"

#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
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
  /// Inputs take their hints if `usesHints`. Otherwise, or if they have none,
  /// they take the `guess`, or without that any value.
  Evaluator(bool usesHints, std::optional<int64_t> guess)
      : usesHints(usesHints), guess(guess) {}

  ConstantIntRanges evaluate(Size size, unsigned depth = 64);

private:
  ConstantIntRanges evaluateOp(Value value, unsigned depth);

  bool usesHints;
  std::optional<int64_t> guess;
  DenseMap<Value, ConstantIntRanges> results;
};
} // namespace

ConstantIntRanges Evaluator::evaluate(Size size, unsigned depth) {
  // No buffer has more bytes.
  constexpr int64_t kMaxSize = int64_t(1) << 56;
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
    return between(0, kMaxSize);
  int64_t limit =
      lookUp(function, size, kSizeLimitsAttrName).value_or(kMaxSize);
  std::optional<int64_t> value =
      usesHints ? lookUp(function, size, kSizeHintsAttrName) : std::nullopt;
  if (!value && guess)
    value = std::min(*guess, limit);
  return value ? between(*value, *value) : between(0, limit);
}

ConstantIntRanges Evaluator::evaluateOp(Value value, unsigned depth) {
  if (auto known = results.find(value); known != results.end())
    return known->second;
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
  auto getValue = [&](std::optional<int64_t> guess) -> std::optional<int64_t> {
    std::optional<APInt> value =
        Evaluator(/*usesHints=*/true, guess).evaluate(size).getConstantValue();
    if (!value)
      return std::nullopt;
    return std::max<int64_t>(value->getSExtValue(), 1);
  };
  return {Evaluator(/*usesHints=*/false, std::nullopt)
              .evaluate(size)
              .smax()
              .getSExtValue(),
          getValue(kLikely).value_or(kLikely), getValue(1).value_or(1),
          getValue(std::nullopt).has_value()};
}
