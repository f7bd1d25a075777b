//===- Subprocess.h - Runs other programs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_SUBPROCESS_H
#define FUSE_LIB_DRIVER_SUBPROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::fuse {

/// Runs `command`, which starts with a program's path, and returns what it
/// printed. If it fails, the error holds that instead.
llvm::Expected<std::string> runCommand(llvm::ArrayRef<std::string> command);

/// The contents of a file, or nothing if it cannot be read.
std::string readOrEmpty(const std::string &path);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_SUBPROCESS_H
