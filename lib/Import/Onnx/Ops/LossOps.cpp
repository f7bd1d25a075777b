//===- LossOps.cpp - Classification losses --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::importer {

static constexpr int64_t kClassAxis = 1;

static LogicalResult checkInputs(Builder &builder, Node &node) {
  Tensor scores = node.getInput(0), labels = node.getInput(1),
         weights = node.getInput(2);
  if (failed(requireFloats(builder, scores)) ||
      failed(requireMinRank(builder, scores, 2)) ||
      failed(requireSameType(builder, {scores, weights})))
    return failure();
  Type labelType = labels.getElementType();
  if (!labelType.isInteger(32) && !labelType.isInteger(64))
    return builder.fail("needs labels of type i32 or i64, but has {0}",
                        labelType);
  Shape samples(scores.getShape());
  samples.erase(samples.begin() + kClassAxis);
  return success(succeeded(requireShape(builder, labels, samples, "labels")) &&
                 succeeded(requireShape(
                     builder, weights, scores.getSize(kClassAxis), "weights")));
}

/// The element of `table` for each of the `labels`. The table has classes along
/// `axis`, and any other dimensions are those of the labels.
static Tensor lookUp(Builder &builder, const Tensor &table, int64_t axis,
                     const Tensor &labels) {
  if (!table)
    return {};
  return builder.createMap(
      table.getElementType(), {labels},
      [&](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        // Labels do not count from the end: a negative one is out of range.
        Value label = arith::MinUIOp::create(
            body, elements[0],
            arith::ConstantIntOp::create(body, INT64_MAX, 64));
        SmallVector<Value> indices;
        for (int64_t loop : llvm::seq(table.getRank() - 1))
          indices.push_back(linalg::IndexOp::create(body, loop));
        indices.insert(indices.begin() + axis,
                       createCheckedIndex(
                           body, label, builder.getIndex(table.getSize(axis))));
        return tensor::ExtractOp::create(body, builder.getValue(table),
                                         indices);
      });
}

/// Weighs and reduces the losses that `getLosses` gives for valid labels.
static Tensor createLoss(Builder &builder, Node &node,
                         function_ref<Tensor(const Tensor &)> getLosses) {
  StringRef reduction = node.getString("reduction", "mean");
  if (reduction != "mean" && reduction != "sum" && reduction != "none")
    return builder.fail("has the unknown 'reduction' '{0}'", reduction);

  Tensor labels = builder.convert(node.getInput(1), builder.getI64Type());
  Tensor isIgnored;
  if (node.hasAttr("ignore_index"))
    isIgnored = compare(builder, Predicate::Equal, labels,
                        convertSize(builder, node.getInt("ignore_index", 0),
                                    builder.getI64Type()));
  auto zeroIgnored = [&](const Tensor &values) {
    return isIgnored
               ? select(builder, isIgnored, getScalarLike(values, 0), values)
               : values;
  };
  labels = zeroIgnored(labels);

  Tensor losses = getLosses(labels), weights = getScalarLike(losses, 1);
  if (Tensor table = node.getInput(2)) {
    weights = widen(builder, lookUp(builder, table, 0, labels));
    losses = apply<MulOp>(builder, losses, weights);
  }
  losses = zeroIgnored(losses);
  if (!losses || reduction == "none")
    return losses;

  SmallVector<int64_t> axes = getAxesFrom(0, losses);
  auto sum = [&](const Tensor &terms) {
    return builder.reshape(reduce(builder, Combiner::Sum, terms, axes), {});
  };
  Tensor total = sum(losses);
  if (reduction == "sum")
    return total;
  return apply<DivOp>(
      builder, total,
      sum(builder.broadcast(zeroIgnored(weights), losses.getShape())));
}

static LogicalResult importNegativeLogLikelihoodLoss(Builder &builder,
                                                     Node &node) {
  if (failed(checkInputs(builder, node)))
    return failure();
  Tensor scores = node.getInput(0);
  Tensor loss = createLoss(builder, node, [&](const Tensor &labels) {
    return apply<NegOp>(
        builder, widen(builder, lookUp(builder, scores, kClassAxis, labels)));
  });
  return node.setOutput(builder.convert(loss, scores.getElementType()));
}

/// Stores the log-probabilities of all classes only if they are an output.
static LogicalResult importSoftmaxCrossEntropyLoss(Builder &builder,
                                                   Node &node) {
  if (failed(checkInputs(builder, node)))
    return failure();
  Tensor scores = node.getInput(0), wide = widen(builder, scores);
  Type type = scores.getElementType();
  Tensor largest = reduce(builder, Combiner::Max, wide, kClassAxis);
  Tensor shifted = apply<SubOp>(builder, wide, largest);
  Tensor logSum =
      apply<LogOp>(builder, reduce(builder, Combiner::Sum,
                                   apply<ExpOp>(builder, shifted), kClassAxis));
  if (node.hasOutput(1) &&
      failed(node.setOutput(
          builder.convert(apply<SubOp>(builder, shifted, logSum), type), 1)))
    return failure();

  Tensor loss = createLoss(builder, node, [&](const Tensor &labels) {
    Tensor score = widen(builder, lookUp(builder, scores, kClassAxis, labels));
    Tensor gap =
        apply<SubOp>(builder, dropAxes(builder, largest, kClassAxis), score);
    return apply<AddOp>(builder, gap, dropAxes(builder, logSum, kClassAxis));
  });
  return node.setOutput(builder.convert(loss, type));
}

void addLossOps(OpTable &table) {
  table["NegativeLogLikelihoodLoss"] = {importNegativeLogLikelihoodLoss, 2, 3};
  table["SoftmaxCrossEntropyLoss"] = {importSoftmaxCrossEntropyLoss, 2, 3};
}

} // namespace mlir::fuse::importer
