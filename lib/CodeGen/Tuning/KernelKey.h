//===- KernelKey.h - What a tuned schedule is good for --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_TUNING_KERNELKEY_H
#define FUSE_LIB_CODEGEN_TUNING_KERNELKEY_H

#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/Common/RowBranch.h"
#include <optional>

namespace mlir::fuse {

/// Gemms with equal keys compile to equally fast code. Tuning files store these
/// strings, so a change to their form needs a new version of the format.
struct KernelKey {
  static KernelKey get(GemmOp gemm, const TargetAnalysis &analysis);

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

/// The loop that a `RowRange` speaks of: the main one of M, if it is dynamic.
std::optional<unsigned> findDynamicRows(GemmOp gemm);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_TUNING_KERNELKEY_H
