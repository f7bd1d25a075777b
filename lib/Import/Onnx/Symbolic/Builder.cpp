//===- Builder.cpp - Builds IR for tensors of symbolic shapes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Builder.h"

#include "Import/Onnx/Symbolic/Fold.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::importer {

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

static DenseElementsAttr getConstantAttr(const Tensor &tensor) {
  Type type = tensor.getElementType();
  if (!tensor.isFloat())
    return DenseElementsAttr::get(
        tensor.getType(),
        llvm::map_to_vector(tensor.getElements(), [&](const Size &element) {
          return APInt(64, element.getConstantTerm())
              .trunc(type.getIntOrFloatBitWidth());
        }));
  return DenseElementsAttr::get(
      tensor.getType(),
      llvm::map_to_vector(tensor.getElements(), [&](const Size &element) {
        return roundFloat(type, decodeFloat(element));
      }));
}

Value Builder::createKnown(const Tensor &tensor) {
  if (areConstant(tensor.getElements()))
    return arith::ConstantOp::create(*this, getConstantAttr(tensor));
  Type type = tensor.getElementType();
  SmallVector<Value> elements = llvm::map_to_vector(
      tensor.getElements(), [&](const Size &element) -> Value {
        if (!tensor.isFloat())
          return arith::IndexCastOp::create(*this, type, getIndex(element));
        if (!element.isConstant())
          return getIndex(element);
        return arith::ConstantOp::create(
            *this, getFloatAttr(type, decodeFloat(element)));
      });
  return tensor::FromElementsOp::create(*this, tensor.getType(), elements);
}

Value Builder::getValue(const Tensor &tensor) {
  Tensor::Storage &storage = *tensor.storage;
  if (!storage.value)
    storage.value = tensor.isKnown()
                        ? createKnown(tensor)
                        : arith::ConstantOp::create(*this, storage.weight);
  return storage.value;
}

Tensor Builder::wrap(Value value, ArrayRef<Size> shape) {
  auto type = cast<RankedTensorType>(value.getType());
  SmallVector<int64_t> typeShape = getTypeShape(shape);
  if (type.getShape() != ArrayRef(typeShape))
    value = tensor::CastOp::create(*this, type.clone(typeShape), value);
  return Tensor(value, shape);
}

Value Builder::createEmpty(ArrayRef<Size> shape, Type elementType) {
  return tensor::EmptyOp::create(*this, getMixed(shape), elementType);
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

static bool areAllSet(ArrayRef<Tensor> tensors) {
  return llvm::all_of(
      tensors, [](const Tensor &tensor) { return static_cast<bool>(tensor); });
}

Tensor Builder::createOp(StringRef name, ArrayRef<Size> shape, Type elementType,
                         ArrayRef<Tensor> operands,
                         ArrayRef<NamedAttribute> attributes) {
  if (!areAllSet(operands))
    return {};
  OperationState state(getLoc(), name);
  for (const Tensor &operand : operands)
    state.addOperands(getValue(operand));
  state.addTypes(RankedTensorType::get(getTypeShape(shape), elementType));
  state.addAttributes(attributes);
  return Tensor(OpBuilder::create(state)->getResult(0), shape);
}

FailureOr<Shape> Builder::broadcastShapes(ArrayRef<Tensor> tensors) {
  if (!areAllSet(tensors))
    return failure();
  FailureOr<Shape> shape = Shape();
  for (const Tensor &tensor : tensors)
    if (succeeded(shape))
      shape = broadcastShapes(*shape, tensor.getShape());
  return shape;
}

Tensor Builder::createElementwise(StringRef name, ArrayRef<Tensor> operands,
                                  Type elementType,
                                  ArrayRef<NamedAttribute> attributes) {
  FailureOr<Shape> shape = broadcastShapes(operands);
  if (failed(shape))
    return {};
  if (Tensor known = foldElementwise(*this, name, operands, attributes))
    return known;
  SmallVector<Tensor> stretched = stretchAll(operands, *shape);
  if (!elementType)
    elementType = operands.back().getElementType();
  Tensor result = createOp(name, *shape, elementType, stretched, attributes);

  // Scores are scaled or capped by a few ops before they meet their mask.
  constexpr unsigned kMaxRecipeDepth = 6;
  unsigned depth = 0;
  for (const Tensor &operand : stretched)
    if (operand && operand.storage->recipe)
      depth = std::max(depth, operand.storage->recipe->depth);
  if (result && depth > 0 && depth < kMaxRecipeDepth)
    result.setRecipe({[=, attributes = attributes.vec()](
                          Builder &builder, ArrayRef<Size> target) {
                        return builder.createOp(
                            name, target, elementType,
                            builder.stretchAll(stretched, target), attributes);
                      },
                      depth + 1});
  return result;
}

Tensor Builder::createGeneric(ArrayRef<Size> shape, Type elementType,
                              ArrayRef<Tensor> inputs, ArrayRef<AffineMap> maps,
                              BodyFn body) {
  if (!areAllSet(inputs))
    return {};
  SmallVector<Value> values = llvm::map_to_vector(
      inputs, [&](const Tensor &input) { return getValue(input); });
  Value empty = createEmpty(shape, elementType);
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(getMultiDimIdentityMap(shape.size()));
  SmallVector<utils::IteratorType> iterators(shape.size(),
                                             utils::IteratorType::parallel);
  // A copy enters the body, so that this builder stays before the generic.
  OpBuilder copy = *this;
  auto generic = linalg::GenericOp::create(
      copy, getLoc(), empty.getType(), values, empty, allMaps, iterators,
      [&](OpBuilder &nested, Location loc, ValueRange arguments) {
        ImplicitLocOpBuilder inner(loc, nested);
        linalg::YieldOp::create(inner, body(inner, arguments.drop_back()));
      });
  return Tensor(generic.getResult(0), shape);
}

AffineMap Builder::getBroadcastMap(ArrayRef<Size> shape, ArrayRef<Size> loops) {
  SmallVector<AffineExpr> results;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    size_t loop = loops.size() - shape.size() + dim;
    bool stretches = size == 1 && loops[loop] != 1;
    results.push_back(stretches ? getAffineConstantExpr(0)
                                : getAffineDimExpr(loop));
  }
  return AffineMap::get(loops.size(), 0, results, getContext());
}

Tensor Builder::createMap(Type elementType, ArrayRef<Tensor> inputs,
                          BodyFn body) {
  FailureOr<Shape> shape = broadcastShapes(inputs);
  if (failed(shape))
    return {};
  SmallVector<AffineMap> maps;
  for (const Tensor &input : inputs)
    maps.push_back(getBroadcastMap(input.getShape(), *shape));
  return createGeneric(*shape, elementType, stretchAll(inputs, *shape), maps,
                       body);
}

} // namespace mlir::fuse::importer
