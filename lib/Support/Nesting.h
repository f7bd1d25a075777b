//===- Nesting.h - Keeps deep text from the parser ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_NESTING_H
#define FUSE_LIB_SUPPORT_NESTING_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse {

/// MLIR parses, verifies and prints by recursion. Fails if `text`, which came
/// from `path`, nests so deeply that they could run out of stack.
llvm::Error checkNesting(llvm::StringRef text, llvm::StringRef path);

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_NESTING_H
