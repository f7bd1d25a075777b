//===- ConvTransposeOps.cpp - Imports ConvTranspose -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"

namespace mlir::fuse::importer {

// With a stride s, the output at s * q + r sums x[q - j] * w[r + s * j]. So an
// ordinary convolution with s times the filters, one for each phase r, computes
// it all, and no zeros are put between the pixels.

/// Splits the dimension `dim` of `weights` into [tap, phase], with the last tap
/// first.
static Tensor splitPhases(Builder &builder, Tensor weights, int64_t dim,
                          const WindowAxis &axis) {
  auto resize = [&](ArrayRef<Size> sizes, int64_t replaced) {
    if (!weights)
      return;
    Shape shape(weights.getShape());
    shape.insert(
        shape.erase(shape.begin() + dim, shape.begin() + dim + replaced),
        sizes.begin(), sizes.end());
    weights = builder.reshape(weights, shape);
  };
  auto extend = [&](int64_t along, const Size &zeros) {
    if (!weights)
      return;
    Shape low(weights.getRank(), 0), high = low;
    high[along] = zeros;
    weights = builder.pad(weights, low, high, getScalarLike(weights, 0));
  };
  if (axis.dilation != 1) {
    resize({axis.windowSize, 1}, 1);
    extend(dim + 1, axis.dilation - 1);
    resize(axis.windowSize * axis.dilation, 2);
    weights = builder.slice(weights, dim, 0, axis.getSpan());
  }
  int64_t taps = ceilDiv(axis.getSpan(), axis.stride).getConstantTerm();
  extend(dim, taps * axis.stride - axis.getSpan());
  resize({taps, axis.stride}, 1);
  return builder.concat(llvm::map_to_vector(llvm::reverse(llvm::seq(taps)),
                                            [&](int64_t tap) {
                                              return builder.slice(weights, dim,
                                                                   tap, 1);
                                            }),
                        dim);
}

/// `padBefore` is what is cut off the front of the whole result, and `count`
/// what is kept.
static FailureOr<Window> readTransposedWindow(Builder &builder, Node &node,
                                              const Tensor &image,
                                              const Tensor &weights) {
  size_t rank = image.getRank() - 2;
  auto strides = readSteps(builder, node, "strides", rank, 1);
  auto dilations = readSteps(builder, node, "dilations", rank, 1);
  auto pads = readSteps(builder, node, "pads", 2 * rank, 0);
  auto extra = readSteps(builder, node, "output_padding", rank, 0);
  if (failed(strides) || failed(dilations) || failed(pads) || failed(extra))
    return failure();
  SmallVector<int64_t> wanted = node.getInts("output_shape");
  if (!wanted.empty() && wanted.size() != rank && wanted.size() != rank + 2)
    return builder.fail("needs {0} values for 'output_shape'", rank);
  StringRef mode = node.getString("auto_pad", "NOTSET");
  bool keepsSize = mode == "SAME_UPPER" || mode == "SAME_LOWER";
  if (!keepsSize && mode != "NOTSET" && mode != "VALID")
    return builder.fail("has the unknown 'auto_pad' mode '{0}'", mode);

  Window window;
  for (size_t index : llvm::seq(rank)) {
    int64_t dim = static_cast<int64_t>(index) + 2;
    WindowAxis axis{image.getSize(dim), weights.getSize(dim), (*strides)[index],
                    (*dilations)[index], (*pads)[index]};
    constexpr int64_t kMaxSpan = 1 << 12;
    if (!axis.windowSize.isConstant() || axis.windowSize == 0 ||
        !isAtMost(axis.getSpan(), kMaxSpan))
      return builder.fail(
          "its filters must span a known length from 1 to {0}, but span {1}",
          kMaxSpan, axis.getSpan());
    Size whole =
        (axis.imageSize - 1) * axis.stride + axis.getSpan() + (*extra)[index];
    axis.count = whole - axis.padBefore - (*pads)[index + rank];
    if (keepsSize || !wanted.empty()) {
      axis.count = wanted.empty() ? axis.imageSize * axis.stride
                                  : wanted[wanted.size() - rank + index];
      Size cut = max(0, whole - axis.count), half = floorDiv(cut, 2);
      axis.padBefore = mode == "SAME_UPPER" ? half : cut - half;
    }
    if (failed(builder.requireAtMost(1, axis.imageSize,
                                     "the input must not be empty")) ||
        failed(builder.requireAtMost(1, axis.count,
                                     "the padding must leave a result")))
      return failure();
    window.push_back(axis);
  }
  return window;
}

static LogicalResult importConvTranspose(Builder &builder, Node &node) {
  Tensor image = node.getInput(0), weights = node.getInput(1),
         bias = node.getInput(2);
  int64_t groups = node.getInt("group", 1);
  if (failed(requireFloats(builder, image)) ||
      failed(requireSameType(builder, node.getInputs())) ||
      failed(requireMinRank(builder, image, 3)))
    return failure();
  if (weights.getRank() != image.getRank() || groups < 1 || groups > INT32_MAX)
    return builder.fail("cannot apply weights of shape {0} in {1} groups to an "
                        "input of shape {2}",
                        toString(weights.getShape()), groups,
                        toString(image.getShape()));
  Size batch = image.getSize(0),
       channels = floorDiv(weights.getSize(0), groups),
       filters = weights.getSize(1);
  Shape declared = {channels * groups, filters};
  if (node.hasAttr("kernel_shape"))
    llvm::append_range(declared, node.getInts("kernel_shape"));
  else
    llvm::append_range(declared, weights.getShape().drop_front(2));
  FailureOr<Window> transposed =
      readTransposedWindow(builder, node, image, weights);
  if (failed(transposed) ||
      failed(requireShape(builder, weights, declared, "weights")) ||
      failed(builder.unify(image.getSize(1), weights.getSize(0),
                           "the channels of the input and of the weights")) ||
      failed(requireShape(builder, bias, filters * groups, "a bias")))
    return failure();

  int64_t rank = llvm::size(*transposed);
  Shape grouped(weights.getShape());
  grouped[0] = channels;
  grouped.insert(grouped.begin(), groups);
  weights = builder.reshape(weights, grouped);
  Window window;
  Shape phases, taps, whole = {batch, filters * groups}, starts(2, 0);
  for (auto [index, axis] : llvm::enumerate(*transposed)) {
    weights = splitPhases(builder, weights, 3 + 2 * static_cast<int64_t>(index),
                          axis);
    phases.push_back(axis.stride);
    taps.push_back(ceilDiv(axis.getSpan(), axis.stride));
    Size after = max(0, ceilDiv(axis.padBefore + axis.count, axis.stride) -
                            axis.imageSize);
    window.push_back({axis.imageSize, taps.back(), 1, 1, taps.back() - 1, after,
                      axis.imageSize + after});
    whole.push_back(window.back().count * axis.stride);
    starts.push_back(axis.padBefore);
  }

  // [group, channel, filter, (tap, phase)...] becomes [group, phase..., filter,
  // channel, tap...], so that with the channels last, the phases of a pixel are
  // adjacent pixels already.
  SmallVector<int64_t> order = {0};
  for (int64_t index : llvm::seq(rank))
    order.push_back(4 + 2 * index);
  order.append({2, 1});
  for (int64_t index : llvm::seq(rank))
    order.push_back(3 + 2 * index);
  Shape shape = {groups * getProduct(phases) * filters, channels};
  shape.append(taps);
  Tensor sums = convolve(
      builder, image, builder.reshape(builder.transpose(weights, order), shape),
      window, groups);

  shape = {batch, groups};
  shape.append(phases);
  shape.push_back(filters);
  order = {0, 1, 2 + rank};
  for (int64_t index : llvm::seq(rank))
    order.append({3 + rank + index, 2 + index});
  Tensor result = builder.reshape(
      builder.transpose(builder.reshape(sums, getResultShape(shape, window)),
                        order),
      whole);
  if (bias)
    result = apply<AddOp>(builder, result,
                          alignWithChannels(builder, bias, image.getRank()));
  return node.setOutput(builder.slice(
      result, starts, getResultShape({batch, filters * groups}, *transposed),
      SmallVector<int64_t>(rank + 2, 1)));
}

void addConvTransposeOps(OpTable &table) {
  table["ConvTranspose"] = {importConvTranspose, 2, 3};
}

} // namespace mlir::fuse::importer
