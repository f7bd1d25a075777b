//===- RowBranch.h - A schedule for some numbers of rows ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_ROWBRANCH_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_ROWBRANCH_H

#include "CodeGen/CPU/Schedule/KernelKey.h"

namespace mlir::fuse {

/// Puts a copy of `gemm` with `schedule` in a branch for the `rows` in `range`,
/// and `gemm` in the other one.
void branchOnRows(GemmOp gemm, Value rows, RowRange range,
                  ScheduleAttr schedule);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_ROWBRANCH_H
