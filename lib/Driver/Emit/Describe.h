//===- Describe.h - A model describes itself ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_DESCRIBE_H
#define FUSE_LIB_DRIVER_EMIT_DESCRIBE_H

#include "fuse/Driver/Compiler.h"

namespace mlir::fuse {

/// An entry of `Signature::outputSizes`, with `names` for the dynamic sizes.
std::string spellSize(StringRef formula, ArrayRef<std::string> names);

/// Defines `NAME_describe` in the module of `program`.
void addDescription(Program &program);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_DESCRIBE_H
