//===- CompositeOps.cpp - Named subgraphs, and calls to C -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "Dialect/Fuse/IR/DestinationEffects.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;

bool CompositeOp::isValidSymbol(StringRef symbol) {
  return !symbol.empty() && !llvm::isDigit(symbol.front()) &&
         llvm::all_of(symbol,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

static LogicalResult verifySymbol(Operation *op, StringRef symbol) {
  if (!CompositeOp::isValidSymbol(symbol))
    return op->emitOpError()
           << "has the symbol '" << symbol << "', which is not a C identifier";
  return success();
}

LogicalResult CompositeOp::verify() {
  if (getName().empty())
    return emitOpError("needs a name");
  return getSymbolAttr() ? verifySymbol(*this, getSymbolAttr()) : success();
}

LogicalResult CompositeOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto function = symbols.lookupNearestSymbolFrom<func::FuncOp>(
      *this, getDecompositionAttr());
  if (!function || function.isExternal() || !function.isPrivate())
    return emitOpError() << "needs " << getDecompositionAttr()
                         << " to be a private function with a body";
  auto type =
      FunctionType::get(getContext(), getOperandTypes(), getResultTypes());
  if (function.getFunctionType() != type)
    return emitOpError() << "has the type " << type << ", but "
                         << getDecompositionAttr() << " has "
                         << function.getFunctionType();
  Attribute carried = function->getAttr(kNameAttrName);
  if (carried && carried != getNameAttr())
    return emitOpError() << "is named " << getNameAttr() << ", but "
                         << getDecompositionAttr() << " is named " << carried;
  return success();
}

LogicalResult OffloadOp::verify() {
  if (getElementTypes().size() != getNumOperands())
    return emitOpError() << "has " << getNumOperands() << " operands, but "
                         << getElementTypes().size() << " element types";
  return verifySymbol(*this, getSymbol());
}

void OffloadOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  getDestinationEffects(*this, effects);
}

LogicalResult
OffloadOp::reifyResultShapes(OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes) {
  for (Value init : getInits().take_front(getNumResults()))
    shapes.push_back(tensor::getMixedSizes(builder, getLoc(), init));
  return success();
}
