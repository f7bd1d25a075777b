//===- Backends.h - Chooses a back end ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_BACKENDS_H
#define FUSE_LIB_CODEGEN_BACKENDS_H

#include "CodeGen/Common/Backend.h"

namespace mlir::fuse {

/// The back end for the architecture `gpu`, or if that is empty for the CPU.
std::unique_ptr<Backend> createBackend(StringRef gpu, BackendOptions options);

/// Null if the GPU is unknown.
std::unique_ptr<Scheduler> createScheduler(const TargetAnalysis &analysis);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_BACKENDS_H
