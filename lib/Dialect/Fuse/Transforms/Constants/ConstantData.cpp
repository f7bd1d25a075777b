//===- ConstantData.cpp - The raw elements of constant tensors ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::fuse;

arith::ConstantOp fuse::getConstantBehindReshapes(Value value) {
  while (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<arith::ConstantOp>();
}

size_t ConstantData::getElementSize(Type type) {
  if (type.isIndex())
    return sizeof(int64_t);
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), CHAR_BIT);
}

std::optional<ConstantData> ConstantData::get(Value value) {
  arith::ConstantOp constant = getConstantBehindReshapes(value);
  auto elements =
      constant ? dyn_cast<ElementsAttr>(constant.getValue()) : ElementsAttr();
  if (!elements)
    return std::nullopt;
  // A cast through a dynamic shape can claim elements that are not there.
  auto type = cast<ShapedType>(value.getType());
  if (type.hasStaticShape() &&
      type.getNumElements() != elements.getNumElements())
    return std::nullopt;
  return get(elements);
}

std::optional<ConstantData> ConstantData::get(ElementsAttr attribute) {
  Type type = attribute.getElementType();
  if (!type.isIntOrIndexOrFloat())
    return std::nullopt;

  ConstantData data;
  if (auto dense = dyn_cast<DenseElementsAttr>(attribute)) {
    data.splat = dense.isSplat();
    if (!type.isInteger(1))
      data.borrowed = dense.getRawData();
    else if (data.splat)
      data.unpacked = {static_cast<char>(dense.getSplatValue<bool>())};
    else
      llvm::append_range(data.unpacked, dense.getValues<bool>());
    return data;
  }

  auto resource = dyn_cast<DenseResourceElementsAttr>(attribute);
  if (!resource)
    return std::nullopt;
  data.borrowed = resource.getData();
  size_t size = getElementSize(type);
  if (data.borrowed.size() % size != 0 ||
      llvm::size(data.borrowed) / static_cast<int64_t>(size) !=
          attribute.getNumElements())
    return std::nullopt;
  return data;
}
