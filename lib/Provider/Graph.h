//===- Graph.h - ONNX Runtime's graph, as ONNX ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_PROVIDER_GRAPH_H
#define FUSE_LIB_PROVIDER_GRAPH_H

#include "onnx/onnx_pb.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <onnxruntime_cxx_api.h>

namespace mlir::fuse::provider {

/// Positions in `Graph::nodes`, in order.
using Part = std::vector<unsigned>;

class Graph {
public:
  /// Only an ONNX Runtime that `knowsScalars` tells them from tensors of an
  /// unknown rank.
  Graph(Ort::ConstGraph source, bool knowsScalars);

  struct Node {
    Ort::ConstNode source;
    /// Its name starts with its position.
    onnx::NodeProto proto = {};
    /// False if `proto` lacks an attribute, such as a subgraph.
    bool isComplete = true;
    Part producers = {}, consumers = {};
  };

  /// Each follows its producers.
  llvm::ArrayRef<Node> getNodes() const { return nodes; }

  /// A model of these nodes. Without weights, large constants are inputs, and
  /// `value_info` has all known types.
  std::string serialize(const Part &part, bool withWeights) const;

private:
  struct Value {
    Ort::ConstValueInfo source;
    /// It has no shape if the rank is unknown.
    onnx::ValueInfoProto proto;
    std::optional<unsigned> producer;
    Part consumers;
  };

  Value &addValue(Ort::ConstValueInfo source);
  void addNode(Ort::ConstNode source);
  void inferRank(const onnx::NodeProto &node);

  bool knowsScalars;
  onnx::ModelProto emptyModel;
  std::vector<Node> nodes;
  llvm::StringMap<Value> values;
};

} // namespace mlir::fuse::provider

#endif // FUSE_LIB_PROVIDER_GRAPH_H
