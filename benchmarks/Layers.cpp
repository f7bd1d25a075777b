//===- Layers.cpp - Workloads of one product ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <random>

namespace mlir::fuse::benchmark {

namespace {
struct NamedLayer {
  const char *name;
  Layer layer;
};
} // namespace

static constexpr NamedLayer kLayers[] = {
    {"projection", {128, 768, 768}},
    {"up-gelu", {128, 768, 3072, Activation::Gelu}},
    {"down-residual", {128, 3072, 768, Activation::None, Form::Residual}},
    {"small-up-gelu", {32, 384, 1536, Activation::Gelu}},
    {"dynamic-gelu", {77, 512, 2048, Activation::Gelu, Form::Dynamic}},
    {"one-row-gelu", {1, 768, 3072, Activation::Gelu}},
    {"one-row-large", {1, 4096, 4096}},
    {"four-rows-silu", {4, 2048, 2048, Activation::Silu}},
    {"sixteen-rows-relu", {16, 1024, 1024, Activation::Relu}},
    {"short-k-relu", {2048, 13, 512, Activation::Relu}},
    {"classifier", {197, 768, 1000}},
    {"odd-relu", {127, 255, 129, Activation::Relu}},
    {"tiny-relu", {64, 64, 64, Activation::Relu}},
    {"square-relu", {1024, 1024, 1024, Activation::Relu}},
    {"product", {512, 512, 512, Activation::None, Form::Product}},
    {"product-transposed",
     {2048, 2048, 2048, Activation::None, Form::TransposedProduct}}};

static constexpr NamedLayer kNarrowLayers[] = {
    {"projection", {128, 768, 768}},
    {"one-row", {1, 768, 768}},
    {"one-row-large", {1, 4096, 4096}}};

/// `type` is that of x and the weight. The result has it too, but is i32 for
/// i8.
static Problem createProblem(const Layer &layer, Type type) {
  Type resultType =
      type.isFloat() ? type : IntegerType::get(type.getContext(), 32);
  Graph graph(*type.getContext());
  int64_t m = layer.m, k = layer.k, n = layer.n;
  LayerData data{layer, graph.draw({m, k}, 1, type),
                 layer.isTransposed() ? graph.drawWeight({n, k}, k, type)
                                      : graph.drawWeight({k, n}, k, type),
                 graph.draw({n}, 1, resultType),
                 graph.draw({m, n}, 1, resultType)};

  Graph::Name x = graph.addInput(data.x, layer.form == Form::Dynamic);
  Graph::Name weight = layer.hasConstants() ? graph.addConstant(data.weight)
                                            : graph.addInput(data.weight);
  if (layer.isTransposed())
    weight = graph.addTranspose(weight, /*rank=*/2);
  Graph::Name y =
      graph.addNode(type.isFloat() ? "MatMul" : "MatMulInteger", {x, weight});
  if (layer.hasConstants())
    y = graph.addNode("Add", {y, graph.addConstant(data.bias)});
  y = graph.addActivation(layer.activation, y);
  if (layer.form == Form::Residual)
    y = graph.addNode("Add", {y, graph.addInput(data.residual)});
  Problem problem = graph.finish(y, resultType);
  problem.layer = std::move(data);
  return problem;
}

static Workload::CreateFn bindType(const Layer &layer, const char *type) {
  return [=](MLIRContext &context) {
    return createProblem(layer, parseType(type, &context));
  };
}

std::string Layer::describe() const {
  return llvm::formatv("{0} × {1} × {2}", m, k, n);
}

std::vector<Workload> getLayers() {
  std::vector<Workload> workloads;
  for (const auto &[name, layer] : kLayers)
    workloads.push_back(
        {Family::Layers, name, layer.describe(), bindType(layer, "f32")});
  for (const auto &[name, layer] : kNarrowLayers)
    for (const char *type : {"f16", "bf16", "i8"})
      workloads.push_back(
          {Family::NarrowTypes, llvm::formatv("typed-{0}-{1}", name, type),
           layer.describe(), bindType(layer, type), bindType(layer, "f32")});
  return workloads;
}

std::vector<Workload> getRandomLayers(unsigned count, unsigned seed) {
  std::mt19937 generator(seed);
  // The standard's distributions differ between libraries.
  auto draw = [&](double least, double most) {
    return static_cast<int64_t>(
        std::exp2(least + (most - least) * std::ldexp(generator(), -32)));
  };
  constexpr std::pair<const char *, Form> kForms[] = {
      {"static", Form::Constant},
      {"dynamic", Form::Dynamic},
      {"product", Form::Product},
      {"transposed", Form::TransposedProduct}};
  std::vector<Workload> workloads;
  while (workloads.size() < count) {
    auto [name, form] = kForms[workloads.size() % std::size(kForms)];
    Layer layer{draw(0, 12), draw(4, 13.5), draw(3, 13), Activation::None,
                form};
    if (layer.getFlops() > 2e6 && layer.getFlops() < 2e9 &&
        layer.k * layer.n < 20'000'000)
      workloads.push_back(
          {Family::Random,
           llvm::formatv("random-{0}-{1}", workloads.size(), name),
           layer.describe(), bindType(layer, "f32")});
  }
  return workloads;
}

static double activate(Activation activation, double y) {
  switch (activation) {
  case Activation::None:
    return y;
  case Activation::Relu:
    return std::max(y, 0.0);
  case Activation::Gelu:
    return y * std::erfc(-y / std::sqrt(2.0)) / 2;
  case Activation::Silu:
    return y / (1 + std::exp(-y));
  }
  llvm_unreachable("unknown activation");
}

static double computeElement(const LayerData &layer, int64_t index,
                             bool hasEpilogue) {
  int64_t row = index / layer.n, column = index % layer.n;
  double y = 0;
  for (int64_t i = 0; i < layer.k; ++i)
    y += layer.x.get(row * layer.k + i) *
         layer.weight.get(layer.isTransposed() ? column * layer.k + i
                                               : i * layer.n + column);
  if (!hasEpilogue || !layer.hasConstants())
    return y;
  y = activate(layer.activation, y + layer.bias.get(column));
  return layer.form == Form::Residual ? y + layer.residual.get(index) : y;
}

Sample LayerData::computeSample(bool hasEpilogue) const {
  Sample sample = {};
  llvm::transform(
      getSamplePositions(m * n), sample.begin(),
      [&](int64_t index) { return computeElement(*this, index, hasEpilogue); });
  return sample;
}

} // namespace mlir::fuse::benchmark
