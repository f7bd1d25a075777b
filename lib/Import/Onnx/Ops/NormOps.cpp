//===- NormOps.cpp - Normalizations and softmax ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"
#include "Import/Onnx/Ops/Reduction.h"

namespace mlir::fuse::importer {

static double getEpsilon(Node &node) { return node.getFloat("epsilon", 1e-5F); }

static Tensor createInverseDeviation(Builder &builder, const Tensor &variance,
                                     double epsilon) {
  return apply<DivOp>(
      builder, getScalarLike(variance, 1),
      apply<SqrtOp>(builder, apply<AddOp>(builder, variance, epsilon)));
}

namespace {
struct Normalized {
  Tensor values, mean, inverseDeviation;
};
} // namespace

/// Scales `input` to a mean square of 1 along the axes from `axis` on, after
/// subtracting the mean if it `isCentered`.
static Normalized normalize(Builder &builder, Tensor input, int64_t axis,
                            double epsilon, bool isCentered) {
  if (!input)
    return {};
  SmallVector<int64_t> axes = getAxesFrom(axis, input);
  Tensor mean;
  if (isCentered) {
    // The mean deviation from a first mean is that one's rounding error, which
    // would be all that is left of a flat row.
    mean = reduceMean(builder, input, axes);
    mean = apply<AddOp>(
        builder, mean,
        reduceMean(builder, apply<SubOp>(builder, input, mean), axes));
    input = apply<SubOp>(builder, input, mean);
  }
  Tensor factor = createInverseDeviation(
      builder, reduceMean(builder, apply<MulOp>(builder, input, input), axes),
      epsilon);
  return {apply<MulOp>(builder, input, factor), mean, factor};
}

/// `values * scale + bias`, in the type of `values`. The bias is optional.
static Tensor applyAffine(Builder &builder, const Tensor &values,
                          const Tensor &scale, const Tensor &bias) {
  if (!values)
    return {};
  Type type = values.getElementType();
  Tensor result = apply<MulOp>(builder, values, builder.convert(scale, type));
  return bias ? apply<AddOp>(builder, result, builder.convert(bias, type))
              : result;
}

//===----------------------------------------------------------------------===//
// Over the last axes
//===----------------------------------------------------------------------===//

/// The type that the statistics have at least.
static FailureOr<Type> getStashType(Builder &builder, Node &node) {
  if (!node.hasAttr("stash_type"))
    return Type(builder.getF32Type());
  FailureOr<Type> type = node.getDataType("stash_type");
  if (succeeded(type) && !isa<FloatType>(*type))
    return builder.fail("needs a float for 'stash_type', but has {0}", *type);
  return type;
}

/// The graph op for a norm over the last axis.
static Tensor createRowNorm(Builder &builder, const Tensor &input, Tensor scale,
                            Tensor bias, double offset, bool isCentered) {
  scale = builder.stretch(scale, input.getShape());
  bias = builder.stretch(bias, input.getShape());
  NamedAttribute epsilon = builder.getNamedAttr(
      "epsilon", builder.getF32FloatAttr(static_cast<float>(offset)));
  if (!isCentered)
    return builder.createOp<RmsNormOp>(input.getShape(), input.getElementType(),
                                       {input, scale}, epsilon);
  return builder.createOp<LayerNormOp>(
      input.getShape(), input.getElementType(),
      {input, scale, bias ? bias : getScalarLike(input, 0)}, epsilon);
}

/// LayerNormalization if it `isCentered`, and RMSNormalization otherwise.
template <bool isCentered>
static LogicalResult importNorm(Builder &builder, Node &node) {
  Tensor input = node.getInput(0), scale = node.getInput(1),
         bias = node.getInput(2);
  FailureOr<int64_t> axis = node.getAxis(-1, input.getRank());
  FailureOr<Type> stashType = getStashType(builder, node);
  if (failed(axis) || failed(stashType) ||
      failed(requireFloats(builder, node.getInputs())) ||
      (isCentered && failed(requireSameType(builder, node.getInputs()))) ||
      failed(
          requireBroadcastsTo(builder, scale, input.getShape(), "a scale")) ||
      failed(requireBroadcastsTo(builder, bias, input.getShape(), "a bias")))
    return failure();

  Type type = scale.getElementType();
  bool hasStatistics = isCentered && (node.hasOutput(1) || node.hasOutput(2));
  if (*axis == input.getRank() - 1 && !hasStatistics && !stashType->isF64() &&
      type == input.getElementType())
    return node.setOutput(createRowNorm(builder, input, scale, bias,
                                        getEpsilon(node), isCentered));

  Tensor wide = stashType->isF64() ? builder.convert(input, *stashType)
                                   : widen(builder, input);
  auto [values, mean, inverseDeviation] =
      normalize(builder, wide, *axis, getEpsilon(node), isCentered);
  if (hasStatistics &&
      (failed(node.setOutput(builder.convert(mean, *stashType), 1)) ||
       failed(
           node.setOutput(builder.convert(inverseDeviation, *stashType), 2))))
    return failure();
  return node.setOutput(
      builder.convert(applyAffine(builder, values, scale, bias), type));
}

/// SkipLayerNormalization if it `isCentered`, and otherwise its simplified kin,
/// which has no beta.
template <bool isCentered>
static LogicalResult importSkipNorm(Builder &builder, Node &node) {
  Tensor input = node.getInput(0), scale = node.getInput(2),
         beta = isCentered ? node.getInput(3) : Tensor(),
         bias = node.getInput(3 + isCentered);
  if (failed(requireFloats(builder, input)) ||
      failed(requireSameType(builder, node.getInputs())) ||
      failed(requireMinRank(builder, input, 1)))
    return failure();
  for (const Tensor &other : node.getInputs().drop_front())
    if (failed(requireBroadcastsTo(builder, other, input.getShape(), "inputs")))
      return failure();
  Tensor sum =
      apply<AddOp>(builder, bias ? apply<AddOp>(builder, input, bias) : input,
                   node.getInput(1));
  if (failed(node.setOutput(sum, 3)))
    return failure();
  return node.setOutput(createRowNorm(
      builder, sum, scale, beta, node.getFloat("epsilon", 1e-12F), isCentered));
}

/// The sum of the embeddings of words, positions and segments, normalized.
static LogicalResult importEmbedNorm(Builder &builder, Node &node) {
  Tensor words = node.getInput(0), segments = node.getInput(1),
         scale = node.getInput(5), bias = node.getInput(6),
         mask = node.getInput(7), positions = node.getInput(8);
  if (words.getRank() != 2 || !node.getInput(2) || !node.getInput(3) ||
      !scale || !bias || (segments && !node.getInput(4)))
    return builder.fail("needs a matrix of tokens, a table for each kind of "
                        "index, a scale and a bias");
  auto embed = [&](size_t table, const Tensor &indices) -> Tensor {
    if (node.getInput(table).getRank() != 2)
      return builder.fail("its input {0} must be a matrix", table);
    return gather(builder, node.getInput(table), indices, 0);
  };
  Type index = builder.getI32Type();
  Tensor sum = apply<AddOp>(
      builder, embed(2, words),
      embed(3, positions ? positions
                         : builder.count(0, {1, words.getSize(1)}, index)));
  if (segments)
    sum = apply<AddOp>(builder, sum, embed(4, segments));
  if (failed(node.setOutput(sum, 2)) || failed(requireFloats(builder, sum)) ||
      failed(requireSameType(builder, {sum, scale, bias})) ||
      failed(requireShape(builder, mask, words.getShape(), "a mask")) ||
      failed(requireShape(builder, scale, sum.getShape().back(), "a scale")) ||
      failed(requireShape(builder, bias, sum.getShape().back(), "a bias")))
    return failure();
  // It only says whether the next output is used.
  (void)node.getInt("mask_index_type", 0);
  Tensor lengths =
      mask ? builder.reshape(
                 reduce(builder, Combiner::Sum,
                        builder.convert(
                            compare(builder, Predicate::Equal, mask, 1), index),
                        {1}),
                 words.getSize(0))
           : builder.broadcast(Tensor::getScalar(index, 0), words.getSize(0));
  if (failed(node.setOutput(lengths, 1)))
    return failure();
  return node.setOutput(createRowNorm(builder, sum, scale, bias,
                                      node.getFloat("epsilon", 1e-12F),
                                      /*isCentered=*/true));
}

/// Softmax and LogSoftmax.
template <typename OpTy>
static LogicalResult importSoftmax(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  // Before opset 13, the axis and all that follow it count as one.
  bool flattens = node.getOpset() < 13;
  FailureOr<int64_t> axis = node.getAxis(flattens ? 1 : -1, input.getRank());
  if (failed(axis) || failed(requireFloats(builder, input)))
    return failure();
  Shape shape(input.getShape());
  if (flattens) {
    shape.truncate(*axis);
    shape.push_back(getProduct(input.getShape().drop_front(*axis)));
  }
  Tensor result = builder.createOp<OpTy>(
      shape, input.getElementType(), {builder.reshape(input, shape)},
      builder.getNamedAttr("axis", builder.getI64IntegerAttr(*axis)));
  return node.setOutput(builder.reshape(result, input.getShape()));
}

//===----------------------------------------------------------------------===//
// By channel
//===----------------------------------------------------------------------===//

/// Checks that all inputs are floats, and that those after the first have the
/// given `shape`.
static LogicalResult checkLists(Builder &builder, Node &node,
                                ArrayRef<Size> shape) {
  for (const Tensor &list : node.getInputs().drop_front())
    if (failed(requireShape(builder, list, shape, "parameters")))
      return failure();
  return requireFloats(builder, node.getInputs());
}

/// Sets the output to `values * scale + bias`, with a pair for each channel.
static LogicalResult setScaledOutput(Builder &builder, Node &node,
                                     const Tensor &values, Tensor scale,
                                     Tensor bias) {
  Tensor input = node.getInput(0);
  scale = alignWithChannels(builder, scale, input.getRank());
  bias = alignWithChannels(builder, bias, input.getRank());
  if (!bias)
    return failure();
  return node.setOutput(builder.convert(
      applyAffine(builder, values, scale, bias), input.getElementType()));
}

/// The four lists become two, which fold if they are constants.
static LogicalResult importBatchNormalization(Builder &builder, Node &node) {
  // Before opset 14, the further outputs are what asks for training.
  if (node.getInt("training_mode", 0) || node.hasOutput(1))
    return builder.fail("is in training mode, which is not supported");
  Tensor input = node.getInput(0);
  if (failed(requireMinRank(builder, input, 1)))
    return failure();
  // With `spatial` = 0, each place in an image has parameters of its own. Some
  // exporters set it, and still give one for each channel.
  Shape shape(input.getShape().drop_front());
  if (node.getInt("spatial", 1) || node.getInput(1).getRank() == 1)
    shape.resize(1, 1);
  if (failed(checkLists(builder, node, shape)))
    return failure();
  Tensor wide = widen(builder, input);
  if (!wide)
    return failure();

  auto getList = [&](size_t index) {
    return builder.convert(node.getInput(index), wide.getElementType());
  };
  Tensor scale = getList(1), bias = getList(2), mean = getList(3);
  Tensor factor = apply<MulOp>(
      builder, scale,
      createInverseDeviation(builder, getList(4), getEpsilon(node)));
  Tensor shift =
      apply<SubOp>(builder, bias, apply<MulOp>(builder, mean, factor));
  return setScaledOutput(builder, node, wide, factor, shift);
}

static LogicalResult importInstanceNormalization(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireMinRank(builder, input, 2)) ||
      failed(checkLists(builder, node, input.getSize(1))))
    return failure();
  Normalized normalized = normalize(builder, widen(builder, input), 2,
                                    getEpsilon(node), /*isCentered=*/true);
  return setScaledOutput(builder, node, normalized.values, node.getInput(1),
                         node.getInput(2));
}

static LogicalResult importGroupNormalization(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  int64_t groups = node.getInt("num_groups", 0);
  FailureOr<Type> stashType = getStashType(builder, node);
  if (failed(stashType) || failed(requireMinRank(builder, input, 2)))
    return failure();
  if (groups < 1 || groups > INT32_MAX)
    return builder.fail("cannot have {0} groups", groups);
  Shape grouped(input.getShape());
  grouped[1] = floorDiv(grouped[1], groups);
  grouped.insert(grouped.begin() + 1, groups);
  // Before opset 21, a group's channels share their scale and bias.
  Shape parameters = {groups, node.getOpset() < 21 ? 1 : grouped[2]};
  if (failed(builder.unify(grouped[2] * groups, input.getSize(1),
                           "the channels of all groups and of the input")) ||
      failed(checkLists(builder, node, getProduct(parameters))))
    return failure();
  parameters.resize(grouped.size() - 1, 1);
  Tensor wide = stashType->isF64() ? builder.convert(input, *stashType)
                                   : widen(builder, input);
  Normalized normalized = normalize(builder, builder.reshape(wide, grouped), 2,
                                    getEpsilon(node), /*isCentered=*/true);
  Tensor result = applyAffine(builder, normalized.values,
                              builder.reshape(node.getInput(1), parameters),
                              builder.reshape(node.getInput(2), parameters));
  return node.setOutput(builder.reshape(
      builder.convert(result, input.getElementType()), input.getShape()));
}

void addNormOps(OpTable &table) {
  table["BatchNormalization"] = {importBatchNormalization, 5, 5};
  table["GroupNormalization"] = {importGroupNormalization, 3, 3, 18};
  table["InstanceNormalization"] = {importInstanceNormalization, 3, 3};
  table["LayerNormalization"] = {importNorm</*isCentered=*/true>, 2, 3};
  table["LogSoftmax"] = {importSoftmax<LogSoftmaxOp>, 1, 1};
  table["RMSNormalization"] = {importNorm</*isCentered=*/false>, 2, 2};
  // ONNX Runtime has this one in both domains.
  for (StringRef name : {"SimplifiedLayerNormalization",
                         "com.microsoft.SimplifiedLayerNormalization"})
    table[name] = {importNorm</*isCentered=*/false>, 2, 2, /*minOpset=*/1};
  table["com.microsoft.EmbedLayerNormalization"] = {importEmbedNorm, 1, 9,
                                                    /*minOpset=*/1};
  table["com.microsoft.SkipLayerNormalization"] = {
      importSkipNorm</*isCentered=*/true>, 3, 5, /*minOpset=*/1};
  table["com.microsoft.SkipSimplifiedLayerNormalization"] = {
      importSkipNorm</*isCentered=*/false>, 3, 4, /*minOpset=*/1};
  table["Softmax"] = {importSoftmax<SoftmaxOp>, 1, 1};
}

} // namespace mlir::fuse::importer
