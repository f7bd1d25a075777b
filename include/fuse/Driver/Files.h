//===- Files.h - Reads models and writes results --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_FILES_H
#define FUSE_DRIVER_FILES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>

namespace mlir::fuse {

/// Reads MLIR text or bytecode ("-" is standard input) into a buffer that is
/// fit for the parser: it has no byte-order mark, and does not nest so deeply
/// that the parser would run out of stack.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path);

/// Reads and verifies a model. Faults in the IR are emitted as diagnostics.
llvm::Expected<OwningOpRef<ModuleOp>> loadModel(StringRef path,
                                                MLIRContext &context);

struct OutputFile {
  std::string path;
  std::string contents;
};

/// Replaces each file atomically, and none until all have been written.
llvm::Error writeFiles(ArrayRef<OutputFile> files);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_FILES_H
