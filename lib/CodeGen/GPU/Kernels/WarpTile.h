//===- WarpTile.h - The sums in a warp's registers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_WARPTILE_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_WARPTILE_H

#include "CodeGen/GPU/Kernels/FactorTile.h"

namespace mlir::fuse::cuda {

/// A block of a factor that has arrived in shared memory.
struct SharedBlock {
  const SharedLayout &layout;
  Value slot;
};

/// A warp's part of a block of sums, on tensor cores or in a register tile.
/// Each thread holds runs of neighbouring columns in some rows, row by row.
class WarpTile {
public:
  WarpTile(ImplicitLocOpBuilder &b, GemmOp gemm, const Thread &thread);

  Values createZeros() const;
  Values multiply(SharedBlock rows, SharedBlock columns, Values sums) const;

  /// The sums of a thread's run.
  ValueRange getRun(ValueRange sums, size_t row, size_t run) const {
    return sums.slice((row * runOffsets.size() + run) * runLength, runLength);
  }

  /// The thread's first row and column in the block, and its rows and runs from
  /// there.
  Index firstRow, firstColumn;
  SmallVector<int64_t> rowOffsets, runOffsets;
  int64_t runLength;
  /// So many neighbouring lanes have the same rows.
  int64_t lanesPerRow;

private:
  Values loadMatrices(SharedBlock block, Index firstLine, int64_t line,
                      int64_t step) const;
  void multiplyMatrices(ValueRange rows, ValueRange columns,
                        ArrayRef<Value *> sums) const;
  Values multiplyOnTensorCores(SharedBlock rows, SharedBlock columns,
                               Values sums) const;
  SmallVector<Values> loadLines(SharedBlock block, Index firstLine,
                                int64_t count, int64_t distance,
                                Index step) const;
  Values multiplyInRegisters(SharedBlock rows, SharedBlock columns,
                             ValueRange sums) const;

  ImplicitLocOpBuilder &b;
  GemmOp gemm;
  ScheduleAttr schedule;
  Type sumType;
  bool isMatrix;
  Index lane, warpRow, warpColumn;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_WARPTILE_H
