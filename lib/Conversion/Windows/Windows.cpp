//===- Windows.cpp - A convolution's image as the factor of a gemm --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/Windows/Windows.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

/// A value for each `?` of `shape`, even where its size is known.
static SmallVector<Value> getDynamicSizes(ImplicitLocOpBuilder &builder,
                                          ArrayRef<int64_t> shape,
                                          ArrayRef<OpFoldResult> sizes) {
  SmallVector<Value> values;
  for (auto [size, known] : llvm::zip_equal(sizes, shape))
    if (ShapedType::isDynamic(known))
      values.push_back(
          getValueOrCreateConstantIndexOp(builder, builder.getLoc(), size));
  return values;
}

Value fuse::createPermutedEmpty(ImplicitLocOpBuilder &builder,
                                SizeResolver &resolver, Value tensor,
                                ArrayRef<int64_t> order) {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<OpFoldResult> sizes = resolver.getSizes(tensor);
  SmallVector<int64_t> shape = applyPermutation(type.getShape(), order);
  return tensor::EmptyOp::create(
      builder, shape, type.getElementType(),
      getDynamicSizes(builder, shape, applyPermutation(sizes, order)));
}

Value fuse::createTranspose(ImplicitLocOpBuilder &builder,
                            SizeResolver &resolver, Value tensor,
                            ArrayRef<int64_t> order) {
  Value empty = createPermutedEmpty(builder, resolver, tensor, order);
  return linalg::TransposeOp::create(builder, tensor, empty, order)
      ->getResult(0);
}

Value fuse::getPadValue(OpBuilder &builder, tensor::PadOp pad) {
  Value value =
      pad && !pad.getNofold() ? pad.getConstantPaddingValue() : Value();
  return value && value.getParentRegion() == &pad.getRegion()
             ? builder.clone(*value.getDefiningOp())->getResult(0)
             : value;
}

static void moveChannelsLast(ImplicitLocOpBuilder &builder,
                             SizeResolver &resolver, Image &image,
                             AffineMap filterMap) {
  SmallVector<int64_t> order, channels;
  for (auto [dim, index] : llvm::enumerate(image.map.getResults())) {
    bool isChannel =
        index == 0 || llvm::is_contained(filterMap.getResults(), index);
    (isChannel ? channels : order).push_back(dim);
  }
  order.append(channels);
  if (isIdentityPermutation(order))
    return;

  image.tensor = createTranspose(builder, resolver, image.tensor, order);
  image.map = image.map.getSubMap(llvm::to_vector_of<unsigned>(order));
  for (Slide &slide : image.slides)
    slide.dim = llvm::find(order, slide.dim) - order.begin();
  if (image.padValue) {
    applyPermutationToVector(image.padBefore, order);
    applyPermutationToVector(image.padAfter, order);
  }
}

/// Whether each window is just the element at its own position.
static bool isPointwise(const Slide &slide, OpFoldResult imageSize,
                        ArrayRef<OpFoldResult> loopSizes) {
  return slide.stride == 1 && isOneInteger(loopSizes[slide.placeLoop]) &&
         isEqualConstantIntOrValue(imageSize, loopSizes[slide.windowLoop]);
}

std::pair<Value, AffineMap>
fuse::createWindows(ImplicitLocOpBuilder &builder, SizeResolver &resolver,
                    Image image, AffineMap filterMap,
                    ArrayRef<OpFoldResult> loopSizes) {
  moveChannelsLast(builder, resolver, image, filterMap);
  if (image.padValue)
    image.tensor =
        tensor::PadOp::create(builder, Type(), image.tensor, image.padBefore,
                              image.padAfter, image.padValue);

  SmallVector<OpFoldResult> sizes = resolver.getSizes(image.tensor);
  SmallVector<int64_t> shape(
      cast<ShapedType>(image.tensor.getType()).getShape());
  SmallVector<int64_t> axes, strides, dilations;
  auto getTypeSize = [](OpFoldResult size) {
    return getConstantIntValue(size).value_or(ShapedType::kDynamic);
  };
  for (const Slide &slide : image.slides) {
    if (isPointwise(slide, sizes[slide.dim], loopSizes))
      continue;
    axes.push_back(slide.dim);
    strides.push_back(slide.stride);
    dilations.push_back(slide.dilation);
    sizes[slide.dim] = loopSizes[slide.windowLoop];
    shape[slide.dim] = getTypeSize(sizes[slide.dim]);
    sizes.push_back(loopSizes[slide.placeLoop]);
    shape.push_back(getTypeSize(sizes.back()));
    image.map = image.map.insertResult(
        builder.getAffineDimExpr(slide.placeLoop), image.map.getNumResults());
  }
  if (axes.empty())
    return {image.tensor, image.map};

  Value windows = WindowOp::create(
      builder, RankedTensorType::get(shape, getElementTypeOrSelf(image.tensor)),
      image.tensor, getDynamicSizes(builder, shape, sizes), axes, strides,
      dilations);
  return {windows, image.map};
}
