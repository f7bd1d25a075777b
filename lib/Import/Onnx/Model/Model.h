//===- Model.h - Parses a model, and checks its graph ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_MODEL_MODEL_H
#define FUSE_LIB_IMPORT_ONNX_MODEL_MODEL_H

#include "Import/Onnx/Model/Node.h"
#include "llvm/Support/Error.h"

#include "onnx/onnx_pb.h"

namespace mlir::fuse::importer {

/// The most nodes of a graph, after its functions are inlined.
constexpr int kMaxNodes = 200'000;

/// The last version of the default operator set whose rules are known.
constexpr int64_t kNewestOpset = 26;

struct VersionedNode {
  const onnx::NodeProto *proto;
  /// The version of its domain, in the model or function that it comes from.
  int64_t opset;
};

/// A model whose graph is acyclic, defines each name once, and has only ops
/// that can be imported.
struct Model {
  std::shared_ptr<const onnx::ModelProto> proto;
  /// The nodes that the outputs depend on, each after its inputs.
  std::vector<VersionedNode> nodes;
};

llvm::Expected<Model> readModel(StringRef contents, const OpTable &table);

/// Replaces calls of the functions that `model` defines by their nodes, and
/// returns all nodes of its graph.
llvm::Expected<std::vector<VersionedNode>>
inlineFunctions(onnx::ModelProto &model);

inline bool isDefaultDomain(StringRef domain) {
  return domain.empty() || domain == "ai.onnx";
}

/// The type of `node`, behind its domain unless that is the default one.
std::string getOpName(const onnx::NodeProto &node);

/// The name of `node`, or else that of its first output.
StringRef getNodeName(const onnx::NodeProto &node);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_MODEL_MODEL_H
