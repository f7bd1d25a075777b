//===- Identifiers.h - Names that C and C++ accept ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_IDENTIFIERS_H
#define FUSE_LIB_DRIVER_EMIT_IDENTIFIERS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"

#include <string>

namespace mlir::fuse {

bool isIdentifierChar(char c);
bool isIdentifier(llvm::StringRef name);

/// Whether a header, as C or as C++, could not declare something as `name`.
bool isReservedWord(llvm::StringRef name);

/// Turns a model's names into distinct names of parameters.
class ParameterNamer {
public:
  /// Uses `fallback` if nothing of `name` can be kept, and puts it before a
  /// name that starts with a digit.
  std::string add(llvm::StringRef name, llvm::StringRef fallback);

private:
  llvm::StringSet<> taken = {"dims", "workspace"};
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_IDENTIFIERS_H
