//===- Passes.h - CodeGen passes ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_PASSES_H
#define FUSE_CODEGEN_PASSES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::fuse {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "fuse/CodeGen/Passes.h.inc"

/// Does what `--fuse-lower-kernels` does. An op for which `control` returns
/// false stays as it is. After a failure, so does the whole module. `listener`
/// hears of the ops that are erased.
LogicalResult lowerKernels(ModuleOp module,
                           const LowerKernelsOptions &options = {},
                           function_ref<bool(Operation *)> control = nullptr,
                           OpBuilder::Listener *listener = nullptr);

/// Adds the dialects that a pass which calls `lowerKernels` depends on.
void insertLowerKernelsDialects(DialectRegistry &registry);

} // namespace mlir::fuse

#endif // FUSE_CODEGEN_PASSES_H
