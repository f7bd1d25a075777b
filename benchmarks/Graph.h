//===- Graph.h - Writes a workload as ONNX --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_GRAPH_H
#define FUSE_BENCHMARKS_GRAPH_H

#include "Workload.h"

#include <memory>

namespace onnx {
class ModelProto;
} // namespace onnx

namespace mlir::fuse::benchmark {

/// Builds the one model that both Fuse and ONNX Runtime read.
class Graph {
public:
  using Name = std::string;

  explicit Graph(MLIRContext &context);
  ~Graph();

  /// Random values of this type, or of f32. Floats lie within ±`limit`.
  Tensor draw(ArrayRef<int64_t> shape, double limit = 1, Type type = {});
  /// Likewise for N x K weights, whose sums then stay where activations bend.
  Tensor drawWeight(ArrayRef<int64_t> shape, int64_t k, Type type = {});

  /// Of f32, unless there is a `type`.
  Name addScalar(double value, Type type = {});
  Name addInput(const Tensor &values, bool hasDynamicRows = false);
  Name addConstant(const Tensor &values);
  using Attributes = ArrayRef<std::pair<StringRef, int64_t>>;
  /// `op` may start with a domain and a dot.
  Name addNode(StringRef op, ArrayRef<Name> inputs, Attributes attributes = {});
  /// Gives the last node one more output.
  Name addOutput();
  /// Gives it a list as an attribute.
  void addList(StringRef name, ArrayRef<int64_t> values);
  /// Swaps the last two dimensions.
  Name addTranspose(const Name &input, int64_t rank);
  Name addActivation(Activation activation, const Name &input);

  /// `type` is the result's element type, if not f32.
  Problem finish(const Name &result, Type type = {});

private:
  Name createName() { return "v" + std::to_string(numNames++); }

  Type f32;
  std::unique_ptr<onnx::ModelProto> model;
  std::vector<Tensor> inputs;
  unsigned numNames = 0;
  uint64_t seed = 0;
};

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_GRAPH_H
