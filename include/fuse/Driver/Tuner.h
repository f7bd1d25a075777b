//===- Tuner.h - Finds schedules by timing them ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_TUNER_H
#define FUSE_DRIVER_TUNER_H

#include "fuse/Driver/Compiler.h"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mlir::fuse {

/// How a kernel stands at the end of a run.
struct TunedKernel {
  Location loc;
  /// Its types and sizes.
  std::string description;
  /// Over the default schedule; 1 if nothing beat that.
  double speedup;
  /// The schedules that this run timed.
  int64_t numCandidates;
  /// Whether a further run would have nothing left to try.
  bool isFinished;
};

struct TuneOptions {
  /// The time after which no further candidate starts.
  double budgetSeconds = 60;
  /// The most schedules to time for each kernel.
  int64_t maxCandidates = INT64_MAX;
  /// Is asked before each candidate whether to save and stop.
  std::function<bool()> isInterrupted = [] { return false; };
};

/// Times schedules for each distinct gemm of `model` on this machine, and adds
/// the winners to the tuning file at `path`, for `CompileOptions::tuning`. The
/// search goes on from what the file holds, which is saved after each kernel.
llvm::Expected<std::vector<TunedKernel>>
tune(OwningOpRef<ModuleOp> model, StringRef path,
     const CompileOptions &compileOptions, const TuneOptions &options);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_TUNER_H
