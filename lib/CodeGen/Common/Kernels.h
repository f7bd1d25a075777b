//===- Kernels.h - Builds kernels from parts of linalg ops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_KERNELS_H
#define FUSE_LIB_CODEGEN_COMMON_KERNELS_H

#include "CodeGen/Common/StridedView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fuse {

/// Creates a region that is to be outlined as one kernel, and moves `b` into
/// it.
KernelOp beginKernel(ImplicitLocOpBuilder &b);

/// The most parts that `op` runs, if it is a loop over parts.
std::optional<int64_t> getMaxParts(Operation *op);

/// The loop over parts that is or holds `op`, or null.
scf::ForallOp findParts(Operation *op);

/// `kernel` works on a slice that starts at `begins` along `loops`. Makes its
/// `linalg.index` ops count from the start of the whole loops again.
void offsetLoopIndices(ImplicitLocOpBuilder &b, Operation *kernel,
                       ArrayRef<unsigned> loops, ArrayRef<Index> begins);

/// Emits a copy of `op`, whose maps are linear, that covers only a span of each
/// loop. `adjust` may change the view that each operand then has.
void cloneOnBox(
    ImplicitLocOpBuilder &b, linalg::LinalgOp op, ArrayRef<Span> box,
    function_ref<StridedView(OpOperand &, StridedView)> adjust = nullptr);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_KERNELS_H
