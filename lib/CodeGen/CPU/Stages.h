//===- Stages.h - The order of the passes for a CPU -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_STAGES_H
#define FUSE_LIB_CODEGEN_CPU_STAGES_H

#include "mlir/Pass/PassManager.h"

namespace mlir::fuse {

/// Narrows the factors of gemms on tensors, as `--weights` and `--activations`
/// ask.
void addRoundingPasses(OpPassManager &pm, const std::string &weights,
                       const std::string &activations, bool explain);

struct KernelOptions {
  bool optimize, explain, profile;
  std::string tuning;
};

/// Turns each kernel on memrefs into a call of a function with its loops.
void addKernelPasses(OpPassManager &pm, const KernelOptions &options);

/// Lowers such functions, and those that call them, to the LLVM dialect.
void addLLVMPasses(OpPassManager &pm, bool optimize);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_STAGES_H
