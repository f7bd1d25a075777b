//===- TuningFile.h - Schedules that were found by timing -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_TUNING_TUNINGFILE_H
#define FUSE_LIB_CODEGEN_TUNING_TUNINGFILE_H

#include "CodeGen/Tuning/KernelKey.h"

#include <vector>

namespace mlir::fuse {

struct TuningRecord {
  KernelKey key;
  RowRange rows = {};
  /// Null if nothing beat the default.
  ScheduleAttr schedule = {};
  /// The default's time over that of `schedule`.
  double speedup = 1;
  /// Whether the search ran out of candidates.
  bool isFinished = false;
  /// Otherwise, checksums of those that it has timed.
  std::vector<int64_t> tried = {};
};

struct TuningFile {
  static llvm::Expected<TuningFile> read(StringRef path, MLIRContext &context);
  /// The file's contents.
  std::string print() const;

  const TuningRecord *find(const KernelKey &key, RowRange rows) const;
  /// Adds `record`, in place of those of its kernel whose rows it overlaps.
  void put(const TuningRecord &record);

  std::vector<TuningRecord> records;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_TUNING_TUNINGFILE_H
