//===- Search.h - Looks for one kernel's fastest schedule -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_TUNE_SEARCH_H
#define FUSE_LIB_DRIVER_TUNE_SEARCH_H

#include "CodeGen/Tuning/TuningFile.h"
#include "fuse/Driver/Compiler.h"

namespace mlir::fuse {

/// A kernel, for one range of its rows.
struct TuningJob {
  GemmOp gemm;
  /// What earlier runs found.
  TuningRecord record;
  /// The values of a dynamic M at which it is timed, in rising order.
  SmallVector<int64_t, 2> samples;
};

/// Times the cost model's favourites, and then the neighbours of the fastest so
/// far, while `mayGoOn` agrees. That is told how many have been timed, and the
/// best gain among them. Updates the job's record.
llvm::Error
searchSchedules(const Program &model, TuningJob &job,
                function_ref<bool(int64_t count, double speedup)> mayGoOn);

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_TUNE_SEARCH_H
