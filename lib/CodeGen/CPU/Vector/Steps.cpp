//===- Steps.cpp - How the values of a body change from lane to lane ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::fuse;

Steps::Steps(linalg::LinalgOp op, unsigned loop, ValueRange stillArguments)
    : body(op.getBlock()) {
  for (Value argument : stillArguments)
    steps[argument] = 0;
  for (Operation &inner : *body)
    if (std::optional<int64_t> step = deduce(inner, loop))
      for (Value result : inner.getResults())
        steps[result] = *step;
}

std::optional<int64_t> Steps::lookUp(Value value) const {
  if (value.getParentBlock() != body)
    return 0;
  auto found = steps.find(value);
  return found == steps.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> Steps::deduce(Operation &op, unsigned loop) const {
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return index.getDim() == loop ? 1 : 0;
  if (llvm::all_of(op.getOperands(),
                   [&](Value operand) { return isStill(operand); }))
    return 0;

  // A narrower integer may wrap between two lanes.
  auto isAddress = [](Type type) {
    return type.isIndex() || type.isInteger(64);
  };
  std::optional<int64_t> lhs = lookUp(op.getOperands().front()),
                         rhs = lookUp(op.getOperands().back());
  if (!lhs || !rhs || !llvm::all_of(op.getResultTypes(), isAddress))
    return std::nullopt;
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return lhs;
  if (isa<arith::AddIOp>(op))
    return llvm::checkedAdd(*lhs, *rhs);
  if (isa<arith::SubIOp>(op))
    return llvm::checkedSub(*lhs, *rhs);
  if (isa<arith::MulIOp>(op))
    for (Value operand : op.getOperands())
      if (std::optional<int64_t> factor = getConstantIntValue(operand))
        return llvm::checkedMul(*lhs + *rhs, *factor);
  return std::nullopt;
}
