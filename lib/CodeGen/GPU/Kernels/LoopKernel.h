//===- LoopKernel.h - Loops whose trips become threads --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_LOOPKERNEL_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_LOOPKERNEL_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fuse::cuda {

/// Replaces `loop` by a launch with a thread for each trip, if it reads data to
/// decide what to do and its trips are independent. The host would have to wait
/// for the device in each.
LogicalResult emitLoopKernel(scf::ForOp loop);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_LOOPKERNEL_H
