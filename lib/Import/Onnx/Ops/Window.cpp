//===- Window.cpp - The geometry of convolutions and pools ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Window.h"

namespace mlir::fuse::importer {

/// As for `fuse.conv2d`: it keeps sums and products of sizes from overflowing.
static constexpr int64_t kMaxStep = 1 << 24;

Size WindowAxis::getOverhang() const {
  Size padded = padBefore + imageSize + padAfter;
  if (count == floorDiv(padded - getSpan(), stride) + 1)
    return 0;
  return max(0, (count - 1) * stride + getSpan() - padded);
}

FailureOr<SmallVector<int64_t>> readSteps(Builder &builder, Node &node,
                                          StringRef name, size_t count,
                                          int64_t least) {
  SmallVector<int64_t> steps =
      node.getInts(name, SmallVector<int64_t>(count, least));
  if (steps.size() == count && llvm::all_of(steps, [&](int64_t step) {
        return least <= step && step <= kMaxStep;
      }))
    return steps;
  return builder.fail(
      "needs {0} values from {1} to {2} for '{3}', but has [{4}]", count, least,
      kMaxStep, name, llvm::make_range(steps.begin(), steps.end()));
}

/// Pads so that a window starts at each stride of the image.
static void padToSameSize(WindowAxis &axis, bool isLargerAfter) {
  axis.count = ceilDiv(axis.imageSize, axis.stride);
  Size total =
      max(0, (axis.count - 1) * axis.stride + axis.getSpan() - axis.imageSize);
  Size half = floorDiv(total, 2);
  axis.padBefore = isLargerAfter ? half : total - half;
  axis.padAfter = total - axis.padBefore;
}

static Size countWindows(const WindowAxis &axis, bool roundsUp) {
  Size end = axis.padBefore + axis.imageSize;
  Size slack = end + axis.padAfter - axis.getSpan();
  if (!roundsUp)
    return floorDiv(slack, axis.stride) + 1;
  // No window starts after the image.
  return min(ceilDiv(slack, axis.stride) + 1, ceilDiv(end, axis.stride));
}

FailureOr<Window> readWindow(Builder &builder, Node &node, ArrayRef<Size> sizes,
                             bool roundsUp) {
  size_t rank = sizes.size();
  auto strides = readSteps(builder, node, "strides", rank, 1);
  auto dilations = readSteps(builder, node, "dilations", rank, 1);
  auto pads = readSteps(builder, node, "pads", 2 * rank, 0);
  if (failed(strides) || failed(dilations) || failed(pads))
    return failure();
  StringRef mode = node.getString("auto_pad", "NOTSET");
  bool keepsSize = mode == "SAME_UPPER" || mode == "SAME_LOWER";
  if (!keepsSize && mode != "NOTSET" && mode != "VALID")
    return builder.fail("has the unknown 'auto_pad' mode '{0}'", mode);
  if (mode != "NOTSET" && *llvm::max_element(*pads) > 0)
    return builder.fail("has both 'pads' and the 'auto_pad' mode '{0}'", mode);

  Window window;
  for (auto [index, size] : llvm::enumerate(sizes)) {
    WindowAxis axis{node.getInput(0).getSize(index + 2),
                    size,
                    (*strides)[index],
                    (*dilations)[index],
                    (*pads)[index],
                    (*pads)[index + rank]};
    if (keepsSize)
      padToSameSize(axis, mode == "SAME_UPPER");
    else
      axis.count = countWindows(axis, roundsUp);
    if (failed(builder.requireAtMost(1, size, "the window must not be empty")))
      return failure();
    // Only an empty image may give an empty result.
    if (axis.count != axis.imageSize &&
        failed(builder.requireAtMost(1, axis.count,
                                     "a window of " + axis.getSpan().str() +
                                         " must fit the padded input")))
      return failure();
    window.push_back(axis);
  }
  return window;
}

Shape getResultShape(ArrayRef<Size> leading, const Window &window) {
  Shape shape(leading);
  for (const WindowAxis &axis : window)
    shape.push_back(axis.count);
  return shape;
}

Tensor padImage(Builder &builder, const Tensor &image, const Window &window,
                const Tensor &filler) {
  if (!image)
    return {};
  Shape low(image.getRank() - window.size(), 0), high = low;
  for (const WindowAxis &axis : window) {
    low.push_back(axis.padBefore);
    high.push_back(axis.padAfter + axis.getOverhang());
  }
  return builder.pad(image, low, high, filler);
}

} // namespace mlir::fuse::importer
