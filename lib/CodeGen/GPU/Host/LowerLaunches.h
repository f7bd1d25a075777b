//===- LowerLaunches.h - Makes the host drive the device ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_HOST_LOWERLAUNCHES_H
#define FUSE_LIB_CODEGEN_GPU_HOST_LOWERLAUNCHES_H

#include "CodeGen/GPU/Host/Runtime.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse::cuda {

/// Numbers the kernels and the weights, which the runtime keeps for each
/// context.
class Slots {
public:
  int64_t get(Attribute name) {
    return numbers.try_emplace(name, numbers.size()).first->second;
  }

private:
  DenseMap<Attribute, int64_t> numbers;
};

/// Gives `function` the runtime's `Call` as a last argument. Its launches,
/// weights and accesses of device memory become calls of the runtime.
void lowerLaunches(func::FuncOp function, Runtime &runtime, Slots &slots);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_HOST_LOWERLAUNCHES_H
