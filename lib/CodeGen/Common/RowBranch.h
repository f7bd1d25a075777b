//===- RowBranch.h - A schedule for some numbers of rows ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_ROWBRANCH_H
#define FUSE_LIB_CODEGEN_COMMON_ROWBRANCH_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// Values of a dynamic M, with both ends included.
struct RowRange {
  static constexpr int64_t kNoEnd = INT64_MAX;

  bool operator==(RowRange other) const {
    return first == other.first && last == other.last;
  }
  bool overlaps(RowRange other) const {
    return first <= other.last && other.first <= last;
  }
  /// As in "M from 2 to 8".
  std::string describe() const;

  int64_t first = 0, last = kNoEnd;
};

/// Puts a copy of `gemm` with `schedule` in a branch for the `rows` in `range`,
/// and `gemm` in the other one.
void branchOnRows(GemmOp gemm, Value rows, RowRange range,
                  ScheduleAttr schedule);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_ROWBRANCH_H
