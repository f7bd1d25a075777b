//===- Arithmetic.h - Shorthands for formulas on tensors ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_ARITHMETIC_H
#define FUSE_LIB_IMPORT_ONNX_OPS_ARITHMETIC_H

#include "Import/Onnx/Symbolic/Fold.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse::importer {

// Like the methods of `Builder`, these functions pass a null tensor on.

/// A scalar of the element type of `like`.
inline Tensor getScalarLike(const Tensor &like, double value) {
  return like ? Tensor::getScalar(like.getElementType(), value) : Tensor();
}

/// The elementwise graph op `OpTy`. A number takes the type of its partner.
template <typename OpTy>
Tensor apply(Builder &builder, const Tensor &input) {
  return builder.createElementwise<OpTy>({input});
}
template <typename OpTy>
Tensor apply(Builder &builder, const Tensor &lhs, const Tensor &rhs) {
  return builder.createElementwise<OpTy>({lhs, rhs});
}
template <typename OpTy>
Tensor apply(Builder &builder, const Tensor &lhs, double rhs) {
  return apply<OpTy>(builder, lhs, getScalarLike(lhs, rhs));
}

/// The scalar op `OpTy` on the elements of floats, for functions that have no
/// graph op.
template <typename OpTy>
Tensor applyMath(Builder &builder, ArrayRef<Tensor> inputs) {
  if (failed(builder.broadcastShapes(inputs)))
    return {};
  if (Tensor known = foldElementwise(builder, OpTy::getOperationName(), inputs))
    return known;
  return builder.createMap(inputs.front().getElementType(), inputs,
                           [](ImplicitLocOpBuilder &body, ValueRange elements) {
                             return OpTy::create(body, elements).getResult();
                           });
}

Tensor compare(Builder &builder, Predicate predicate, const Tensor &lhs,
               const Tensor &rhs);
inline Tensor compare(Builder &builder, Predicate predicate, const Tensor &lhs,
                      double rhs) {
  return compare(builder, predicate, lhs, getScalarLike(lhs, rhs));
}

inline Tensor select(Builder &builder, const Tensor &condition,
                     const Tensor &onTrue, const Tensor &onFalse) {
  return builder.createElementwise<SelectOp>({condition, onTrue, onFalse});
}

/// Combines `inputs` from left to right with the graph op `OpTy`.
template <typename OpTy>
Tensor combine(Builder &builder, ArrayRef<Tensor> inputs) {
  FailureOr<Shape> shape = builder.broadcastShapes(inputs);
  if (failed(shape))
    return {};
  // With each input stretched first, no partial result needs to be.
  Tensor result = builder.stretch(inputs.front(), *shape);
  for (const Tensor &input : inputs.drop_front())
    result = apply<OpTy>(builder, result, builder.stretch(input, *shape));
  return result;
}

/// `input * factor`; nothing for a factor of 1.
Tensor scale(Builder &builder, const Tensor &input, double factor);

/// `size` as a scalar of the given type.
Tensor convertSize(Builder &builder, const Size &size, Type elementType);

/// `input` in a type that `arith` takes, and that suits intermediate results:
/// f32 for narrower floats, and i32 for narrower integers and booleans.
Tensor widen(Builder &builder, const Tensor &input);

/// Reshapes a `list` whose first dimension is the channels, so that it
/// broadcasts along the second dimension of a tensor of the given rank.
Tensor alignWithChannels(Builder &builder, const Tensor &list, int64_t rank);

//===----------------------------------------------------------------------===//
// Checks of inputs, which an absent one passes
//===----------------------------------------------------------------------===//

LogicalResult requireFloats(Builder &builder, ArrayRef<Tensor> inputs);
LogicalResult requireSameType(Builder &builder, ArrayRef<Tensor> inputs);
LogicalResult requireMinRank(Builder &builder, const Tensor &input,
                             int64_t rank);
/// `what` names the input in the message.
LogicalResult requireShape(Builder &builder, const Tensor &input,
                           ArrayRef<Size> shape, StringRef what);
/// Requires that `input` broadcasts to `shape`, and stretches none of it.
LogicalResult requireBroadcastsTo(Builder &builder, const Tensor &input,
                                  ArrayRef<Size> shape, StringRef what);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_ARITHMETIC_H
