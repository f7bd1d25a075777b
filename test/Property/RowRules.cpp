//===- RowRules.cpp - Rules that grow a graph by ops on rows --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RowRules.h"

#include <cmath>

namespace mlir::fuse::test {

using Grown = std::optional<Node>;

static bool hasFloatRows(const Node &x) {
  return isa<FloatType>(x.type) && !x.shape.empty();
}

static Type getSumType(Type type) {
  return type.isF16() || type.isBF16() ? Float32Type::get(type.getContext())
                                       : type;
}

/// The relative error of a sum of `count` positive terms.
static double getSumError(int64_t count, Type type) {
  Estimate inexact{1, /*quantum=*/0, 0};
  return estimateReduction(inexact, count, getSumType(type)).error /
         static_cast<double>(std::max<int64_t>(count, 1));
}

static double getLog(Dim dim) {
  return std::log1p(static_cast<double>(dim.size));
}

static Node addAxisOp(GraphBuilder &graph, StringRef name, const Node &x,
                      int64_t axis, const Estimate &estimate) {
  Shape shape = x.shape;
  if (name.starts_with("reduce"))
    shape[axis] = Dim();
  if (graph.chance(50))
    axis -= static_cast<int64_t>(shape.size());
  return graph.addOp(
      name, x.value, shape, x.type, estimate,
      NamedAttribute("axis", graph.getBuilder().getI64IntegerAttr(axis)));
}

static Node addBinary(GraphBuilder &graph, StringRef name, const Node &a,
                      const Node &b, const Estimate &estimate) {
  return graph.addOp(name, {a.value, b.value},
                     broadcast(a.shape, b.shape).value(), a.type, estimate);
}

static int64_t pickAxis(GraphBuilder &graph, const Node &x) {
  return graph.chance(60) ? static_cast<int64_t>(x.shape.size()) - 1
                          : graph.pickBelow(x.shape.size());
}

Grown growReduction(GraphBuilder &graph, const Node &x) {
  if (x.shape.empty() || x.type.isInteger(1))
    return std::nullopt;
  int64_t axis = pickAxis(graph, x);
  int64_t count = x.shape[axis].size;
  Estimate sum = estimateReduction(x.estimate, count, getSumType(x.type));
  if (count == 0 || graph.chance(40))
    return addAxisOp(graph, "reduce_sum", x, axis, sum);
  if (!hasFloatRows(x) || graph.chance(50))
    return addAxisOp(graph, "reduce_max", x, axis, x.estimate);
  return addAxisOp(graph, "reduce_mean", x, axis,
                   estimateFunction(sum, x.estimate.bound,
                                    1 / static_cast<double>(count), x.type));
}

//===----------------------------------------------------------------------===//
// Softmax
//===----------------------------------------------------------------------===//

/// The error also bounds the relative error of a probability, while it is
/// small.
static Estimate estimateLogSoftmax(const Node &x, Dim dim) {
  Estimate result = estimateFunction(
      x.estimate, (2 * x.estimate.bound) + getLog(dim), 2, x.type);
  result.error += getSumError(dim.size, x.type);
  return result;
}

static Estimate estimateSoftmax(const Node &x, Dim dim) {
  return {1, 1, std::expm1(estimateLogSoftmax(x, dim).error)};
}

/// `x` must be f32 or f64. Other rules leave the steps with unknown errors
/// alone.
static Node addSpelledOutSoftmax(GraphBuilder &graph, const Node &x,
                                 int64_t axis) {
  Estimate result = estimateSoftmax(x, x.shape[axis]);
  Estimate unknown{INFINITY, 1, INFINITY};
  Node shifted =
      addBinary(graph, "sub", x,
                addAxisOp(graph, "reduce_max", x, axis, unknown), unknown);
  Node powers = graph.addOp("exp", shifted.value, x.shape, x.type, result);
  return addBinary(graph, "div", powers,
                   addAxisOp(graph, "reduce_sum", powers, axis, unknown),
                   result);
}

static Node addSoftmax(GraphBuilder &graph, const Node &x, int64_t axis) {
  if (x.type == getSumType(x.type) && graph.chance(40))
    return addSpelledOutSoftmax(graph, x, axis);
  return addAxisOp(graph, "softmax", x, axis,
                   estimateSoftmax(x, x.shape[axis]));
}

static Node addCrossEntropy(GraphBuilder &graph, const Node &x) {
  Node labels = graph.addLeaf(x.shape, x.type);
  Estimate term =
      estimateProduct(estimateLogSoftmax(x, x.shape[1]), labels.estimate);
  Estimate loss = estimateReduction(term, x.shape[1].size, getSumType(x.type));
  loss.error += loss.bound * getSumError(x.shape[0].size + 1, x.type);
  return graph.addOp("softmax_cross_entropy", {x.value, labels.value}, Shape(1),
                     x.type, loss);
}

Grown growSoftmax(GraphBuilder &graph, const Node &x) {
  if (!hasFloatRows(x))
    return std::nullopt;
  if (x.shape.size() == 2 && graph.chance(25))
    return addCrossEntropy(graph, x);
  int64_t axis = pickAxis(graph, x);
  Estimate logarithm = estimateLogSoftmax(x, x.shape[axis]);
  if (graph.chance(30))
    return addAxisOp(graph, "log_softmax", x, axis, logarithm);
  Node softmax = addSoftmax(graph, x, axis);
  // The reference takes the logarithm of a probability, which must not
  // underflow.
  if (x.type != getSumType(x.type) || logarithm.bound > 80 || graph.chance(60))
    return softmax;
  return graph.addOp("log", softmax.value, x.shape, x.type, logarithm);
}

//===----------------------------------------------------------------------===//
// Norms and products
//===----------------------------------------------------------------------===//

Grown growNorm(GraphBuilder &graph, const Node &x) {
  if (!hasFloatRows(x))
    return std::nullopt;
  // An epsilon of 1 keeps a constant row well conditioned.
  NamedAttribute epsilon("epsilon", graph.getBuilder().getF32FloatAttr(1));
  Dim dim = x.shape.back();
  double sumError = getSumError(dim.size + 1, x.type);
  double bound =
      std::min(std::sqrt(static_cast<double>(dim.size)), 2 * x.estimate.bound);
  Estimate deviation = x.estimate;
  deviation.error = 2 * (x.estimate.error + (x.estimate.bound * sumError));
  Estimate normal = estimateFunction(deviation, bound, 1 + bound, x.type);
  normal.error += bound * sumError;

  Node scale = graph.addLeaf({graph.chance(85) ? dim : Dim()}, x.type);
  Estimate scaled = estimateProduct(normal, scale.estimate);
  if (graph.chance(40))
    return graph.addOp("rms_norm", {x.value, scale.value}, x.shape, x.type,
                       scaled, epsilon);
  Node bias = graph.addLeaf({dim}, x.type);
  return graph.addOp("layer_norm", {x.value, scale.value, bias.value}, x.shape,
                     x.type, estimateSum(scaled, bias.estimate), epsilon);
}

/// A new right operand for `x`, often behind a transpose.
static Node addRightOperand(GraphBuilder &graph, const Node &x, bool isBatched,
                            Dim columns, double scale) {
  Shape shape(ArrayRef(x.shape).drop_back(isBatched ? 2 : x.shape.size()));
  shape.append({x.shape.back(), columns});
  if (graph.chance(50))
    return graph.addLeaf(shape, x.type, scale);
  auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  std::swap(order.end()[-1], order.end()[-2]);
  Shape swapped = shape;
  std::swap(swapped.end()[-1], swapped.end()[-2]);
  Node source = graph.addLeaf(swapped, x.type, scale);
  return graph.addOp(
      "transpose", source.value, shape, x.type, source.estimate,
      NamedAttribute("permutation",
                     graph.getBuilder().getDenseI64ArrayAttr(order)));
}

static Node addProduct(GraphBuilder &graph, StringRef name, const Node &a,
                       const Node &b, const Estimate &estimate) {
  Shape shape = a.shape;
  shape.back() = b.shape.back();
  return graph.addOp(name, {a.value, b.value}, shape, a.type, estimate);
}

Grown growLogMatmul(GraphBuilder &graph, const Node &x) {
  constexpr int64_t kMaxTerms = 2'000'000;
  Dim columns = graph.pickDim();
  if (!hasFloatRows(x) || x.shape.size() < 2 || x.shape.back().size == 0 ||
      countElements(x.shape) * columns.size > kMaxTerms)
    return std::nullopt;
  // Over such ranges, some of the shifted sums underflow.
  double scale = graph.pick({1, 64, 512});
  Node factor = graph.addScalar(scale, x.type);
  Node a = addBinary(graph, "mul", x, factor,
                     estimateProduct(x.estimate, factor.estimate));
  if (!isTestable(a.estimate, a.type))
    return std::nullopt;
  Node b = addRightOperand(graph, a, graph.chance(50), columns, scale);
  Estimate term = estimateSum(a.estimate, b.estimate);
  Estimate result =
      estimateFunction(term, term.bound + getLog(x.shape.back()), 1, x.type);
  result.error += getSumError(x.shape.back().size, x.type);
  return addProduct(graph, "log_matmul", a, b, result);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

static Dim pickSize(GraphBuilder &graph, std::initializer_list<int64_t> sizes) {
  return {graph.pick(sizes), graph.pickDim().isDynamic};
}

static Node addLayer(GraphBuilder &graph, const Node &x, Dim columns,
                     bool isBatched = false) {
  Node weight = addRightOperand(graph, x, isBatched, columns, /*scale=*/0.125);
  return addProduct(
      graph, "matmul", x, weight,
      estimateReduction(estimateProduct(x.estimate, weight.estimate),
                        x.shape.back().size, getSumType(x.type)));
}

static Node addAttention(GraphBuilder &graph, const Node &queries, Dim keys) {
  Node scores = addLayer(graph, queries, keys, /*isBatched=*/true);
  if (graph.chance(50)) {
    Node mask = graph.addLeaf(
        Shape(ArrayRef(scores.shape).take_back(graph.pick({1, 2}))),
        scores.type);
    scores = addBinary(graph, "add", scores, mask,
                       estimateSum(scores.estimate, mask.estimate));
  }
  Node weights =
      addSoftmax(graph, scores, static_cast<int64_t>(scores.shape.size()) - 1);
  Node values = addRightOperand(graph, weights, /*isBatched=*/true,
                                queries.shape.back(), /*scale=*/1);
  // The weights of a row add up to 1.
  Estimate mean = estimateProduct(weights.estimate, values.estimate);
  mean.error += mean.bound * getSumError(keys.size, values.type);
  return addProduct(graph, "matmul", weights, values, mean);
}

static Node addSwiGlu(GraphBuilder &graph, const Node &x, Dim hidden) {
  Node gate = addLayer(graph, x, hidden);
  gate = graph.addOp(
      "silu", gate.value, gate.shape, x.type,
      estimateFunction(gate.estimate, gate.estimate.bound, 1.5, x.type));
  Node up = addLayer(graph, x, hidden);
  Node product = addBinary(graph, "mul", gate, up,
                           estimateProduct(gate.estimate, up.estimate));
  return addLayer(graph, product, x.shape.back());
}

Node addBlock(GraphBuilder &graph) {
  Shape shape;
  for (int64_t rank = graph.pick({0, 1, 1, 2}); rank > 0; --rank)
    shape.push_back(pickSize(graph, {1, 2, 2}));
  shape.append({pickSize(graph, {257, 384, 701}), pickSize(graph, {5, 8, 16})});
  Node x = graph.addLeaf(shape, graph.pickFloatType());
  Dim width = pickSize(graph, {200, 256, 515});
  if (graph.chance(40))
    return addAttention(graph, x, width);
  if (graph.chance(35))
    return addSwiGlu(graph, x, width);
  Node layer = addLayer(graph, x, width);
  Node rows = *(graph.chance(50) ? growNorm : growSoftmax)(graph, layer);
  return rows.shape.size() > 1 && graph.chance(50)
             ? addLayer(graph, rows, shape.back())
             : rows;
}

} // namespace mlir::fuse::test
