//===- Backends.cpp - Chooses a back end ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Backends.h"

#include "CodeGen/CPU/Stages.h"
#include "CodeGen/GPU/Stages.h"

using namespace mlir;
using namespace mlir::fuse;

std::unique_ptr<Backend> fuse::createBackend(StringRef gpu,
                                             BackendOptions options) {
  return gpu.empty() ? createCpuBackend(std::move(options))
                     : cuda::createBackend(std::move(options));
}

std::unique_ptr<Scheduler>
fuse::createScheduler(const TargetAnalysis &analysis) {
  return analysis.gpu.empty() ? createCpuScheduler(analysis)
                              : cuda::createScheduler(analysis.gpu);
}
