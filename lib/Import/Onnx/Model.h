//===- Model.h - Parses a model, and checks its graph ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_MODEL_H
#define FUSE_LIB_IMPORT_ONNX_MODEL_H

#include "Import/Onnx/Node.h"
#include "llvm/Support/Error.h"

#include "onnx/onnx_pb.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::fuse::importer {

/// The most nodes of a graph, after its functions are inlined.
constexpr int kMaxNodes = 200'000;

/// A model whose graph is acyclic, defines each name once, and has only ops
/// that can be imported.
struct Model {
  std::shared_ptr<const onnx::ModelProto> proto;
  /// The version of the default operator set.
  int64_t opset = 0;
  /// The nodes that the outputs depend on, each after its inputs.
  std::vector<const onnx::NodeProto *> nodes;
};

llvm::Expected<Model> readModel(StringRef contents, const OpTable &table);

/// Replaces calls of the functions that `model` defines by their nodes.
llvm::Error inlineFunctions(onnx::ModelProto &model);

/// The name of `node`, or else that of its first output.
StringRef getNodeName(const onnx::NodeProto &node);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_MODEL_H
