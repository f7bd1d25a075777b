//===- Blocks.cpp - Workloads of several kernels --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Graph.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace mlir::fuse::benchmark {

using Name = Graph::Name;
using llvm::formatv;

static Name addProduct(Graph &graph, const Name &x, int64_t k, int64_t n) {
  return graph.addNode("MatMul",
                       {x, graph.addConstant(graph.drawWeight({k, n}, k))});
}

static Name addLinear(Graph &graph, const Name &x, int64_t k, int64_t n,
                      Activation activation = Activation::None) {
  return graph.addActivation(
      activation, graph.addNode("Add", {addProduct(graph, x, k, n),
                                        graph.addConstant(graph.draw({n}))}));
}

static Workload describe(const char *name, std::string shape,
                         const std::function<Name(Graph &)> &build) {
  return {Family::Blocks, name, std::move(shape), [=](MLIRContext &context) {
            Graph graph(context);
            return graph.finish(build(graph));
          }};
}

static Workload getAttention(int64_t heads, int64_t length, int64_t width) {
  return describe(
      "attention", formatv("{0} heads of {1} × {2}", heads, length, width),
      [=](Graph &graph) {
        auto addOperand = [&] {
          return graph.addInput(graph.draw({heads, length, width}));
        };
        Name queries = addOperand(), keys = addOperand(), values = addOperand();
        Tensor scale = graph.draw({});
        scale.set(0, 1 / std::sqrt(width));
        Name scores = graph.addNode(
            "MatMul", {queries, graph.addTranspose(keys, /*rank=*/3)});
        scores = graph.addNode("Mul", {scores, graph.addConstant(scale)});
        return graph.addNode("MatMul",
                             {graph.addNode("Softmax", scores), values});
      });
}

/// With its residual and its norm.
static Workload getFeedForward(int64_t rows, int64_t width, int64_t hidden) {
  return describe(
      "feed-forward", formatv("{0} × {1} × {2}", rows, width, hidden),
      [=](Graph &graph) {
        Name x = graph.addInput(graph.draw({1, rows, width}));
        Name y = addLinear(graph, x, width, hidden, Activation::Gelu);
        y = graph.addNode("Add", {addLinear(graph, y, hidden, width), x});
        return graph.addNode("LayerNormalization",
                             {y, graph.addConstant(graph.draw({width})),
                              graph.addConstant(graph.draw({width}))});
      });
}

static Workload getSwiGlu(int64_t rows, int64_t width, int64_t hidden) {
  return describe("swiglu", formatv("{0} × {1} × {2}", rows, width, hidden),
                  [=](Graph &graph) {
                    Name x = graph.addInput(graph.draw({rows, width}));
                    Name gate = graph.addActivation(
                        Activation::Silu, addProduct(graph, x, width, hidden));
                    Name y = graph.addNode(
                        "Mul", {gate, addProduct(graph, x, width, hidden)});
                    return addProduct(graph, y, hidden, width);
                  });
}

static Workload getTower(int64_t rows, const std::vector<int64_t> &widths) {
  return describe(
      "mlp-tower",
      formatv("{0} × {1:$[ → ]}", rows, llvm::iterator_range(widths)),
      [=](Graph &graph) {
        Name y = graph.addInput(graph.draw({rows, widths.front()}));
        for (auto [k, n] : llvm::zip(widths, llvm::drop_begin(widths)))
          y = addLinear(graph, y, k, n, Activation::Relu);
        return y;
      });
}

static Workload getLoss(int64_t rows, int64_t width, int64_t classes) {
  return describe(
      "classifier-loss", formatv("{0} × {1} × {2}", rows, width, classes),
      [=](Graph &graph) {
        Tensor x = graph.draw({rows, width});
        Tensor labels = graph.draw(
            {rows}, 1, IntegerType::get(x.getType().getContext(), 64));
        Name logits = addLinear(graph, graph.addInput(x), width, classes);
        return graph.addNode("SoftmaxCrossEntropyLoss",
                             {logits, graph.addInput(labels)});
      });
}

static Workload getLogSoftmax(int64_t rows, int64_t classes) {
  return describe(
      "log-softmax", formatv("{0} × {1}", rows, classes), [=](Graph &graph) {
        return graph.addNode("LogSoftmax", graph.addInput(graph.draw(
                                               {rows, classes}, /*limit=*/8)));
      });
}

std::vector<Workload> getBlocks() {
  return {getAttention(8, 384, 64), getFeedForward(96, 512, 2048),
          getSwiGlu(48, 640, 1728), getTower(384, {320, 512, 256, 64}),
          getLoss(192, 384, 2000),  getLogSoftmax(96, 8000)};
}

} // namespace mlir::fuse::benchmark
