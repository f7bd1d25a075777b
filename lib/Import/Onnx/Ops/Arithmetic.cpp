//===- Arithmetic.cpp - Shorthands for formulas on tensors ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Arithmetic.h"

namespace mlir::fuse::importer {

Tensor compare(Builder &builder, Predicate predicate, const Tensor &lhs,
               const Tensor &rhs) {
  return builder.createElementwise<CompareOp>(
      {lhs, rhs}, builder.getI1Type(),
      builder.getNamedAttr(
          "predicate", PredicateAttr::get(builder.getContext(), predicate)));
}

Tensor scale(Builder &builder, const Tensor &input, double factor) {
  return factor == 1 ? input : apply<MulOp>(builder, input, factor);
}

Tensor convertSize(Builder &builder, const Size &size, Type elementType) {
  return builder.convert(Tensor(builder.getI64Type(), {}, {size}), elementType);
}

Tensor widen(Builder &builder, const Tensor &input) {
  if (!input || input.getElementType().getIntOrFloatBitWidth() >= 32)
    return input;
  return builder.convert(input, input.isFloat() ? Type(builder.getF32Type())
                                                : builder.getI32Type());
}

Tensor alignWithChannels(Builder &builder, const Tensor &list, int64_t rank) {
  if (!list || rank < 2)
    return list;
  Shape shape(list.getShape());
  shape.resize(rank - 1, 1);
  return builder.reshape(list, shape);
}

LogicalResult requireFloats(Builder &builder, ArrayRef<Tensor> inputs) {
  for (const Tensor &input : inputs)
    if (input && !input.isFloat())
      return builder.fail("needs floats, but has an input of type {0}",
                          input.getElementType());
  return success();
}

LogicalResult requireSameType(Builder &builder, ArrayRef<Tensor> inputs) {
  Type first = inputs.front().getElementType();
  for (const Tensor &input : inputs)
    if (input && input.getElementType() != first)
      return builder.fail("needs inputs of one type, but has {0} and {1}",
                          first, input.getElementType());
  return success();
}

LogicalResult requireMinRank(Builder &builder, const Tensor &input,
                             int64_t rank) {
  if (!input || input.getRank() >= rank)
    return success();
  return builder.fail("needs an input of rank {0} or more, but has {1}", rank,
                      toString(input.getShape()));
}

LogicalResult requireShape(Builder &builder, const Tensor &input,
                           ArrayRef<Size> shape, StringRef what) {
  if (!input)
    return success();
  if (input.getRank() != llvm::size(shape))
    return builder.fail("needs {0} of shape {1}, but has {2}", what,
                        toString(shape), toString(input.getShape()));
  for (auto [size, wanted] : llvm::zip_equal(input.getShape(), shape))
    if (failed(builder.unify(size, wanted,
                             "the sizes of " + what + " and of the data")))
      return failure();
  return success();
}

LogicalResult requireBroadcastsTo(Builder &builder, const Tensor &input,
                                  ArrayRef<Size> shape, StringRef what) {
  if (!input)
    return success();
  if (input.getRank() > llvm::size(shape))
    return requireShape(builder, input, shape, what);
  for (auto [size, target] :
       llvm::zip(llvm::reverse(input.getShape()), llvm::reverse(shape)))
    if (failed(builder.requireBroadcastsTo(
            size, target, "the sizes of " + what + " and of the data")))
      return failure();
  return success();
}

} // namespace mlir::fuse::importer
