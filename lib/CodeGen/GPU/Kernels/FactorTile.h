//===- FactorTile.h - A block of a factor in shared memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_FACTORTILE_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_FACTORTILE_H

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "CodeGen/GPU/Kernels/Launch.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse::cuda {

/// How a block of a factor lies in shared memory. A line is a row of the one
/// factor, or a column of the other. The chunks in each 128 bytes are permuted,
/// so that those which a warp reads at once lie in different banks.
struct SharedLayout {
  int64_t getPerChunk() const { return kChunkBytes / getElementBytes(element); }
  int64_t countBytes() const {
    return lines * steps * getElementBytes(element);
  }

  /// The element at `line + moreLines` and `step + moreSteps`, in the block at
  /// `slot`. Constants are apart so that most become an address's offset.
  Value getPointer(ImplicitLocOpBuilder &b, Value slot, Index line, Index step,
                   int64_t moreLines = 0, int64_t moreSteps = 0) const;

  Type element;
  int64_t lines, steps;
  /// Whether neighbours in memory are steps of the sum, and not lines.
  bool isAlongSteps;
  /// The lines from one lane's reads to the next one's.
  int64_t spread;
};

/// Brings blocks of a gemm's factor into shared memory. What lies past the end
/// of the sum is zero.
class FactorTile {
public:
  FactorTile(ImplicitLocOpBuilder &b, DeviceViews &views, GemmOp gemm,
             unsigned factor, const Axis &lines, const Axis &steps,
             int64_t numLines);

  /// All threads of the block take part. Plain, aligned elements arrive by
  /// `cp.async`, and others are decoded in registers.
  void stage(const Thread &thread, Value slot, const Point &point,
             Index firstLine, Index firstStep) const;

  SharedLayout layout;

private:
  const Axis &getInner() const { return layout.isAlongSteps ? steps : lines; }
  Value canCopy() const;
  void copy(const Thread &thread, Value slot, const Point &point,
            Index firstLine, Index firstStep) const;
  Values decode(const Point &point, Index line, Index step) const;

  ImplicitLocOpBuilder &b;
  const Axis &lines, &steps;
  /// The stored factor, then its parameters.
  SmallVector<DeviceView, 2> sources;
  Block *decoder;
  bool isUnsigned;
  /// Whether neighbours in global memory are lines.
  bool comesByLines;
};

/// The layout of so many lines of a factor of `gemm`.
SharedLayout getSharedLayout(GemmOp gemm, int64_t lines, bool comesByLines);

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_FACTORTILE_H
