//===- Subprocess.h - Runs other programs ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_SUBPROCESS_H
#define FUSE_LIB_DRIVER_SUBPROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mlir::fuse {

/// Calls `task` with a new folder, which is removed afterwards.
llvm::Error
withTemporaryFolder(llvm::function_ref<llvm::Error(const std::string &)> task);

/// Runs `command`, which starts with a program's path, and returns what it
/// printed. If it fails, the error holds that instead. Uses a file in `folder`.
llvm::Expected<std::string> runCommand(llvm::ArrayRef<std::string> command,
                                       const std::string &folder);

/// The contents of a file, or nothing if it cannot be read.
std::string readOrEmpty(const std::string &path);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_SUBPROCESS_H
