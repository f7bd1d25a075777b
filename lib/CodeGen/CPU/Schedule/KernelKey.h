//===- KernelKey.h - What a tuned schedule is good for --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_SCHEDULE_KERNELKEY_H
#define FUSE_LIB_CODEGEN_CPU_SCHEDULE_KERNELKEY_H

#include "CodeGen/CPU/Schedule/GemmShape.h"

#include <optional>

namespace mlir::fuse {

/// Gemms with equal keys compile to equally fast code. Tuning files store these
/// strings, so a change to their form needs a new version of the format.
struct KernelKey {
  static KernelKey get(GemmOp gemm, const Machine &machine);

  bool hasSameMachine(const KernelKey &other) const;
  bool operator==(const KernelKey &other) const;

  std::string cpu;
  int64_t vectorBits = 0;
  /// A number, or "auto".
  std::string threads;
  /// Of the factors and the sum.
  std::string types;
  /// The size of each loop, with those of the sum last.
  std::string shape;
  /// Each operand's stride along each loop.
  std::string layout;
  /// The names of its ops, and the types that it reads and writes.
  std::string epilogue;
};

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

/// The loop that a `RowRange` speaks of: the main one of M, if it is dynamic.
std::optional<unsigned> findDynamicRows(GemmOp gemm);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_SCHEDULE_KERNELKEY_H
