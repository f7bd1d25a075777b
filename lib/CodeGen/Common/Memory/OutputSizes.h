//===- OutputSizes.h - The outputs' sizes as formulas ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MEMORY_OUTPUTSIZES_H
#define FUSE_LIB_CODEGEN_COMMON_MEMORY_OUTPUTSIZES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Adds `entry` to its module's `fuse.output_sizes`, with a formula for each of
/// `results` in terms of `sizes`.
void recordOutputSizes(func::FuncOp entry, ValueRange results,
                       ValueRange sizes);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MEMORY_OUTPUTSIZES_H
