//===- Window.h - The geometry of convolutions and pools ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_WINDOW_H
#define FUSE_LIB_IMPORT_ONNX_OPS_WINDOW_H

#include "Import/Onnx/Model/Node.h"

namespace mlir::fuse::importer {

/// How a window slides along one spatial axis of an image.
struct WindowAxis {
  Size imageSize, windowSize;
  int64_t stride, dilation;
  Size padBefore = 0, padAfter = 0;
  /// The number of windows.
  Size count = 0;

  /// The distance that a window spans, with the gaps between its places.
  Size getSpan() const { return (windowSize - 1) * dilation + 1; }
  /// How far the last window reaches past the padding, as `ceil_mode` allows.
  Size getOverhang() const;
  /// The element of the padded image at a `place` of a `window`.
  AffineExpr getPosition(AffineExpr window, AffineExpr place) const {
    return window * stride + place * dilation;
  }
};
using Window = SmallVector<WindowAxis, 3>;

/// The list attribute `name`, which has `count` values from `least` to 2^24.
/// If it is absent, all are `least`.
FailureOr<SmallVector<int64_t>> readSteps(Builder &builder, Node &node,
                                          StringRef name, size_t count,
                                          int64_t least);

/// Reads how `node` slides a window of the given sizes over its first input,
/// which has two more dimensions. With `roundsUp`, a last window that only
/// partly fits counts too.
FailureOr<Window> readWindow(Builder &builder, Node &node, ArrayRef<Size> sizes,
                             bool roundsUp);

/// `leading`, and then the number of windows along each axis.
Shape getResultShape(ArrayRef<Size> leading, const Window &window);

/// Surrounds the last dimensions of `image` with `filler`, as far as the
/// padding and the overhang of `window` reach.
Tensor padImage(Builder &builder, const Tensor &image, const Window &window,
                const Tensor &filler);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_WINDOW_H
