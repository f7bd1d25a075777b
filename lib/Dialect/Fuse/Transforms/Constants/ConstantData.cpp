//===- ConstantData.cpp - The raw elements of constant tensors ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"

#include "Support/SubBytes.h"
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
  if (isSubByte(type))
    data.packedType = resource.getType();
  if (isPacked(resource.getType(), data.borrowed.size()))
    return data;
  size_t size = getElementSize(type);
  if (data.borrowed.size() % size != 0 ||
      llvm::size(data.borrowed) / static_cast<int64_t>(size) !=
          attribute.getNumElements())
    return std::nullopt;
  return data;
}

ArrayRef<char> ConstantData::getBytes() const {
  if (ShapedType type = std::exchange(packedType, nullptr)) {
    unpacked.resize(type.getNumElements());
    unpackElements(type, borrowed, unpacked.data());
  }
  return unpacked.empty() ? borrowed : ArrayRef(unpacked);
}

static DenseElementsAttr createDense(ShapedType type, ArrayRef<char> bytes) {
  if (type.getElementType().isInteger(1))
    return DenseElementsAttr::get(
        type, ArrayRef<bool>(SmallVector<bool>(bytes.begin(), bytes.end())));
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

TypedAttr fuse::getUniformConstant(Value tensor) {
  std::optional<ConstantData> data = ConstantData::get(tensor);
  if (!data || data->getBytes().empty())
    return nullptr;
  Type type = getElementTypeOrSelf(tensor);
  ArrayRef<char> bytes = data->getBytes();
  size_t size = ConstantData::getElementSize(type);
  if (bytes.drop_front(size) != bytes.drop_back(size))
    return nullptr;
  auto element =
      createDense(RankedTensorType::get({}, type), bytes.take_front(size))
          .getSplatValue<Attribute>();
  return arith::ConstantOp::isBuildableWith(element, type)
             ? cast<TypedAttr>(element)
             : nullptr;
}

TypedAttr fuse::createConstant(ShapedType type, AsmResourceBlob elements,
                               StringRef name) {
  Type element = type.getElementType();
  size_t count =
      elements.getData().size() / ConstantData::getElementSize(element);
  if (count <= kSmallElements)
    return createDense(type, elements.getData());
  if (!isSubByte(element))
    return DenseResourceElementsAttr::get(type, name, std::move(elements));
  AsmResourceBlob packed = HeapAsmResourceBlob::allocate(
      llvm::divideCeil(count, countPerByte(element)), 1);
  packElements(element, elements.getData(), packed.getMutableData());
  return DenseResourceElementsAttr::get(type, name, std::move(packed));
}
