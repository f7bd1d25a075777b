//===- Neighbours.h - The schedules next to a schedule --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_NEIGHBOURS_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_NEIGHBOURS_H

#include "CodeGen/CPU/Schedule/GemmShape.h"

namespace mlir::fuse {

/// Schedules for `gemm` that differ from `schedule` in one parameter, and in
/// what must follow it. Those that often gain most come first. `machine` may be
/// unable to carry some out.
SmallVector<ScheduleAttr> listNeighbours(GemmOp gemm, ScheduleAttr schedule,
                                         const Machine &machine,
                                         bool hasThreads);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_NEIGHBOURS_H
