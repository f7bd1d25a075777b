//===- BlockProduct.h - A thread block's part of a gemm -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_BLOCKPRODUCT_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_BLOCKPRODUCT_H

#include "CodeGen/GPU/Kernels/WarpTile.h"
#include "CodeGen/GPU/Schedule/GemmLoops.h"

namespace mlir::fuse::cuda {

/// Emits the main loop and the epilogue of a scheduled gemm. It is made outside
/// the launch, and used inside.
class BlockProduct {
public:
  /// A block of sums.
  struct Place {
    /// Has the positions along the batch.
    Point point;
    Index row, column;
  };

  BlockProduct(ImplicitLocOpBuilder &b, DeviceViews &views,
               const GemmLoops &loops);
  BlockProduct(const BlockProduct &) = delete;

  /// The number of blocks along the sum.
  Index countTrips() const { return ceilDiv(k.size, schedule.getBlockK()); }

  /// Sums those from `begin` to `end`. Shared memory is free again afterwards.
  Values emitMainLoop(const Thread &thread, const WarpTile &warp,
                      const Place &place, Index begin, Index end) const;

  /// Runs the epilogue on whole chunks of the results, which lie `offset`
  /// elements past their views.
  void emitEpilogue(const Thread &thread, const WarpTile &warp,
                    const Place &place, ValueRange sums,
                    Index offset = 0) const;

  Axis batch, m, n, k;
  GemmOp gemm;
  ScheduleAttr schedule;
  FactorTile rows, columns;

private:
  ImplicitLocOpBuilder &b;
  SmallVector<DeviceView, 2> extras, results;
};

/// What the body of a kernel yields for `elements`, at a point of its loops.
/// Those that it does not use may be null.
Values cloneBody(ImplicitLocOpBuilder &b, Block &body, ValueRange elements,
                 const Point &point);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_BLOCKPRODUCT_H
