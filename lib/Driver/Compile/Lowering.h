//===- Lowering.h - The compiler's stages, one at a time ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_COMPILE_LOWERING_H
#define FUSE_LIB_DRIVER_COMPILE_LOWERING_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Pipelines/CodeGen.h"

namespace mlir::fuse {

/// `buildToLLVMPipeline`, or a part of it.
using PipelineBuilder = void (*)(OpPassManager &, const ToLLVMOptions &);

LogicalResult lower(ModuleOp model, const CompileOptions &options,
                    PipelineBuilder buildPipeline);

/// Is `compile`, with another pipeline.
llvm::Expected<Program> compileWith(OwningOpRef<ModuleOp> model,
                                    CompileOptions options,
                                    PipelineBuilder buildPipeline);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_COMPILE_LOWERING_H
