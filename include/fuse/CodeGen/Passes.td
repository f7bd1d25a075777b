//===- Passes.td - CodeGen passes -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_PASSES_TD
#define FUSE_CODEGEN_PASSES_TD

include "fuse/CodeGen/MathPasses.td"
include "mlir/Pass/PassBase.td"

#endif // FUSE_CODEGEN_PASSES_TD
