//===- GemmKernel.h - The kernels of one gemm -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_GEMMKERNEL_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_GEMMKERNEL_H

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse::cuda {

/// Replaces a gemm of the dot form by a fill, a reduction and its epilogue,
/// which then become one kernel as any such ops do.
void spellOutDots(GemmOp gemm);

/// Replaces a gemm of the outer form by a launch. With `split_k`, that stores
/// the parts of the sums, and a linalg op after it finishes them.
void emitGemmKernel(GemmOp gemm, DeviceViews &views);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_GEMMKERNEL_H
