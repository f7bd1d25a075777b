//===- Tensor.cpp - The values of a graph that is being imported ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Tensor.h"

#include "llvm/ADT/APSInt.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;

Tensor::Tensor(Value value, ArrayRef<Size> shape)
    : storage(std::make_shared<Storage>()) {
  storage->elementType = cast<ShapedType>(value.getType()).getElementType();
  storage->shape = Shape(shape);
  storage->value = value;
}

Tensor::Tensor(ElementsAttr weight) : storage(std::make_shared<Storage>()) {
  storage->elementType = weight.getElementType();
  storage->shape = Shape(weight.getShapedType().getShape());
  storage->weight = weight;
}

Tensor::Tensor(Type elementType, ArrayRef<Size> shape,
               std::vector<Size> elements)
    : storage(std::make_shared<Storage>()) {
  storage->elementType = elementType;
  storage->shape = Shape(shape);
  auto isNotNext = [](const Size &first, const Size &second) {
    return second != first + 1;
  };
  if ((elementType.isInteger(32) || elementType.isInteger(64)) &&
      !elements.empty() && isLine(shape) &&
      std::adjacent_find(elements.begin(), elements.end(), isNotNext) ==
          elements.end())
    storage->countStart = elements.front();
  storage->elements = std::move(elements);
}

Tensor Tensor::getScalar(Type elementType, double value) {
  if (isa<FloatType>(elementType))
    return Tensor(elementType, {}, {encodeFloat(elementType, value)});
  APSInt integer(elementType.getIntOrFloatBitWidth(),
                 !elementType.isSignlessInteger() || elementType.isInteger(1));
  bool isExact = false;
  APFloat(value).convertToInteger(integer, APFloat::rmTowardZero, &isExact);
  return Tensor(elementType, {}, {integer.getExtValue()});
}

Tensor Tensor::getList(MLIRContext *context, ArrayRef<Size> elements) {
  return Tensor(IntegerType::get(context, 64), Size(llvm::size(elements)),
                elements.vec());
}

RankedTensorType Tensor::getType() const {
  return RankedTensorType::get(getTypeShape(getShape()), getElementType());
}

const Size &Tensor::getElement(ArrayRef<int64_t> position) const {
  int64_t offset = 0;
  for (auto [size, index] :
       llvm::zip_equal(getShape(), position.take_back(getRank())))
    if (size != 1)
      offset = offset * size.getConstantTerm() + index;
  return getElements()[offset];
}

std::optional<double> Tensor::getScalarValue() const {
  if (!isKnown() || getElements().size() != 1 || !getElements()[0].isConstant())
    return std::nullopt;
  const Size &element = getElements()[0];
  return isFloat() ? decodeFloat(element)
                   : static_cast<double>(element.getConstantTerm());
}

bool importer::isSmall(ArrayRef<Size> shape) {
  uint64_t count = 1;
  for (const Size &size : shape) {
    if (!size.isConstant())
      return false;
    count = llvm::SaturatingMultiply<uint64_t>(count, size.getConstantTerm());
  }
  return count <= kMaxKnownElements;
}

Tensor importer::tabulate(Type elementType, ArrayRef<Size> shape,
                          function_ref<Size(ArrayRef<int64_t>)> getElement) {
  std::vector<Size> elements(getProduct(shape).getConstantTerm());
  SmallVector<int64_t> position(shape.size());
  for (Size &element : elements) {
    element = getElement(position);
    for (auto [index, size] :
         llvm::zip(llvm::reverse(position), llvm::reverse(shape))) {
      if (++index < size.getConstantTerm())
        break;
      index = 0;
    }
  }
  return Tensor(elementType, shape, std::move(elements));
}

Size importer::encodeInteger(Type type, int64_t value) {
  if (type.isInteger(1))
    return value != 0;
  if (type.isUnsignedInteger())
    return static_cast<int64_t>(value &
                                llvm::maxUIntN(type.getIntOrFloatBitWidth()));
  return llvm::SignExtend64(value, type.getIntOrFloatBitWidth());
}
