//===- ConvForms.cpp - Other dialects' convolutions, as fuse.conv2d -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/ConvForms.h"

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"
#include "Dialect/Fuse/Transforms/Composites/ScalarForms.h"
#include "Dialect/Fuse/Transforms/Layout/Arrange.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::fuse;

static constexpr int64_t kToChannelsFirst[] = {0, 3, 1, 2},
                         kToChannelsLast[] = {0, 2, 3, 1};

static Value transpose(ImplicitLocOpBuilder &b, Value tensor,
                       ArrayRef<int64_t> order) {
  if (isIdentityPermutation(order))
    return tensor;
  return TransposeOp::create(
      b,
      cast<ShapedType>(tensor.getType())
          .clone(applyPermutation(getShapeOf(tensor), order)),
      tensor, order);
}

namespace {
/// A tensor's dimensions, as the four of `fuse.conv2d`. Each of those is the
/// product of any number of them.
struct Layout {
  SmallVector<int64_t> getOrder() const {
    SmallVector<int64_t> order;
    for (ArrayRef<int64_t> group : groups)
      llvm::append_range(order, group);
    return order;
  }

  SmallVector<int64_t> getShape(ArrayRef<int64_t> shape) const {
    return llvm::map_to_vector(groups, [&](ArrayRef<int64_t> group) {
      return group.size() == 1
                 ? shape[group.front()]
                 : getStaticProduct(llvm::map_to_vector(
                       group, [&](int64_t dim) { return shape[dim]; }));
    });
  }

  Value apply(ImplicitLocOpBuilder &b, Value tensor) const {
    return reshapeTo(b, transpose(b, tensor, getOrder()),
                     getShape(getShapeOf(tensor)));
  }

  SmallVector<SmallVector<int64_t>> groups;
};
} // namespace

/// Looks through a padding of the two spatial dimensions with zeros.
static Value skipPadding(Value image, const Layout &layout,
                         SmallVector<int64_t> &padding) {
  auto pad = image.getDefiningOp<tensor::PadOp>();
  if (!pad || !pad.getConstantPaddingValue() ||
      !isZero(pad.getConstantPaddingValue()))
    return image;
  std::optional<SmallVector<int64_t>> low = getConstantIntValues(
                                          pad.getMixedLowPad()),
                                      high = getConstantIntValues(
                                          pad.getMixedHighPad());
  int64_t height = layout.groups[2].front(), width = layout.groups[3].front();
  if (!low || !high || pad.getPaddedDims().reset(height).reset(width).any())
    return image;
  padding = {(*low)[height], (*low)[width], (*high)[height], (*high)[width]};
  return pad.getSource();
}

Value fuse::createConv(ImplicitLocOpBuilder &b, linalg::LinalgOp op) {
  FailureOr<linalg::ConvolutionDimensions> dims =
      linalg::inferConvolutionDims(op);
  if (failed(dims) || dims->outputImage.size() != 2 ||
      dims->filterLoop.size() != 2)
    return nullptr;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto find = [&](unsigned operand, ArrayRef<unsigned> outer,
                  ArrayRef<unsigned> inner = {}) {
    SmallVector<int64_t> found;
    for (unsigned loop : llvm::concat<const unsigned>(outer, inner))
      for (auto [dim, expr] : llvm::enumerate(maps[operand].getResults()))
        if (expr.isFunctionOfDim(loop))
          found.push_back(dim);
    return found;
  };
  ArrayRef<unsigned> places = dims->outputImage, taps = dims->filterLoop;
  Layout image{{find(0, dims->batch), find(0, dims->depth, dims->inputChannel),
                find(0, places[0]), find(0, places[1])}},
      filter{{find(1, dims->depth, dims->outputChannel),
              find(1, dims->inputChannel), find(1, taps[0]), find(1, taps[1])}},
      output{{find(2, dims->batch), find(2, dims->depth, dims->outputChannel),
              find(2, places[0]), find(2, places[1])}};
  for (auto [layout, map] :
       llvm::zip_equal(std::array{image, filter, output}, maps))
    if (layout.getOrder().size() != map.getNumResults() ||
        !isPermutationVector(layout.getOrder()))
      return nullptr;
  if (image.groups[2] != find(0, taps[0]) ||
      image.groups[3] != find(0, taps[1]) ||
      ShapedType::isDynamicShape(getShapeOf(op->getOperand(1))))
    return nullptr;

  SmallVector<int64_t> padding(4, 0), sizes = op.getStaticLoopRanges();
  Value operands[] = {
      image.apply(b, skipPadding(op->getOperand(0), image, padding)),
      filter.apply(b, op->getOperand(1))};
  auto type = cast<ShapedType>(op->getResult(0).getType());
  auto conv = Conv2DOp::create(b, type.clone(output.getShape(type.getShape())),
                               operands);
  conv.setStrides(dims->strides);
  conv.setDilations(dims->dilations);
  conv.setPadding(padding);
  if (!dims->depth.empty())
    conv.setGroups(getStaticProduct(llvm::map_to_vector(
        dims->depth, [&](unsigned loop) { return sizes[loop]; })));
  return transpose(
      b,
      reshapeTo(b, conv, applyPermutation(type.getShape(), output.getOrder())),
      invertPermutationVector(output.getOrder()));
}

template <typename TosaOp>
static Value createTosaConv(ImplicitLocOpBuilder &b, TosaOp op,
                            const Layout &filter,
                            std::optional<int64_t> groups) {
  if (!isZero(op.getInputZp()) || !isZero(op.getWeightZp()) ||
      ShapedType::isDynamicShape(getShapeOf(op.getWeight())))
    return nullptr;
  auto type = cast<ShapedType>(op.getType());
  Value operands[] = {transpose(b, op.getInput(), kToChannelsFirst),
                      filter.apply(b, op.getWeight())};
  auto conv = Conv2DOp::create(
      b, type.clone(applyPermutation(type.getShape(), kToChannelsFirst)),
      operands);
  ArrayRef<int64_t> pad = op.getPad();
  conv.setStrides(op.getStride());
  conv.setDilations(op.getDilation());
  conv.setPadding(ArrayRef{pad[0], pad[2], pad[1], pad[3]});
  conv.setGroups(groups);
  return AddOp::create(b, type, transpose(b, conv, kToChannelsLast),
                       op.getBias());
}

Value fuse::createConv(ImplicitLocOpBuilder &b, tosa::Conv2DOp op) {
  return createTosaConv(b, op, {{{0}, {3}, {1}, {2}}}, std::nullopt);
}

Value fuse::createConv(ImplicitLocOpBuilder &b, tosa::DepthwiseConv2DOp op) {
  return createTosaConv(b, op, {{{2, 3}, {}, {0}, {1}}},
                        getShapeOf(op.getWeight())[2]);
}

/// The source of `value`, if that is a transpose to channels-last.
static Value getChannelsFirst(Value value) {
  auto moved = value.getDefiningOp<TransposeOp>();
  return moved && moved.getPermutation() == ArrayRef(kToChannelsLast)
             ? moved.getInput()
             : Value();
}

///   %t = fuse.transpose %conv  // to NHWC
///   %y = fuse.add %t, %bias
///
/// becomes
///
///   %s = fuse.add %conv, %reshaped_bias
///   %y = fuse.transpose %s
Value fuse::createChannelsFirst(ImplicitLocOpBuilder &b, Operation *op) {
  if (!op->hasTrait<Broadcasts>() ||
      llvm::none_of(op->getOperands(), getChannelsFirst) ||
      getShapeOf(op->getResult(0)).size() != 4)
    return nullptr;
  SmallVector<AffineExpr> order = applyPermutation(
      b.getMultiDimIdentityMap(4).getResults(), kToChannelsFirst);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    Value source = getChannelsFirst(operand);
    operands.push_back(
        source ? source
               : arrange(b,
                         {operand,
                          AffineMap::getMinorIdentityMap(
                              4, getShapeOf(operand).size(), b.getContext())},
                         order));
  }
  auto type = cast<ShapedType>(op->getResult(0).getType());
  Operation *moved = clone(
      b, op, type.clone(applyPermutation(type.getShape(), kToChannelsFirst)),
      operands);
  return transpose(b, moved->getResult(0), kToChannelsLast);
}
