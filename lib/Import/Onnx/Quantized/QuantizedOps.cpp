//===- QuantizedOps.cpp - ONNX's own quantized ops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"
#include "Import/Onnx/Ops/Reduction.h"

namespace mlir::fuse::importer {

/// `zero` is optional.
template <typename OpTy>
static Tensor createScaled(Builder &builder, const Tensor &input,
                           const Tensor &scale, const Tensor &zero, Type type,
                           ArrayRef<NamedAttribute> attributes = {}) {
  if (!input)
    return {};
  SmallVector<Tensor> operands = {input, scale};
  if (zero)
    operands.push_back(zero);
  return builder.createOp<OpTy>(input.getShape(), type, operands, attributes);
}

static LogicalResult requireBytes(Builder &builder, ArrayRef<Tensor> inputs) {
  for (const Tensor &input : inputs)
    if (!input.getElementType().isInteger(8))
      return builder.fail("needs 8-bit integers, but has an input of type {0}",
                          input.getElementType());
  return success();
}

/// A scale or zero point for all of `input`, or for each place along `axis`, in
/// a shape that broadcasts to it. One that is absent stays so.
static Tensor alignWithAxis(Builder &builder, const Tensor &parameter,
                            const Tensor &input, int64_t axis) {
  if (!parameter || getProduct(parameter.getShape()) == 1)
    return builder.reshape(parameter, {});
  if (axis < 0 || failed(requireShape(builder, parameter, input.getSize(axis),
                                      "a scale or zero point")))
    return builder.fail(
        "needs one scale and one zero point for an input of shape {0}",
        toString(input.getShape()));
  Shape shape(input.getRank() - axis, 1);
  shape.front() = parameter.getSize(0);
  return builder.reshape(parameter, shape);
}

//===----------------------------------------------------------------------===//
// QuantizeLinear and its kin
//===----------------------------------------------------------------------===//

template <typename OpTy>
static LogicalResult importScaled(Builder &builder, Node &node,
                                  const Tensor &input, Type otherwise) {
  Tensor scale = node.getInput(1), zero = node.getInput(2);
  int64_t block = node.getInt("block_size", 0);
  FailureOr<Type> type = node.getInt("output_dtype", 0)
                             ? node.getDataType("output_dtype")
                             : otherwise;
  // The axis of a single scale means nothing, and may lie outside the input.
  bool isSingle = block == 0 && getProduct(scale.getShape()) == 1;
  FailureOr<int64_t> axis = node.getInt("axis", 1);
  axis = isSingle ? FailureOr<int64_t>(-1)
                  : node.normalizeAxis(*axis, input.getRank());
  if (failed(type) || failed(axis))
    return failure();
  if (block == 0)
    return node.setOutput(createScaled<OpTy>(
        builder, input, alignWithAxis(builder, scale, input, *axis),
        alignWithAxis(builder, zero, input, *axis), *type));

  if (block < 0 || block > INT32_MAX)
    return builder.fail("cannot have blocks of {0}", block);
  Shape counts(input.getShape());
  counts[*axis] = ceilDiv(counts[*axis], block);
  if (failed(requireShape(builder, scale, counts, "a scale")) ||
      failed(requireShape(builder, zero, counts, "a zero point")))
    return failure();
  SmallVector<int64_t> blocks(input.getRank(), 1);
  blocks[*axis] = block;
  return node.setOutput(createScaled<OpTy>(
      builder, input, scale, zero, *type,
      builder.getNamedAttr("blocks", builder.getDenseI64ArrayAttr(blocks))));
}

static Type getUnsignedByte(Builder &builder) {
  return builder.getIntegerType(8, /*isSigned=*/false);
}

static LogicalResult importQuantizeLinear(Builder &builder, Node &node) {
  // The first is for f8 only, and the division is never narrower than f32.
  node.getInt("saturate", 1);
  node.getInt("precision", 0);
  Tensor input = node.getInput(0), zero = node.getInput(2);
  if (!input.isFloat())
    input = builder.convert(input, builder.getF32Type());
  return importScaled<QuantizeOp>(builder, node, input,
                                  zero ? zero.getElementType()
                                       : getUnsignedByte(builder));
}

static LogicalResult importDequantizeLinear(Builder &builder, Node &node) {
  return importScaled<DequantizeOp>(builder, node, node.getInput(0),
                                    node.getInput(1).getElementType());
}

static LogicalResult importDynamicQuantizeLinear(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireFloats(builder, input)))
    return failure();
  auto getBound = [&](Combiner combiner) {
    return builder.reshape(
        reduce(builder, combiner, input, getAxesFrom(0, input)), {});
  };
  Tensor low = apply<MinOp>(builder, getBound(Combiner::Min), 0),
         high = apply<MaxOp>(builder, getBound(Combiner::Max), 0);
  Tensor scale =
      apply<DivOp>(builder, apply<SubOp>(builder, high, low), UINT8_MAX);
  scale = select(builder, compare(builder, Predicate::Equal, scale, 0),
                 getScalarLike(scale, 1), scale);
  Type type = getUnsignedByte(builder);
  Tensor zero = createScaled<QuantizeOp>(builder, apply<NegOp>(builder, low),
                                         scale, {}, type);
  return success(succeeded(node.setOutput(createScaled<QuantizeOp>(
                     builder, input, scale, zero, type))) &&
                 succeeded(node.setOutput(scale, 1)) &&
                 succeeded(node.setOutput(zero, 2)));
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// A scale or zero point of a matmul's factor, in a shape that broadcasts to
/// it. It is the same all along the sum.
static Tensor alignWithFactor(Builder &builder, Tensor parameter,
                              const Tensor &factor, bool isLeft) {
  if (!parameter || getProduct(parameter.getShape()) == 1)
    return builder.reshape(parameter, {});
  if (failed(requireMinRank(builder, factor, 2)))
    return {};
  if (parameter.getRank() == 1 && isLeft)
    parameter = builder.reshape(parameter, {parameter.getSize(0), 1});
  Shape shape(factor.getShape());
  shape[factor.getRank() - (isLeft ? 1 : 2)] = 1;
  if (failed(requireBroadcastsTo(builder, parameter, shape,
                                 "a scale or zero point")))
    return {};
  return builder.stretch(parameter, shape);
}

/// The bytes of `input` less their optional zero point, as i32.
static Tensor center(Builder &builder, const Tensor &input,
                     const Tensor &zero) {
  if (failed(requireBytes(builder, input)) ||
      failed(requireSameType(builder, {input, zero})))
    return {};
  return zero ? apply<SubOp>(builder, widen(builder, input),
                             widen(builder, zero))
              : widen(builder, input);
}

static LogicalResult importMatMulInteger(Builder &builder, Node &node) {
  auto getFactor = [&](size_t index) {
    Tensor factor = node.getInput(index);
    return center(
        builder, factor,
        alignWithFactor(builder, node.getInput(index + 2), factor, index == 0));
  };
  Tensor lhs = getFactor(0);
  return node.setOutput(
      multiply(builder, lhs, getFactor(1), builder.getI32Type()));
}

static LogicalResult importConvInteger(Builder &builder, Node &node) {
  Tensor image = node.getInput(0), weights = node.getInput(1);
  if (failed(requireMinRank(builder, weights, 3)))
    return failure();
  image = center(builder, image,
                 alignWithAxis(builder, node.getInput(2), image, -1));
  weights = center(builder, weights,
                   alignWithAxis(builder, node.getInput(3), weights, 0));
  return node.setOutput(convolve(builder, node, image, weights, {}));
}

/// The input `index` of a QLinear op, which its scale and zero point follow, as
/// floats.
static Tensor
getDequantized(Builder &builder, Node &node, size_t index,
               function_ref<Tensor(const Tensor &, const Tensor &)> align) {
  Tensor input = node.getInput(index);
  if (failed(requireBytes(builder, input)))
    return {};
  Tensor scale = align(node.getInput(index + 1), input);
  return createScaled<DequantizeOp>(builder, input, scale,
                                    align(node.getInput(index + 2), input),
                                    builder.getF32Type());
}

/// The input `index` is the result's scale, and the next its zero point.
static LogicalResult setQuantizedOutput(Builder &builder, Node &node,
                                        size_t index, const Tensor &result) {
  Tensor scale = builder.getScalar(node.getInput(index), "the result's scale"),
         zero = node.getInput(index + 1);
  Type type = (zero ? zero : node.getInput(0)).getElementType();
  if (zero && !(zero = builder.getScalar(zero, "the result's zero point")))
    return failure();
  return node.setOutput(
      createScaled<QuantizeOp>(builder, result, scale, zero, type));
}

static LogicalResult importQLinearMatMul(Builder &builder, Node &node) {
  auto getFactor = [&](size_t index) {
    return getDequantized(builder, node, index,
                          [&](const Tensor &parameter, const Tensor &factor) {
                            return alignWithFactor(builder, parameter, factor,
                                                   index == 0);
                          });
  };
  Tensor lhs = getFactor(0);
  return setQuantizedOutput(
      builder, node, 6,
      multiply(builder, lhs, getFactor(3), builder.getF32Type()));
}

/// Likewise, with a scale for each place along `axis`, or with -1 only one.
static Tensor getDequantized(Builder &builder, Node &node, size_t index,
                             int64_t axis = -1) {
  if (!node.getInput(index) || !node.getInput(index + 1))
    return builder.fail("lacks its input {0}, or the scale after that", index);
  return getDequantized(builder, node, index,
                        [&](const Tensor &parameter, const Tensor &input) {
                          return alignWithAxis(builder, parameter, input, axis);
                        });
}

/// A bias of integers has the scales of both factors.
static Tensor dequantizeBias(Builder &builder, Node &node, const Tensor &bias) {
  return createScaled<DequantizeOp>(
      builder, bias,
      apply<MulOp>(builder,
                   builder.getScalar(node.getInput(1), "the first scale"),
                   node.getInput(4)),
      {}, builder.getF32Type());
}

static LogicalResult importQLinearConv(Builder &builder, Node &node) {
  if (failed(requireMinRank(builder, node.getInput(3), 3)))
    return failure();
  Tensor image = getDequantized(builder, node, 0),
         weights = getDequantized(builder, node, 3, /*axis=*/0),
         bias = node.getInput(8);
  if (bias && !(bias = dequantizeBias(builder, node, bias)))
    return failure();
  return setQuantizedOutput(builder, node, 6,
                            convolve(builder, node, image, weights, bias));
}

//===----------------------------------------------------------------------===//
// What ONNX Runtime's quantizer writes between those
//===----------------------------------------------------------------------===//

static LogicalResult importQGemm(Builder &builder, Node &node) {
  if (failed(requireMinRank(builder, node.getInput(3), 2)))
    return failure();
  Tensor lhs =
      getGemmFactor(builder, node, getDequantized(builder, node, 0), "transA");
  Tensor rhs = getGemmFactor(
      builder, node,
      getDequantized(builder, node, 3, node.getInt("transB", 0) == 0),
      "transB");
  Tensor result = multiply(builder, lhs, rhs, builder.getF32Type());
  if (Tensor bias = node.getInput(6))
    result = apply<AddOp>(builder, result, dequantizeBias(builder, node, bias));
  result = scale(builder, result, node.getFloat("alpha", 1));
  return node.getInput(7) ? setQuantizedOutput(builder, node, 7, result)
                          : node.setOutput(result);
}

template <typename OpTy>
static LogicalResult importQLinearBinary(Builder &builder, Node &node) {
  if (!node.getInput(6))
    return builder.fail("lacks the result's scale");
  Tensor lhs = getDequantized(builder, node, 0);
  return setQuantizedOutput(
      builder, node, 6,
      apply<OpTy>(builder, lhs, getDequantized(builder, node, 3)));
}

static LogicalResult importQLinearGlobalAveragePool(Builder &builder,
                                                    Node &node) {
  Tensor image = getDequantized(builder, node, 0);
  if (!image || failed(requireMinRank(builder, image, 3)))
    return failure();
  SmallVector<int64_t> axes = getAxesFrom(2, image);
  if (node.getInt("channels_last", 0))
    axes.back() = 1;
  return setQuantizedOutput(builder, node, 3, reduceMean(builder, image, axes));
}

void addQuantizedOps(OpTable &table) {
  table["ConvInteger"] = {importConvInteger, 2, 4};
  table["DequantizeLinear"] = {importDequantizeLinear, 2, 3};
  table["DynamicQuantizeLinear"] = {importDynamicQuantizeLinear, 1, 1};
  table["MatMulInteger"] = {importMatMulInteger, 2, 4};
  table["QLinearConv"] = {importQLinearConv, 8, 9};
  table["QLinearMatMul"] = {importQLinearMatMul, 8, 8};
  table["QuantizeLinear"] = {importQuantizeLinear, 2, 3};
  table["com.microsoft.QGemm"] = {importQGemm, 6, 9, /*minOpset=*/1};
  table["com.microsoft.QLinearAdd"] = {importQLinearBinary<AddOp>, 2, 8,
                                       /*minOpset=*/1};
  table["com.microsoft.QLinearGlobalAveragePool"] = {
      importQLinearGlobalAveragePool, 5, 5, /*minOpset=*/1};
  table["com.microsoft.QLinearMul"] = {importQLinearBinary<MulOp>, 2, 8,
                                       /*minOpset=*/1};
}

} // namespace mlir::fuse::importer
