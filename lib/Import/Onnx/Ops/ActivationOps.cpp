//===- ActivationOps.cpp - Activations that are formulas ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::fuse::importer {

/// `x`, with `negative` where it is below zero.
static Tensor replaceNegative(Builder &builder, const Tensor &x,
                              const Tensor &negative) {
  return select(builder, compare(builder, Predicate::Less, x, 0), negative, x);
}

static Tensor createCelu(Builder &builder, Node &node, const Tensor &x) {
  double alpha = node.getFloat("alpha", 1);
  Tensor decay =
      applyMath<math::ExpM1Op>(builder, apply<DivOp>(builder, x, alpha));
  return replaceNegative(builder, x, scale(builder, decay, alpha));
}

static Tensor createEluWith(Builder &builder, const Tensor &x, double alpha) {
  return replaceNegative(
      builder, x, scale(builder, applyMath<math::ExpM1Op>(builder, x), alpha));
}

static Tensor createElu(Builder &builder, Node &node, const Tensor &x) {
  return createEluWith(builder, x, node.getFloat("alpha", 1));
}

static Tensor createSelu(Builder &builder, Node &node, const Tensor &x) {
  Tensor elu = createEluWith(builder, x, node.getFloat("alpha", 1.6732632F));
  return scale(builder, elu, node.getFloat("gamma", 1.0507010F));
}

static Tensor createGelu(Builder &builder, Node &node, const Tensor &x) {
  StringRef approximate = node.getString("approximate", "none");
  if (approximate == "none")
    return apply<GeluOp>(builder, x);
  if (approximate == "tanh")
    return apply<GeluTanhOp>(builder, x);
  return builder.fail("'approximate' must be 'none' or 'tanh', but is '{0}'",
                      approximate);
}

static Tensor createHardSigmoid(Builder &builder, Node &node, const Tensor &x) {
  Tensor line =
      apply<AddOp>(builder, scale(builder, x, node.getFloat("alpha", 0.2F)),
                   node.getFloat("beta", 0.5));
  return apply<MinOp>(builder, apply<ReluOp>(builder, line), 1);
}

static Tensor createHardSwish(Builder &builder, Node &, const Tensor &x) {
  return apply<HardswishOp>(builder, x);
}

static Tensor createLeakyRelu(Builder &builder, Node &node, const Tensor &x) {
  return replaceNegative(builder, x,
                         scale(builder, x, node.getFloat("alpha", 0.01F)));
}

/// `log(1 + exp(x))`, in a form that does not overflow.
static Tensor createSoftplus(Builder &builder, Node &, const Tensor &x) {
  Tensor decay =
      apply<ExpOp>(builder, apply<NegOp>(builder, apply<AbsOp>(builder, x)));
  Tensor excess = applyMath<math::Log1pOp>(builder, decay);
  return apply<AddOp>(builder, apply<ReluOp>(builder, x), excess);
}

static Tensor createMish(Builder &builder, Node &node, const Tensor &x) {
  return apply<MulOp>(builder, x,
                      apply<TanhOp>(builder, createSoftplus(builder, node, x)));
}

static Tensor createSoftsign(Builder &builder, Node &, const Tensor &x) {
  return apply<DivOp>(builder, x,
                      apply<AddOp>(builder, apply<AbsOp>(builder, x), 1));
}

static Tensor createSwish(Builder &builder, Node &node, const Tensor &x) {
  double alpha = node.getFloat("alpha", 1);
  if (alpha == 1)
    return apply<SiluOp>(builder, x);
  return apply<MulOp>(builder, x,
                      apply<SigmoidOp>(builder, scale(builder, x, alpha)));
}

static Tensor createThresholdedRelu(Builder &builder, Node &node,
                                    const Tensor &x) {
  Tensor passes =
      compare(builder, Predicate::Greater, x, node.getFloat("alpha", 1));
  return select(builder, passes, x, getScalarLike(x, 0));
}

/// Evaluates `create` in at least f32, so that the result is rounded once.
template <Tensor (*create)(Builder &, Node &, const Tensor &)>
static LogicalResult importActivation(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireFloats(builder, input)))
    return failure();
  return node.setOutput(builder.convert(
      create(builder, node, widen(builder, input)), input.getElementType()));
}

static LogicalResult importPRelu(Builder &builder, Node &node) {
  Tensor input = node.getInput(0), slope = node.getInput(1);
  if (failed(requireSameType(builder, node.getInputs())) ||
      failed(requireBroadcastsTo(builder, slope, input.getShape(), "a slope")))
    return failure();
  return node.setOutput(
      replaceNegative(builder, input, apply<MulOp>(builder, input, slope)));
}

void addActivationOps(OpTable &table) {
  table["Celu"] = {importActivation<createCelu>, 1, 1};
  table["Elu"] = {importActivation<createElu>, 1, 1};
  table["Gelu"] = {importActivation<createGelu>, 1, 1};
  table["HardSigmoid"] = {importActivation<createHardSigmoid>, 1, 1};
  table["HardSwish"] = {importActivation<createHardSwish>, 1, 1};
  table["LeakyRelu"] = {importActivation<createLeakyRelu>, 1, 1};
  table["Mish"] = {importActivation<createMish>, 1, 1};
  table["PRelu"] = {importPRelu, 2, 2};
  table["Selu"] = {importActivation<createSelu>, 1, 1};
  table["Softplus"] = {importActivation<createSoftplus>, 1, 1};
  table["Softsign"] = {importActivation<createSoftsign>, 1, 1};
  table["Swish"] = {importActivation<createSwish>, 1, 1};
  table["ThresholdedRelu"] = {importActivation<createThresholdedRelu>, 1, 1};
}

} // namespace mlir::fuse::importer
