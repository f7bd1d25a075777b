//===- Convolution.cpp - Lowering of fuse.conv2d --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conversion/FuseToLinalg/Convolution.h"

#include "Conversion/FuseToLinalg/Scalars.h"
#include "Conversion/Windows/Windows.h"
#include "Dialect/Fuse/IR/Convolution.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// The loops of the gemm. Those from `FilterY` on are summed over.
enum Loop : unsigned {
  Batch,
  Y,
  X,
  Group,
  Filter,
  FilterY,
  FilterX,
  Channel,
  NumLoops
};

/// Arithmetic on sizes, which folds constants.
class SizeBuilder {
public:
  explicit SizeBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  template <typename OpT>
  OpFoldResult apply(OpFoldResult lhs, OpFoldResult rhs) {
    return getAsOpFoldResult(
        builder.createOrFold<OpT>(getValue(lhs), getValue(rhs)));
  }
  template <typename OpT>
  OpFoldResult apply(OpFoldResult lhs, int64_t rhs) {
    return apply<OpT>(lhs, builder.getIndexAttr(rhs));
  }

  void require(arith::CmpIPredicate predicate, OpFoldResult lhs, int64_t rhs,
               StringRef message) {
    Value holds = builder.createOrFold<arith::CmpIOp>(
        predicate, getValue(lhs), getValue(builder.getIndexAttr(rhs)));
    if (!matchPattern(holds, m_One()))
      cf::AssertOp::create(builder, holds, message);
  }

private:
  Value getValue(OpFoldResult size) {
    return getValueOrCreateConstantIndexOp(builder, builder.getLoc(), size);
  }

  ImplicitLocOpBuilder &builder;
};
} // namespace

static OpFoldResult countWindows(ImplicitLocOpBuilder &builder,
                                 const ConvAxis &axis, OpFoldResult image,
                                 OpFoldResult filter) {
  SizeBuilder sizes(builder);
  sizes.require(arith::CmpIPredicate::sgt, filter, 0, "the filters are empty");
  OpFoldResult reach = sizes.apply<arith::MulIOp>(
      sizes.apply<arith::SubIOp>(filter, 1), axis.dilation);
  OpFoldResult starts = sizes.apply<arith::AddIOp>(
      image, sizes.apply<arith::SubIOp>(
                 builder.getIndexAttr(axis.padBefore + axis.padAfter), reach));
  // Only an empty image may give an empty result.
  if (!isEqualConstantIntOrValue(starts, image))
    sizes.require(arith::CmpIPredicate::sge,
                  sizes.apply<arith::SubIOp>(
                      starts, sizes.apply<arith::MinSIOp>(image, 1)),
                  0, "the filters do not fit the padded input");
  return sizes.apply<arith::CeilDivSIOp>(starts, axis.stride);
}

/// The reassociation between four dimensions and five, of which two make `dim`.
static SmallVector<ReassociationIndices> getGrouping(int64_t dim) {
  SmallVector<ReassociationIndices> grouping;
  for (int64_t index : llvm::seq(4))
    grouping.push_back({index + (index > dim)});
  grouping[dim].push_back(dim + 1);
  return grouping;
}

/// Splits `dim` of `tensor` into the group and the place in a group.
static Value splitGroups(ImplicitLocOpBuilder &builder, Value tensor,
                         int64_t dim, int64_t groups) {
  SizeBuilder arithmetic(builder);
  SmallVector<OpFoldResult> sizes = SizeResolver(builder).getSizes(tensor);
  arithmetic.require(arith::CmpIPredicate::eq,
                     arithmetic.apply<arith::RemUIOp>(sizes[dim], groups), 0,
                     "the channels do not divide into the groups");
  sizes[dim] = arithmetic.apply<arith::DivUIOp>(sizes[dim], groups);
  sizes.insert(sizes.begin() + dim, builder.getIndexAttr(groups));

  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  if (ShapedType::isStatic(shape[dim]))
    shape[dim] /= groups;
  shape.insert(shape.begin() + dim, groups);
  for (auto [size, known] : llvm::zip_equal(sizes, shape))
    if (ShapedType::isDynamic(known))
      size = getValueOrCreateConstantIndexOp(builder, builder.getLoc(), size);
  return tensor::ExpandShapeOp::create(builder, type.clone(shape), tensor,
                                       getGrouping(dim), sizes);
}

static void addPadding(ImplicitLocOpBuilder &builder, Image &image,
                       ArrayRef<ConvAxis> axes) {
  if (llvm::all_of(axes, [](const ConvAxis &axis) {
        return axis.padBefore + axis.padAfter == 0;
      }))
    return;
  image.padValue = arith::ConstantOp::create(
      builder, builder.getZeroAttr(getElementTypeOrSelf(image.tensor)));
  image.padBefore.assign(image.map.getNumResults() - axes.size(),
                         builder.getIndexAttr(0));
  image.padAfter = image.padBefore;
  for (const ConvAxis &axis : axes) {
    image.padBefore.push_back(builder.getIndexAttr(axis.padBefore));
    image.padAfter.push_back(builder.getIndexAttr(axis.padAfter));
  }
}

/// Renumbers the loops so that only those remain that some map uses, and
/// returns the ones that are summed over.
static SmallVector<int64_t> dropUnusedLoops(SmallVector<AffineMap> &maps) {
  maps = compressUnusedDims(maps);
  return llvm::filter_to_vector(
      llvm::seq<int64_t>(maps.back().getNumDims()),
      [&](int64_t loop) { return !maps.back().isFunctionOfDim(loop); });
}

Value fuse::createConvolution(ImplicitLocOpBuilder &builder, Conv2DOp op,
                              Value input, Value weights,
                              CreateGemmFn createGemm) {
  SizeResolver resolver(builder);
  SmallVector<OpFoldResult> inputSizes = resolver.getSizes(input),
                            weightSizes = resolver.getSizes(weights);

  // Groups of one channel or one filter need no reshape.
  int64_t groups = getGroupCount(op);
  SmallVector<unsigned> channels = {Channel}, filters = {Filter};
  ArrayRef<int64_t> weightShape =
      cast<ShapedType>(weights.getType()).getShape();
  if (groups > 1) {
    channels = filters = {Group};
    if (weightShape[1] != 1) {
      input = splitGroups(builder, input, 1, groups);
      channels.push_back(Channel);
    }
    if (weightShape[0] != groups) {
      weights = splitGroups(builder, weights, 0, groups);
      filters.push_back(Filter);
    }
  }
  auto getMap = [&](ArrayRef<unsigned> first, ArrayRef<unsigned> second,
                    ArrayRef<unsigned> third) {
    return AffineMap::getMultiDimMapWithTargets(
        NumLoops,
        llvm::to_vector(llvm::concat<const unsigned>(first, second, third)),
        builder.getContext());
  };
  AffineMap weightMap = getMap(filters, {Channel}, {FilterY, FilterX});
  AffineMap resultMap = getMap({Batch}, filters, {Y, X});
  Image image{input, getMap({Batch}, channels, {Y, X}), {}};

  SmallVector<OpFoldResult> loopSizes =
      resolver.getLoopSizes({input, weights}, {image.map, weightMap});
  std::array<ConvAxis, 2> axes = getAxes(op);
  for (unsigned index : {0, 1}) {
    const ConvAxis &axis = axes[index];
    loopSizes[Y + index] = countWindows(builder, axis, inputSizes[axis.dim],
                                        weightSizes[axis.dim]);
    image.slides.push_back({image.map.getNumResults() - 2 + index, Y + index,
                            FilterY + index, axis.stride, axis.dilation});
  }
  addPadding(builder, image, axes);
  auto [windows, windowMap] =
      createWindows(builder, resolver, image, weightMap, loopSizes);

  Value init = tensor::EmptyOp::create(
      builder, applyPermutationMap<OpFoldResult>(resultMap, loopSizes),
      getSignlessType(op.getType().getElementType()));
  SmallVector<AffineMap> maps = {windowMap, weightMap, resultMap};
  SmallVector<int64_t> reductions = dropUnusedLoops(maps);
  Value result = createGemm({windows, weights}, init, maps, reductions);
  if (filters.size() == 1)
    return result;
  return tensor::CollapseShapeOp::create(builder, result, getGrouping(1));
}
