//===- Quantized.cpp - Layers as quantizers write them --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::fuse::benchmark {

using Name = Graph::Name;

namespace {
/// Builds one layer on an input of f32.
class QuantizedGraph : public Graph {
public:
  explicit QuantizedGraph(MLIRContext &context)
      : Graph(context), i8(IntegerType::get(&context, 8)),
        ui8(IntegerType::get(&context, 8, IntegerType::Unsigned)) {}

  Name addBlocked(const Layer &layer, int64_t bits, bool roundsRows);
  Name addDynamic(const Layer &layer);
  Name addStatic(const Layer &layer);
  Name addConvolution(int64_t side, int64_t channels);

private:
  Name addWeights(ArrayRef<int64_t> shape);
  Name addDequantizedWeights(ArrayRef<int64_t> shape, int64_t k);
  /// Rounds to ui8, and back.
  Name addRounding(const Name &x, double scale);

  Type i8, ui8;
};
} // namespace

/// The scale that keeps a sum of `k` products with 7-bit weights near 1.
static double getScale(int64_t k) { return 1 / (32 * std::sqrt(k)); }

/// Of 7 bits: with 8, ONNX Runtime's sums saturate on a CPU without VNNI.
Name QuantizedGraph::addWeights(ArrayRef<int64_t> shape) {
  Tensor weights = draw(shape, 1, i8);
  for (int64_t index : llvm::seq(weights.getNumElements()))
    weights.set(index, std::trunc(weights.get(index) / 2));
  return addConstant(weights);
}

Name QuantizedGraph::addDequantizedWeights(ArrayRef<int64_t> shape, int64_t k) {
  return addNode("DequantizeLinear",
                 {addWeights(shape), addScalar(getScale(k)), addScalar(0, i8)});
}

Name QuantizedGraph::addRounding(const Name &x, double scale) {
  Name step = addScalar(scale), zero = addScalar(120, ui8);
  return addNode("DequantizeLinear",
                 {addNode("QuantizeLinear", {x, step, zero}), step, zero});
}

Name QuantizedGraph::addBlocked(const Layer &layer, int64_t bits,
                                bool roundsRows) {
  constexpr int64_t kBlock = 32, kInt8Accuracy = 4;
  int64_t blocks = layer.k / kBlock;
  return addNode(
      "com.microsoft.MatMulNBits",
      {addInput(draw({layer.m, layer.k})),
       addConstant(draw({layer.n, blocks, kBlock * bits / 8}, 1, ui8)),
       addConstant(draw({layer.n * blocks}, getScale(layer.k)))},
      {{"K", layer.k},
       {"N", layer.n},
       {"bits", bits},
       {"block_size", kBlock},
       {"accuracy_level", roundsRows ? kInt8Accuracy : 0}});
}

Name QuantizedGraph::addDynamic(const Layer &layer) {
  constexpr int64_t kFloat = 1;
  Name bytes =
           addNode("DynamicQuantizeLinear", addInput(draw({layer.m, layer.k}))),
       scale = addOutput(), zero = addOutput();
  Name sums = addNode("MatMulInteger", {bytes, addWeights({layer.k, layer.n}),
                                        zero, addScalar(0, i8)});
  Name y =
      addNode("Mul", {addNode("Cast", sums, {{"to", kFloat}}),
                      addNode("Mul", {scale, addScalar(getScale(layer.k))})});
  return addActivation(layer.activation,
                       addNode("Add", {y, addConstant(draw({layer.n}))}));
}

Name QuantizedGraph::addStatic(const Layer &layer) {
  Name x = addRounding(addInput(draw({layer.m, layer.k})), 0.01);
  return addRounding(addNode("MatMul", {x, addDequantizedWeights(
                                               {layer.k, layer.n}, layer.k)}),
                     0.02);
}

Name QuantizedGraph::addConvolution(int64_t side, int64_t channels) {
  Name x = addRounding(addInput(draw({1, channels, side, side})), 0.01);
  Name y = addNode("Conv", {x, addDequantizedWeights({channels, channels, 3, 3},
                                                     9 * channels)});
  addList("pads", {1, 1, 1, 1});
  return addRounding(y, 0.02);
}

static Workload describe(const char *name, std::string shape,
                         const std::function<Name(QuantizedGraph &)> &build) {
  // A sum near a tie may round the other way.
  constexpr double kTolerance = 0.06;
  return {Family::Quantized,
          name,
          std::move(shape),
          [=](MLIRContext &context) {
            QuantizedGraph graph(context);
            return graph.finish(build(graph));
          },
          nullptr,
          kTolerance};
}

template <typename... Options>
static Workload describe(const char *name, const Layer &layer,
                         Name (QuantizedGraph::*add)(const Layer &, Options...),
                         llvm::type_identity_t<Options>... options) {
  return describe(name, layer.describe(), [=](QuantizedGraph &graph) {
    return (graph.*add)(layer, options...);
  });
}

std::vector<Workload> getQuantized() {
  auto blocked = &QuantizedGraph::addBlocked;
  auto dynamic = &QuantizedGraph::addDynamic;
  return {
      describe("int4-one-row", {1, 768, 1024}, blocked, 4, true),
      describe("int4-one-row-large", {1, 4096, 11008}, blocked, 4, true),
      describe("int4-six-rows", {6, 1536, 1536}, blocked, 4, true),
      describe("int4-prompt", {96, 1536, 1536}, blocked, 4, true),
      describe("int4-exact-one-row", {1, 1536, 1536}, blocked, 4, false),
      describe("int4-exact-prompt", {96, 1536, 1536}, blocked, 4, false),
      describe("int8-one-row", {1, 1536, 1536}, blocked, 8, true),
      describe("int8-dynamic-gelu", {96, 512, 2048, Activation::Gelu}, dynamic),
      describe("int8-static", {192, 768, 768}, &QuantizedGraph::addStatic),
      describe(
          "int8-static-conv", "3 × 3 on 14 × 14 × 256",
          [](QuantizedGraph &graph) { return graph.addConvolution(14, 256); })};
}

} // namespace mlir::fuse::benchmark
