//===- Products.cpp - The types in which graph ops sum products -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Products.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

LogicalResult fuse::verifyFactorTypes(Operation *op) {
  Type lhs = getElementTypeOrSelf(op->getOperand(0));
  Type rhs = getElementTypeOrSelf(op->getOperand(1));
  if (isa<FloatType>(lhs) != isa<FloatType>(rhs))
    return op->emitOpError()
           << "cannot multiply " << lhs << " by " << rhs
           << ": cast one operand, so that both are floats or "
              "both are integers";
  return success();
}

Type fuse::getSumType(Operation *op) {
  Type lhs = getElementTypeOrSelf(op->getOperand(0));
  Type rhs = getElementTypeOrSelf(op->getOperand(1));
  Type result = getElementTypeOrSelf(op->getResult(0));
  unsigned width =
      std::max(lhs.getIntOrFloatBitWidth(), rhs.getIntOrFloatBitWidth());
  Builder builder(op->getContext());
  if (isa<FloatType>(lhs))
    return width == 64 || result.isF64() ? builder.getF64Type()
                                         : builder.getF32Type();
  bool resultHoldsMore = result.isInteger(64) || isa<FloatType>(result);
  return builder.getIntegerType(
      width == 64 || (width == 32 && resultHoldsMore) ? 64 : 32);
}
