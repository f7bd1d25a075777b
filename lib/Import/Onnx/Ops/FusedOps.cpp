//===- FusedOps.cpp - Imports what ONNX Runtime's optimizer writes --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Attention.h"
#include "Import/Onnx/Ops/Products.h"

namespace mlir::fuse::importer {

/// Applies the activation that `node` names to `input`, as its output.
static LogicalResult
setActivated(Builder &builder, Node &node, const Tensor &input,
             ArrayRef<std::pair<StringRef, double>> parameters) {
  static constexpr StringLiteral kActivations[] = {
      "Clip",      "Elu",      "HardSigmoid", "HardSwish",
      "LeakyRelu", "Relu",     "Selu",        "Sigmoid",
      "Softplus",  "Softsign", "Tanh",        "ThresholdedRelu"};
  StringRef name = node.getString("activation", "");
  if (!name.empty() && !llvm::is_contained(kActivations, name))
    return builder.fail("the activation '{0}' is not supported", name);
  return node.setOutput(name.empty() ? input
                                     : node.applyOp(name, input, parameters));
}

static LogicalResult importFusedGemm(Builder &builder, Node &node) {
  if (failed(createOpTable().at("Gemm").import(builder, node)))
    return failure();
  SmallVector<std::pair<StringRef, double>> parameters;
  for (StringRef name : {"alpha", "beta", "gamma"})
    if (std::string own = ("activation_" + name).str(); node.hasAttr(own))
      parameters.emplace_back(name, node.getFloat(own, 0));
  return setActivated(builder, node, node.getOutputs().front(), parameters);
}

static LogicalResult importFusedConv(Builder &builder, Node &node) {
  if (failed(createOpTable().at("Conv").import(builder, node)))
    return failure();
  Tensor result = node.getOutputs().front();
  if (Tensor residual = node.getInput(3))
    result = apply<AddOp>(builder, result, residual);
  bool clips = node.getString("activation", "") == "Clip";
  StringRef names[] = {clips ? "min" : "alpha", clips ? "max" : "beta"};
  SmallVector<std::pair<StringRef, double>> parameters;
  for (auto [name, value] :
       llvm::zip(names, node.getFloats("activation_params")))
    parameters.emplace_back(name, value);
  return setActivated(builder, node, result, parameters);
}

static LogicalResult importFusedMatMul(Builder &builder, Node &node) {
  if (failed(requireFloats(builder, node.getInputs())) ||
      failed(requireSameType(builder, node.getInputs())))
    return failure();
  auto getFactor = [&](size_t index, const std::string &letter) {
    Tensor factor = node.getInput(index);
    SmallVector<int64_t> order = llvm::to_vector(llvm::seq(factor.getRank()));
    // The rows are then the first dimension, and the batch follows.
    if (node.getInt("transBatch" + letter, 0) && order.size() > 2)
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (node.getInt("trans" + letter, 0) && order.size() > 1)
      std::swap(order.back(), order.end()[-2]);
    return builder.transpose(factor, order);
  };
  Tensor lhs = getFactor(0, "A"), rhs = getFactor(1, "B");
  return node.setOutput(scale(
      builder, multiply(builder, lhs, rhs, node.getInput(0).getElementType()),
      node.getFloat("alpha", 1)));
}

/// `OpTy` of the sum of the input and an optional bias.
template <typename OpTy>
static LogicalResult importBiased(Builder &builder, Node &node) {
  Tensor input = node.getInput(0), bias = node.getInput(1);
  if (failed(requireFloats(builder, input)) ||
      failed(requireSameType(builder, node.getInputs())) ||
      failed(requireBroadcastsTo(builder, bias, input.getShape(), "a bias")))
    return failure();
  return node.setOutput(
      apply<OpTy>(builder, bias ? apply<AddOp>(builder, input, bias) : input));
}

static LogicalResult importQuickGelu(Builder &builder, Node &node) {
  return node.setOutput(node.applyOp(
      "Swish", node.getInput(0), {{"alpha", node.getFloat("alpha", 1.702F)}}));
}

/// Which of `keys` positions each query sees, as [batch, 1, queries or 1,
/// keys]. `mask` has a flag for each, or each batch entry's end, and then
/// perhaps each one's start.
static Tensor readSeenKeys(Builder &builder, const Tensor &mask,
                           const Size &batch, const Size &keys) {
  if (mask.getRank() == 2 || mask.getRank() == 3)
    return builder.reshape(compare(builder, Predicate::Greater, mask, 0),
                           {mask.getSize(0), 1,
                            mask.getRank() == 2 ? 1 : mask.getSize(1),
                            mask.getShape().back()});
  bool hasStarts = mask.getRank() == 1 && mask.getSize(0) == 2 * batch;
  if (failed(
          requireShape(builder, mask, hasStarts ? 2 * batch : batch, "a mask")))
    return {};
  Tensor own = builder.count(0, {1, 1, 1, keys}, mask.getElementType());
  auto getBound = [&](const Size &start) {
    return builder.reshape(builder.slice(mask, 0, start, batch),
                           {batch, 1, 1, 1});
  };
  Tensor seen = compare(builder, Predicate::Less, own, getBound(0));
  return hasStarts ? apply<MulOp>(builder, seen,
                                  compare(builder, Predicate::GreaterOrEqual,
                                          own, getBound(batch)))
                   : seen;
}

/// Self-attention with the projection to queries, keys and values.
static LogicalResult importAttention(Builder &builder, Node &node) {
  Tensor input = node.getInput(0), weights = node.getInput(1),
         bias = node.getInput(2), mask = node.getInput(3),
         past = node.getInput(4);
  if (input.getRank() != 3 || weights.getRank() != 2 ||
      (past && (past.getRank() != 5 || past.getSize(0) != 2)))
    return builder.fail("needs an input of rank 3, a matrix of weights, and "
                        "any past as a pair of rank 4");
  for (StringRef name : {"do_rotary", "past_present_share_buffer"})
    if (node.getInt(name, 0))
      return builder.fail("the attribute '{0}' is not supported", name);
  Shape widths(3, floorDiv(weights.getSize(1), 3));
  if (node.hasAttr("qkv_hidden_sizes"))
    widths = llvm::to_vector_of<Size>(node.getInts("qkv_hidden_sizes"));
  if (widths.size() != 3 ||
      llvm::any_of(widths, [](const Size &width) { return isLess(width, 1); }))
    return builder.fail("needs three positive sizes for 'qkv_hidden_sizes'");
  if (failed(requireSameType(builder, {input, weights, bias})) ||
      failed(builder.unify(widths[0] + widths[1] + widths[2],
                           weights.getSize(1),
                           "the widths of all heads and of the weights")) ||
      failed(requireShape(builder, bias, weights.getSize(1), "a bias")))
    return failure();

  SmallVector<Tensor> heads;
  Size start = 0;
  for (const Size &width : widths) {
    Tensor product =
        multiply(builder, input, builder.slice(weights, 1, start, width),
                 input.getElementType());
    if (bias)
      product =
          apply<AddOp>(builder, product, builder.slice(bias, 0, start, width));
    heads.push_back(splitHeads(builder, product, node.getInt("num_heads", 0)));
    if (past && heads.size() > 1)
      heads.back() = builder.concat(
          {builder.reshape(builder.slice(past, 0, llvm::size(heads) - 2, 1),
                           past.getShape().drop_front()),
           heads.back()},
          2);
    if (!heads.back())
      return failure();
    start = start + width;
  }
  Size rows = input.getSize(1), keys = heads[1].getSize(2);
  Attention attention{heads[0], heads[1], heads[2]};
  if (double factor = node.getFloat("scale", 0); factor != 0)
    attention.scale = factor;
  double penalty = node.getFloat("mask_filter_value", -10000);
  if (mask)
    attention.masks.push_back(
        select(builder, readSeenKeys(builder, mask, input.getSize(0), keys),
               getScalarLike(input, 0), getScalarLike(input, penalty)));
  if (node.getInput(5))
    attention.masks.push_back(node.getInput(5));
  if (node.getInt("unidirectional", 0))
    attention.positions =
        builder.count(keys - rows, {1, rows}, builder.getI32Type());
  if (node.hasOutput(1)) {
    auto stack = [&](const Tensor &part) {
      Shape shape(part.getShape());
      shape.insert(shape.begin(), 1);
      return builder.reshape(part, shape);
    };
    if (failed(node.setOutput(
            builder.concat({stack(heads[1]), stack(heads[2])}, 0), 1)))
      return failure();
  }
  return node.setOutput(joinHeads(builder, attention.compute(builder)));
}

void addFusedOps(OpTable &table) {
  auto add = [&](StringRef name, OpInfo info) {
    info.minOpset = 1;
    table[("com.microsoft." + name).str()] = info;
  };
  add("Attention", {importAttention, 2, 6});
  add("BiasGelu", {importBiased<GeluOp>, 2, 2});
  add("FastGelu", {importBiased<GeluTanhOp>, 1, 2});
  add("FusedConv", {importFusedConv, 2, 4});
  add("FusedGemm", {importFusedGemm, 2, 3});
  add("FusedMatMul", {importFusedMatMul, 2, 2});
  add("Gelu", {importBiased<GeluOp>, 1, 1});
  add("QuickGelu", {importQuickGelu, 1, 1});
}

} // namespace mlir::fuse::importer
