//===- Windows.h - A convolution's image as the factor of a gemm ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_WINDOWS_WINDOWS_H
#define FUSE_LIB_CONVERSION_WINDOWS_WINDOWS_H

#include "Analysis/SizeResolver.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AffineMap.h"

namespace mlir::fuse {

/// A dimension of an image that is indexed by
/// `windowLoop * stride + placeLoop * dilation`.
struct Slide {
  unsigned dim;
  unsigned windowLoop, placeLoop;
  int64_t stride, dilation;
};

/// The operand of a convolution over which the filters slide.
struct Image {
  Value tensor;
  /// From the loops to the dimensions. One that slides has its window loop.
  AffineMap map;
  SmallVector<Slide> slides;
  /// What surrounds `tensor` along each dimension. Without padding, the value
  /// is null.
  Value padValue = {};
  SmallVector<OpFoldResult> padBefore = {}, padAfter = {};
};

/// Creates an empty tensor whose dimensions are those of `tensor`, in `order`.
Value createPermutedEmpty(ImplicitLocOpBuilder &builder, SizeResolver &resolver,
                          Value tensor, ArrayRef<int64_t> order);

Value createTranspose(ImplicitLocOpBuilder &builder, SizeResolver &resolver,
                      Value tensor, ArrayRef<int64_t> order);

/// The one value with which `pad` fills, visible at the builder; or null.
Value getPadValue(OpBuilder &builder, tensor::PadOp pad);

/// Moves the channels of `image`, which are the dimensions that it shares with
/// the filters, to the end, pads it and takes its windows. Returns the factor
/// of a gemm and its map. `loopSizes` come from `resolver`, so that equal sizes
/// are the same value.
std::pair<Value, AffineMap> createWindows(ImplicitLocOpBuilder &builder,
                                          SizeResolver &resolver, Image image,
                                          AffineMap filterMap,
                                          ArrayRef<OpFoldResult> loopSizes);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_WINDOWS_WINDOWS_H
