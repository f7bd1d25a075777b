//===- Generation.h - Options for generating step by step -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_COMPILE_GENERATION_H
#define FUSE_LIB_DRIVER_COMPILE_GENERATION_H

#include "fuse/Driver/Compiler.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Gives a `fuse.state` to the inputs that `CompileOptions::states` names.
llvm::Error markStates(func::FuncOp entry, ArrayRef<std::string> pairs);

/// Makes `entry` return only the last position of these outputs.
llvm::Error keepLastPositions(func::FuncOp entry,
                              ArrayRef<std::string> outputs);

/// Turns the `signature` of `entry` into that of its C functions: the states
/// leave it, and the capacity joins it.
void hideStates(func::FuncOp entry, Signature &signature);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_COMPILE_GENERATION_H
