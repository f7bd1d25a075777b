//===- Ranking.h - Finds the cheapest schedule ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_RANKING_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_RANKING_H

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/Common/Backend.h"

namespace mlir::fuse {

/// A schedule for each tile that suits `gemm`, from the one that is expected to
/// run fastest.
SmallVector<ScheduleAttr> rankSchedules(GemmOp gemm, const Machine &machine,
                                        ArrayRef<SizeHint> hints = {});

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_RANKING_H
