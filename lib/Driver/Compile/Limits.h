//===- Limits.h - Refuses models that are too large to compile ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_COMPILE_LIMITS_H
#define FUSE_LIB_DRIVER_COMPILE_LIMITS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Emits an error if calls from `entry` nest too deeply, or if inlining them
/// would give too many ops. Takes time in proportion to the model's text.
LogicalResult checkLimits(func::FuncOp entry);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_COMPILE_LIMITS_H
