//===- DealParts.h - Gives OpenMP's threads their parts directly ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_EMIT_DEALPARTS_H
#define FUSE_LIB_DRIVER_EMIT_DEALPARTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fuse {

/// Replaces each `omp.wsloop` by a plain loop over the thread's own parts.
/// Debian's libomp takes longer to schedule one than a small kernel runs.
LogicalResult dealParts(ModuleOp module);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_EMIT_DEALPARTS_H
