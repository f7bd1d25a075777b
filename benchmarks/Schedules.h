//===- Schedules.h - The cost model against a search ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_SCHEDULES_H
#define FUSE_BENCHMARKS_SCHEDULES_H

#include "Workload.h"
#include "fuse/Driver/Compiler.h"

namespace mlir::fuse::benchmark {

/// Prints how much faster than the default schedule is the best that a search
/// of `seconds` finds, for each of `workloads` and for all together.
void judgeSchedules(ArrayRef<Workload> workloads, const CompileOptions &options,
                    double seconds, MLIRContext &context);

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_SCHEDULES_H
