//===- Onnx.h - Imports ONNX models ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_IMPORT_ONNX_H
#define FUSE_IMPORT_ONNX_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse {

struct OnnxOptions {
  /// Values for named sizes of the inputs, which then become static. A name
  /// that no input has is an error.
  llvm::StringMap<int64_t> sizes;
  /// Whether an initializer that is also an input stays an input, instead of
  /// becoming a constant.
  bool keepInitializerInputs = false;
};

/// Translates the serialized model `contents` to a module with one public
/// function, `main`. `path` names the model in messages, and external data is
/// read from its folder. The module does not refer to `contents`.
llvm::Expected<OwningOpRef<ModuleOp>>
importOnnx(StringRef contents, StringRef path, MLIRContext &context,
           const OnnxOptions &options = {});

/// A node that cannot be imported.
struct OnnxObstacle {
  std::string node, reason;
};

/// Lists all such nodes of a model. What follows one is judged by the type that
/// the model's `value_info` gives its results, and is an obstacle too if there
/// is none.
llvm::Expected<std::vector<OnnxObstacle>>
findOnnxObstacles(StringRef contents, StringRef path, MLIRContext &context);

} // namespace mlir::fuse

#endif // FUSE_IMPORT_ONNX_H
