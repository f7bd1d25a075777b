//===- Timing.h - Measures how long code takes ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_TIMING_H
#define FUSE_DRIVER_TIMING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace mlir::fuse {

/// Runs `tasks` in turns for about `seconds` in all, so that a drift in the
/// machine's speed hits all alike. Returns, for each task, the seconds that one
/// run of it took in each round.
std::vector<std::vector<double>>
timeInTurns(llvm::ArrayRef<llvm::function_ref<void()>> tasks, double seconds);

/// The sample that this fraction of the samples lie below: 0.5 is the median.
double getQuantile(std::vector<double> samples, double fraction);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_TIMING_H
