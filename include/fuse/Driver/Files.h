//===- Files.h - Reads models and writes results --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_FILES_H
#define FUSE_DRIVER_FILES_H

#include "fuse/Import/Onnx.h"
#include "fuse/Support/SourceFile.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::fuse {

/// Whether `path` names an ONNX model rather than MLIR.
bool isOnnxPath(StringRef path);
/// Whether its name or its `contents` show a file to be an ONNX model.
bool isOnnxFile(StringRef path, StringRef contents);

/// Reads and verifies a model. Faults in the IR are emitted as diagnostics.
llvm::Expected<OwningOpRef<ModuleOp>>
loadModel(StringRef path, MLIRContext &context,
          const OnnxOptions &options = {});

/// Likewise, from the `file` that `readFile` gave for `path`.
llvm::Expected<OwningOpRef<ModuleOp>>
loadModel(std::unique_ptr<llvm::MemoryBuffer> file, StringRef path,
          MLIRContext &context, const OnnxOptions &options = {});

/// Likewise, for MLIR in memory.
llvm::Expected<OwningOpRef<ModuleOp>>
parseModel(StringRef contents, StringRef name, MLIRContext &context);

/// Is `importOnnx`, or an error in a build without the importer.
llvm::Expected<OwningOpRef<ModuleOp>>
parseOnnxModel(StringRef contents, StringRef path, MLIRContext &context,
               const OnnxOptions &options = {});

struct OutputFile {
  std::string path;
  std::string contents;
  /// Bytes that follow `contents`. They belong to `storage`, or to the context
  /// of the program that they came from.
  std::vector<StringRef> tail = {};
  std::shared_ptr<llvm::MemoryBuffer> storage = nullptr;

  uint64_t getSize() const;
  /// Writes the bytes to `destination` in place, whatever `path` is.
  std::error_code writeTo(StringRef destination) const;
};

/// Replaces each file atomically, and none until all have been written.
llvm::Error writeFiles(ArrayRef<OutputFile> files);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_FILES_H
