//===- Stages.h - The GPU back end ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_STAGES_H
#define FUSE_LIB_CODEGEN_GPU_STAGES_H

#include "CodeGen/Common/Backend.h"

namespace mlir::fuse::cuda {

std::unique_ptr<Backend> createBackend(BackendOptions options);

/// Null unless `gpu` names a `Device`.
std::unique_ptr<Scheduler> createScheduler(StringRef gpu);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_STAGES_H
