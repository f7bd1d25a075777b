//===- Model.h - Parses a model, and checks its graph ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_MODEL_MODEL_H
#define FUSE_LIB_IMPORT_ONNX_MODEL_MODEL_H

#include "Import/Onnx/Model/Node.h"
#include "onnx/onnx_pb.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse::importer {

/// The most nodes of a graph, after its functions are inlined.
constexpr int kMaxNodes = 200'000;

/// The last version of the default operator set whose rules are known.
constexpr int64_t kNewestOpset = 26;

struct VersionedNode {
  const onnx::NodeProto *proto;
  /// The version of its domain, in the model or function that it comes from.
  int64_t opset;
  /// In a branch of an If: the boolean value that says whether it is taken.
  std::string guard = std::string();
};

/// A model whose graph is acyclic, and defines each name once.
struct Model {
  std::shared_ptr<const onnx::ModelProto> proto;
  /// The nodes that the outputs depend on, each after its inputs.
  std::vector<VersionedNode> nodes;
};

llvm::Expected<Model> readModel(StringRef contents);

/// Empty if the op of `node` is supported.
std::string describeUnsupportedOp(const onnx::NodeProto &node, int64_t opset,
                                  const OpTable &table);
/// A line for each such op of `model`, after a line break.
std::string listUnsupportedOps(const Model &model, const OpTable &table);

/// Replaces calls of the functions that `model` defines by their nodes, moves
/// the branches of each If before it, and returns all nodes of its graph.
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
