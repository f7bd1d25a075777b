//===- Entry.h - Picks and names the function to compile ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_COMPILE_ENTRY_H
#define FUSE_LIB_DRIVER_COMPILE_ENTRY_H

#include "fuse/Driver/Compiler.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Finds the function `name`, or the only public one if `name` is empty, and
/// makes every other symbol private.
llvm::Expected<func::FuncOp> selectEntry(ModuleOp module, StringRef name);

/// Gives `entry` the C name that `options` ask for.
llvm::Error nameEntry(func::FuncOp entry, const CompileOptions &options);

/// Writes `hints`, the usual values of dynamic sizes by name, on the arguments.
llvm::Error hintSizes(func::FuncOp entry,
                      const llvm::StringMap<int64_t> &hints);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_COMPILE_ENTRY_H
