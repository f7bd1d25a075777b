//===- Work.h - A rough measure of a kernel's work ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_THREADS_WORK_H
#define FUSE_LIB_CODEGEN_CPU_THREADS_WORK_H

#include "Analysis/KernelView.h"
#include "CodeGen/Common/Index.h"

namespace mlir::fuse {

/// Roughly the cycles that one core takes for `kernel`, a gemm or linalg op on
/// memrefs. It decides only how many threads take part.
Index estimateCycles(ImplicitLocOpBuilder &b, const KernelView &kernel);

/// The same without creating ops; infinite if a size is dynamic.
double estimateStaticCycles(const KernelView &kernel);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_THREADS_WORK_H
