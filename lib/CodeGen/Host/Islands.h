//===- Islands.h - The runs of kernels among a host's ops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_HOST_ISLANDS_H
#define FUSE_LIB_CODEGEN_HOST_ISLANDS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::fuse {

/// Kernels of one block, on tensors, that one call can replace: no op of the
/// host needs a result of theirs before the last of them.
struct Island {
  /// Copies the island into a new entry function from `inputs` to `results`.
  func::FuncOp outline(OpBuilder &builder, StringRef name) const;

  /// In the order of their block.
  llvm::SetVector<Operation *> members;
  /// The constants, views and size arithmetic that the members need. The host
  /// keeps its own, if it needs them too.
  llvm::SetVector<Operation *> copies;
  llvm::SetVector<Value> inputs;
  SmallVector<Value> results;
};

/// The islands under `module`, of the ops that `control` does not veto.
SmallVector<Island, 0> findIslands(ModuleOp module,
                                   function_ref<bool(Operation *)> control);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_HOST_ISLANDS_H
