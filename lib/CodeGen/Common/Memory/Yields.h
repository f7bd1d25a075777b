//===- Yields.h - Storage for what loops and branches yield ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MEMORY_YIELDS_H
#define FUSE_LIB_CODEGEN_COMMON_MEMORY_YIELDS_H

#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// Copies each new tensor that an `scf.for` or `scf.if` under `root` yields
/// into storage from outside it, since the memory plan cannot place a buffer
/// that outlives its region. Skips a tensor whose size may change.
void copyYieldedTensors(Operation *root);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MEMORY_YIELDS_H
