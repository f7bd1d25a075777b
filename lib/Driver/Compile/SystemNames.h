//===- SystemNames.h - Symbols that the system defines --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_COMPILE_SYSTEMNAMES_H
#define FUSE_LIB_DRIVER_COMPILE_SYSTEMNAMES_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::fuse {

/// Whether LLVM or Fuse may emit a call to the library function `name`.
bool mayBeCalledByCompiledCode(llvm::StringRef name);

/// Whether the linker or the start-up code gives `name` a meaning.
bool isLinkerSymbol(llvm::StringRef name);

/// The library of the C or OpenMP runtime that exports `name`, if one does.
/// This machine's libraries stand for those of the target.
std::optional<llvm::StringRef> findSystemLibrary(llvm::StringRef name);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_COMPILE_SYSTEMNAMES_H
