//===- Schedules.h - Which schedules a GPU has ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULES_H
#define FUSE_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULES_H

#include "CodeGen/Common/Backend.h"
#include "CodeGen/GPU/Device.h"
#include "CodeGen/GPU/Schedule/GemmLoops.h"

namespace mlir::fuse::cuda {

/// The table's entries that suit `gemm`, from the one that is expected to run
/// fastest.
SmallVector<ScheduleAttr> rankSchedules(GemmOp gemm, const Device &device,
                                        ArrayRef<SizeHint> hints = {});

/// Those that differ from `schedule` in one parameter. Some may not verify.
SmallVector<ScheduleAttr> listNeighbours(ScheduleAttr schedule);

LogicalResult verifySchedule(GemmOp gemm, ScheduleAttr schedule,
                             const Device &device);

/// Each sum is the work of a thread or a warp, with no shared memory.
ScheduleAttr getDotSchedule(MLIRContext *context);

/// Takes the tensor cores if they suit the types.
ScheduleAttr getTiledSchedule(GemmOp gemm, const Tiling &tiling, bool swap,
                              int64_t splitK = 1);

/// With so few rows, tiles would be mostly empty.
constexpr int64_t kFewRows = 4;

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_SCHEDULE_SCHEDULES_H
