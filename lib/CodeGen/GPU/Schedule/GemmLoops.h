//===- GemmLoops.h - The roles of a gemm's loops --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_SCHEDULE_GEMMLOOPS_H
#define FUSE_LIB_CODEGEN_GPU_SCHEDULE_GEMMLOOPS_H

#include "Analysis/KernelView.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse::cuda {

constexpr StringLiteral kMatrixInstruction = "mma", kScalarInstruction = "fma";

/// A gemm as batches of M rows by N columns, with sums of K steps. Each role
/// may have several loops, the fastest last, which makes a convolution an
/// implicit gemm. Loops of size 1 have none.
struct GemmLoops {
  GemmLoops(GemmOp gemm, bool swap);

  /// The number of the operand that gives the rows, and of the other factor.
  unsigned getRows() const { return swap; }
  unsigned getColumns() const { return !swap; }

  /// The trips of some loops together, as code is tuned for.
  double countLikely(ArrayRef<unsigned> loops) const;

  /// Whether the elements of `operand` lie side by side along the last of
  /// `loops`.
  bool isAdjacent(unsigned operand, ArrayRef<unsigned> loops) const;

  KernelView view;
  bool swap;
  SmallVector<unsigned> batch, m, n, k;
};

/// The type in which tensor cores multiply the factors exactly, or null.
Type getMatrixType(GemmOp gemm);

/// The type of the factors in shared memory.
Type getOperandType(GemmOp gemm, ScheduleAttr schedule);

/// The threads of a block.
int64_t countThreads(ScheduleAttr schedule);

/// Sums pass through shared memory in rows that are so much longer than the
/// block's side, which spreads them over the banks.
constexpr int64_t kSumPadding = 8;

/// The shared memory for the stages of the main loop, and for the sums.
int64_t countStageBytes(GemmOp gemm, ScheduleAttr schedule);
int64_t countSumBytes(GemmOp gemm, ScheduleAttr schedule);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_SCHEDULE_GEMMLOOPS_H
