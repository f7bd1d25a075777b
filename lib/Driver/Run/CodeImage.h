//===- CodeImage.h - Compiled code as bytes to save -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_RUN_CODEIMAGE_H
#define FUSE_LIB_DRIVER_RUN_CODEIMAGE_H

#include "Driver/Emit/Emit.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::fuse {

/// All that it takes to run a program.
struct CodeImage {
  BareObject object;
  Signature signature;
  Target target;
  bool needsOpenMP, hasParallelFor;
};

/// A checksum, a header in JSON, and then the objects and the weights, each
/// aligned like a workspace.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
writeImage(const Program &program);

/// The weights of the result lie in `bytes`.
llvm::Expected<CodeImage> readImage(StringRef bytes, MLIRContext &context);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_RUN_CODEIMAGE_H
