//===- SourceFile.h - Reads MLIR as people save it ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_SUPPORT_SOURCEFILE_H
#define FUSE_SUPPORT_SOURCEFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::fuse {

/// Reads MLIR text or bytecode ("-" is standard input) into a buffer that is
/// fit for the parser: it has no byte-order mark, and does not nest so deeply
/// that the parser would run out of stack.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSource(llvm::StringRef path);

/// Likewise, from a copy of `contents`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
copySource(llvm::StringRef contents, llvm::StringRef name);

} // namespace mlir::fuse

#endif // FUSE_SUPPORT_SOURCEFILE_H
