//===- Legality.h - The schedules that a machine can carry out ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Schedule/GemmShape.h"

namespace mlir::fuse {

/// Whether the rows are held in vectors, and multiply a lane at a time.
bool usesLaneOperands(const Microkernel &instruction, const Machine &machine);

/// The sums, the operands of the side that is held, and one of the other.
int64_t countRegisters(int64_t rows, int64_t vectors,
                       const Microkernel &instruction, const Machine &machine);

/// Whether `instruction` can read panels of `width` columns, a step at a time.
bool hasTileOfWidth(int64_t width, const GemmShape &shape,
                    const Microkernel &instruction, const Machine &machine);

/// Emits an error that says why, if `machine` cannot run `gemm` by `schedule`.
LogicalResult verifySchedule(GemmOp gemm, ScheduleAttr schedule,
                             const Machine &machine);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_LEGALITY_H
