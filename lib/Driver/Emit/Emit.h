//===- Emit.h - Object code for this process ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_EMIT_H
#define FUSE_LIB_DRIVER_EMIT_EMIT_H

#include "Driver/Emit/Weights.h"
#include "fuse/Driver/Compiler.h"

namespace mlir::fuse {

/// Object code that leaves its table of weights undefined, if it has one.
struct BareObject {
  std::vector<std::string> parts;
  Weights weights;
};

llvm::Expected<BareObject> emitBareObject(const Program &program);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_EMIT_H
