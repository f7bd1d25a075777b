//===- ConvOps.cpp - Conv -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "Import/Onnx/Ops/Window.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace mlir::fuse::importer {

namespace {
struct Convolution {
  Tensor image, weights;
  Window window;
  int64_t groups;

  Shape getShape() const {
    return getResultShape({image.getSize(0), weights.getSize(0)}, window);
  }
  /// Pads the image itself, so that the window has no padding left.
  void applyPadding(Builder &builder) {
    image = padImage(builder, image, window, getScalarLike(image, 0));
    for (WindowAxis &axis : window)
      axis.padBefore = axis.padAfter = 0;
  }
};
} // namespace

static Tensor createConv2D(Builder &builder, Convolution conv) {
  Shape shape = conv.getShape();
  if (!llvm::all_of(conv.window, [](const WindowAxis &axis) {
        return axis.padBefore.isConstant() && axis.padAfter.isConstant();
      }))
    conv.applyPadding(builder);
  if (!conv.image)
    return {};

  const WindowAxis &y = conv.window[0], &x = conv.window[1];
  auto padding = llvm::map_to_vector(
      Shape{y.padBefore, x.padBefore, y.padAfter, x.padAfter},
      [](const Size &width) { return width.getConstantTerm(); });
  auto getList = [&](StringRef name, ArrayRef<int64_t> values) {
    return builder.getNamedAttr(name, builder.getDenseI64ArrayAttr(values));
  };
  return builder.createOp<Conv2DOp>(
      shape, conv.image.getElementType(), {conv.image, conv.weights},
      {getList("strides", {y.stride, x.stride}),
       getList("dilations", {y.dilation, x.dilation}),
       getList("padding", padding),
       builder.getNamedAttr("groups", builder.getI64IntegerAttr(conv.groups))});
}

/// Treats the input as an image of one row.
static Tensor createConv1D(Builder &builder, Convolution conv) {
  Shape shape = conv.getShape();
  for (Tensor *operand : {&conv.image, &conv.weights}) {
    Shape sizes(operand->getShape());
    sizes.insert(sizes.begin() + 2, 1);
    *operand = builder.reshape(*operand, sizes);
    if (!*operand)
      return {};
  }
  conv.window.insert(conv.window.begin(), WindowAxis{1, 1, 1, 1, 0, 0, 1});
  return builder.reshape(createConv2D(builder, conv), shape);
}

/// Splits `dim` of `shape` into the group and the place in a group.
static Shape splitGroups(ArrayRef<Size> shape, int64_t dim, int64_t groups) {
  Shape split(shape);
  split[dim] = floorDiv(split[dim], groups);
  split.insert(split.begin() + dim, groups);
  return split;
}

/// A `linalg.generic`, which later passes raise as they do any convolution.
static Tensor createConvND(Builder &builder, Convolution conv) {
  Shape shape = conv.getShape();
  Type type = conv.image.getElementType();
  conv.applyPadding(builder);
  auto prepare = [&](const Tensor &operand, int64_t dim) -> Tensor {
    if (!operand)
      return {};
    return builder.reshape(widen(builder, operand),
                           splitGroups(operand.getShape(), dim, conv.groups));
  };
  Tensor image = prepare(conv.image, 1), weights = prepare(conv.weights, 0);
  if (!image)
    return {};

  unsigned numLoops = 0;
  auto addLoop = [&] { return builder.getAffineDimExpr(numLoops++); };
  SmallVector<AffineExpr> resultIndices(shape.size() + 1);
  for (AffineExpr &index : resultIndices)
    index = addLoop();
  AffineExpr channel = addLoop();
  SmallVector<AffineExpr> imageIndices = {resultIndices[0], resultIndices[1],
                                          channel},
                          weightIndices = {resultIndices[1], resultIndices[2],
                                           channel};
  for (auto [axis, position] :
       llvm::zip_equal(conv.window, llvm::drop_begin(resultIndices, 3))) {
    weightIndices.push_back(addLoop());
    imageIndices.push_back(axis.getPosition(position, weightIndices.back()));
  }

  Tensor sums = createReduction(
      builder, getArithKind(Combiner::Sum, image.getElementType()),
      splitGroups(shape, 1, conv.groups), image.getElementType(),
      {image, weights},
      AffineMap::inferFromExprList({imageIndices, weightIndices, resultIndices},
                                   builder.getContext()),
      [](ImplicitLocOpBuilder &body, ValueRange factors) -> Value {
        return ArithBuilder(body, body.getLoc()).mul(factors[0], factors[1]);
      });
  return builder.reshape(builder.convert(sums, type), shape);
}

/// Checks the weights against the image and the attributes of `node`.
static LogicalResult checkWeights(Builder &builder, Node &node,
                                  const Tensor &image, const Tensor &weights,
                                  int64_t groups) {
  if (weights.getRank() != image.getRank())
    return builder.fail("has an input of shape {0}, but weights of shape {1}",
                        toString(image.getShape()),
                        toString(weights.getShape()));
  if (groups < 1 || groups > INT32_MAX)
    return builder.fail("cannot have {0} groups", groups);
  const Size &filters = weights.getSize(0);
  if (failed(builder.unify(image.getSize(1), weights.getSize(1) * groups,
                           "the channels of the input and of the weights")) ||
      failed(builder.unify(filters, floorDiv(filters, groups) * groups,
                           "the numbers of all filters and of grouped ones")))
    return failure();
  if (!node.hasAttr("kernel_shape"))
    return success();
  Shape declared(weights.getShape().take_front(2));
  llvm::append_range(declared, node.getInts("kernel_shape"));
  return requireShape(builder, weights, declared, "weights");
}

Tensor convolve(Builder &builder, const Tensor &image, const Tensor &weights,
                const Window &window, int64_t groups) {
  if (!image || !weights)
    return {};
  auto create = window.size() == 1   ? createConv1D
                : window.size() == 2 ? createConv2D
                                     : createConvND;
  return create(builder, {image, weights, window, groups});
}

Tensor convolve(Builder &builder, Node &node, const Tensor &image,
                const Tensor &weights, const Tensor &bias) {
  int64_t groups = node.getInt("group", 1);
  if (!image || !weights || failed(requireMinRank(builder, image, 3)) ||
      failed(checkWeights(builder, node, image, weights, groups)) ||
      failed(requireShape(builder, bias, weights.getSize(0), "a bias")))
    return {};
  FailureOr<Window> window = readWindow(
      builder, node, weights.getShape().drop_front(2), /*roundsUp=*/false);
  if (failed(window))
    return {};

  Tensor result = convolve(builder, image, weights, *window, groups);
  if (bias)
    result = apply<AddOp>(builder, result,
                          alignWithChannels(builder, bias, image.getRank()));
  return result;
}

static LogicalResult importConv(Builder &builder, Node &node) {
  if (failed(requireFloats(builder, node.getInput(0))) ||
      failed(requireSameType(builder, node.getInputs())))
    return failure();
  return node.setOutput(convolve(builder, node, node.getInput(0),
                                 node.getInput(1), node.getInput(2)));
}

void addConvOps(OpTable &table) { table["Conv"] = {importConv, 2, 3}; }

} // namespace mlir::fuse::importer
