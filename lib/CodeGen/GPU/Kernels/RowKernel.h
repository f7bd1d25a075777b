//===- RowKernel.h - Elementwise kernels and reductions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_ROWKERNEL_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_ROWKERNEL_H

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "CodeGen/GPU/Kernels/RowChain.h"

namespace mlir::fuse::cuda {

/// Replaces a chain of linalg ops by one launch. Returns in words who does the
/// work.
StringRef emitRowKernel(RowChain &chain, DeviceViews &views);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_ROWKERNEL_H
