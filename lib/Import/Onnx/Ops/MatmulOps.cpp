//===- MatmulOps.cpp - MatMul, Gemm and MatMulInteger ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"

#include <cmath>

namespace mlir::fuse::importer {

static FailureOr<Shape> getProductShape(Builder &builder, const Tensor &lhs,
                                        const Tensor &rhs) {
  if (failed(requireMinRank(builder, lhs, 1)) ||
      failed(requireMinRank(builder, rhs, 1)))
    return failure();
  ArrayRef<Size> left = lhs.getShape(), right = rhs.getShape();
  if (failed(builder.unify(left.back(), right.take_back(2).front(),
                           "the inner sizes")))
    return failure();
  auto getBatches = [](ArrayRef<Size> shape) {
    return shape.drop_back(std::min<size_t>(shape.size(), 2));
  };
  FailureOr<Shape> shape =
      builder.broadcastShapes(getBatches(left), getBatches(right));
  if (failed(shape))
    return failure();
  if (left.size() > 1)
    shape->push_back(left.drop_back().back());
  if (right.size() > 1)
    shape->push_back(right.back());
  return shape;
}

/// The product of the given `shape`, to which the factors stretch in all but
/// their inner dimension.
static Tensor createProduct(Builder &builder, const Tensor &lhs,
                            const Tensor &rhs, ArrayRef<Size> shape,
                            Type elementType) {
  Shape left(shape), right(shape);
  if (rhs.getRank() > 1)
    left.pop_back();
  left.push_back(lhs.getShape().back());
  if (lhs.getRank() > 1)
    right.erase(right.end() - std::min<int64_t>(rhs.getRank(), 2));
  right.insert(right.end() - (rhs.getRank() > 1),
               rhs.getShape().take_back(2).front());
  return builder.createOp<MatmulOp>(
      shape, elementType,
      {builder.stretch(lhs, left), builder.stretch(rhs, right)});
}

Tensor multiply(Builder &builder, const Tensor &lhs, const Tensor &rhs,
                Type elementType) {
  if (!lhs || !rhs)
    return {};
  FailureOr<Shape> shape = getProductShape(builder, lhs, rhs);
  if (failed(shape))
    return {};
  Tensor product = createProduct(builder, lhs, rhs, *shape, elementType);
  // With dynamic rows and columns, it grows faster than its factors do.
  if (product && lhs.getRank() > 1 && rhs.getRank() > 1 &&
      !shape->back().isConstant() && !shape->end()[-2].isConstant())
    product.setRecipe({[=](Builder &later, ArrayRef<Size> target) {
      return createProduct(later, lhs, rhs, target, elementType);
    }});
  return product;
}

static LogicalResult importMatMul(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  Tensor lhs = node.getInput(0);
  return node.setOutput(
      multiply(builder, lhs, node.getInput(1), lhs.getElementType()));
}

Tensor getGemmFactor(Builder &builder, Node &node, const Tensor &factor,
                     StringRef transposeAttr) {
  if (!factor)
    return {};
  if (factor.getRank() != 2)
    return builder.fail("needs matrices, but has an input of shape {0}",
                        toString(factor.getShape()));
  return node.getInt(transposeAttr, 0) ? builder.transpose(factor, {1, 0})
                                       : factor;
}

static LogicalResult importGemm(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  Type type = node.getInput(0).getElementType();
  double alpha = node.getFloat("alpha", 1), beta = node.getFloat("beta", 1);
  for (double factor : {alpha, beta})
    if (type.isInteger() &&
        (factor != std::trunc(factor) || std::abs(factor) > INT32_MAX))
      return builder.fail("cannot scale integers by {0}", factor);

  Tensor lhs = getGemmFactor(builder, node, node.getInput(0), "transA");
  Tensor rhs = getGemmFactor(builder, node, node.getInput(1), "transB");
  // A narrow float could overflow before it is scaled.
  bool isNarrow = type.isF16() || type.isBF16();
  Tensor result =
      scale(builder,
            multiply(builder, lhs, rhs, isNarrow ? builder.getF32Type() : type),
            alpha);
  Tensor bias = node.getInput(2);
  if (!result ||
      failed(requireBroadcastsTo(builder, bias, result.getShape(), "a bias")))
    return failure();
  if (bias && beta != 0) {
    bias = builder.convert(bias, result.getElementType());
    result = apply<AddOp>(builder, result, scale(builder, bias, beta));
  }
  return node.setOutput(builder.convert(result, type));
}

void addMatmulOps(OpTable &table) {
  table["Gemm"] = {importGemm, 2, 3};
  table["MatMul"] = {importMatMul, 2, 2};
}

} // namespace mlir::fuse::importer
