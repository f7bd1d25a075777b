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

/// Reads the file at `path`, where "-" is standard input. The buffer is aligned
/// as MLIR's bytecode needs.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef path);

/// Makes MLIR text or bytecode fit for the parser: it then has no byte-order
/// mark, and does not nest so deeply that the parser would run out of stack.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
prepareSource(std::unique_ptr<llvm::MemoryBuffer> buffer, llvm::StringRef name);

/// `readFile`, and then `prepareSource`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readSource(llvm::StringRef path);

/// Likewise, from a copy of `contents`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
copySource(llvm::StringRef contents, llvm::StringRef name);

} // namespace mlir::fuse

#endif // FUSE_SUPPORT_SOURCEFILE_H
