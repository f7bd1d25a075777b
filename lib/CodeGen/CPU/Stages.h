//===- Stages.h - The order of the passes for a CPU -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_STAGES_H
#define FUSE_LIB_CODEGEN_CPU_STAGES_H

#include "CodeGen/Common/Backend.h"

namespace mlir::fuse {

/// Narrows the factors of gemms on tensors, as `--weights` and `--activations`
/// ask.
void addRoundingPasses(OpPassManager &pm, const std::string &weights,
                       const std::string &activations, bool explain);

std::unique_ptr<Backend> createCpuBackend(BackendOptions options);

std::unique_ptr<Scheduler> createCpuScheduler(const TargetAnalysis &analysis);

/// Lowers all that the CPU runs to the LLVM dialect.
void addLLVMPasses(OpPassManager &pm, bool optimize);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_STAGES_H
