//===- DeviceView.h - Operands as a thread reaches them -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_KERNELS_DEVICEVIEW_H
#define FUSE_LIB_CODEGEN_GPU_KERNELS_DEVICEVIEW_H

#include "Analysis/KernelView.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/StridedView.h"

namespace mlir::fuse::cuda {

/// A position along each loop of a kernel.
using Point = SmallVector<Index>;

/// An operand in global memory, with a dimension for each loop of its kernel.
struct DeviceView : StridedView {
  /// Of an element, from the start of the buffer.
  Index getOffset(ImplicitLocOpBuilder &b, ArrayRef<Index> point) const;
  /// The byte that holds the element at an offset.
  Index getAddress(ImplicitLocOpBuilder &b, Index at) const;
  Value getPointer(ImplicitLocOpBuilder &b, Index at) const;
  Value load(ImplicitLocOpBuilder &b, Index at) const;

  Type element;
  /// Constants of 2 and 4 bits are packed, low bits first.
  int64_t perByte = 1;
  /// If the operand's map is not linear: that map. `dims` are then its own.
  AffineMap map = {};
};

/// Makes the views of a module's buffers, outside the kernels.
class DeviceViews {
public:
  explicit DeviceViews(ModuleOp module) : globals(module) {}

  /// Has the dimensions of `memref`.
  DeviceView get(ImplicitLocOpBuilder &b, Value memref);
  DeviceView get(ImplicitLocOpBuilder &b, const KernelView &kernel,
                 OpOperand &operand);

private:
  GlobalPool globals;
  /// By the address of the original's bytes.
  DenseMap<const char *, StringAttr> packed;
};

/// Some loops of a kernel, counted as one. The last is the fastest.
struct Axis {
  Axis() = default;
  Axis(ImplicitLocOpBuilder &b, const KernelView &kernel,
       ArrayRef<unsigned> loops);

  /// `point`, moved to a place on the axis.
  Point moveTo(Point point, Index place) const;

  /// The distance between the elements of `view`, if it is the same throughout
  /// each aligned run of `count` places.
  std::optional<Index> getRunStride(const DeviceView &view,
                                    int64_t count) const;

  SmallVector<unsigned> loops;
  SmallVector<Index> sizes;
  Index size = 1;
};

/// Sorts `loops` from the slowest in the memory of `operand` to the fastest.
void sortByStride(MutableArrayRef<unsigned> loops, const KernelView &kernel,
                  OpOperand &operand);

/// The neighbouring places on an axis that a thread handles at once. `first` is
/// a multiple of `count`, and lies on the axis. Those past its end stand for
/// the last one, and are not stored.
struct Run {
  Point getPoint(int64_t index) const;
  /// These take whole chunks where the address allows it.
  Values load(ImplicitLocOpBuilder &b, const DeviceView &view) const;
  void store(ImplicitLocOpBuilder &b, const DeviceView &view,
             ValueRange elements) const;

  const Axis &axis;
  Point point;
  Index first;
  int64_t count;

private:
  Index countValid() const;
  Value isWholeAndAligned(ImplicitLocOpBuilder &b, const DeviceView &view,
                          Index at) const;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_KERNELS_DEVICEVIEW_H
