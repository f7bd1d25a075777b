//===- ConvOps.cpp - Shapes of convolutions and windows -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Convolution.h"
#include "Dialect/Fuse/IR/Products.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::fuse;

/// Keeps sums and products of steps and sizes far from overflow.
static constexpr int64_t kMaxStep = 1 << 24;

static LogicalResult verifySteps(const ShapeQuery &query, StringRef name,
                                 std::optional<ArrayRef<int64_t>> values,
                                 size_t count, int64_t least) {
  if (!values)
    return success();
  if (values->size() == count && llvm::all_of(*values, [&](int64_t value) {
        return least <= value && value <= kMaxStep;
      }))
    return success();
  return query.emitOpError()
         << "needs " << count << " values from " << least << " to " << kMaxStep
         << " for '" << name << "', but has [" << *values << "]";
}

/// The distance from the first of `count` places to the last, saturated.
static uint64_t getReach(int64_t count, int64_t step) {
  return llvm::SaturatingMultiply<uint64_t>(count - 1, step);
}

//===----------------------------------------------------------------------===//
// Conv2DOp
//===----------------------------------------------------------------------===//

std::array<ConvAxis, 2> fuse::getAxes(Conv2DOp::Adaptor op) {
  auto getAxis = [&](unsigned index) {
    ConvAxis axis{index + 2, 1, 1, 0, 0};
    if (auto strides = op.getStrides())
      axis.stride = (*strides)[index];
    if (auto dilations = op.getDilations())
      axis.dilation = (*dilations)[index];
    if (auto padding = op.getPadding()) {
      axis.padBefore = (*padding)[index];
      axis.padAfter = (*padding)[index + 2];
    }
    return axis;
  };
  return {getAxis(0), getAxis(1)};
}

/// The four sizes of `tensor`, which are all unknown if it is unranked.
static SmallVector<int64_t> getSizes(Value tensor) {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  return type ? llvm::to_vector(type.getShape())
              : SmallVector<int64_t>(4, ShapedType::kDynamic);
}

static LogicalResult verifyChannels(const ShapeQuery &query, int64_t groups,
                                    ArrayRef<int64_t> input,
                                    ArrayRef<int64_t> weights) {
  if (groups < 1 || groups > kMaxStep)
    return query.emitOpError()
           << "needs from 1 to " << kMaxStep << " groups, but has " << groups;
  for (auto [size, name] : {std::pair(input[1], "input channels"),
                            std::pair(weights[0], "filters")})
    if (ShapedType::isStatic(size) && size % groups != 0)
      return query.emitOpError() << "cannot divide " << size << " " << name
                                 << " into " << groups << " groups";
  if (ShapedType::isStaticShape({input[1], weights[1]}) &&
      input[1] / groups != weights[1])
    return query.emitOpError()
           << "has an input of shape " << formatShape(input) << " with "
           << input[1] / groups << " channels in a group, but weights of shape "
           << formatShape(weights) << " for " << weights[1];
  return success();
}

static FailureOr<int64_t> inferOutputSize(const ShapeQuery &query,
                                          const ConvAxis &axis, int64_t image,
                                          int64_t filter) {
  StringRef name = axis.dim == 2 ? "height" : "width";
  if (filter == 0)
    return query.emitOpError() << "has filters of " << name << " 0";
  if (ShapedType::isDynamicShape({image, filter}))
    return ShapedType::kDynamic;
  uint64_t padded = uint64_t(image) + axis.padBefore + axis.padAfter;
  uint64_t reach = getReach(filter, axis.dilation);
  if (image == 0 && reach == padded)
    return 0;
  if (reach >= padded)
    return query.emitOpError() << "cannot fit filters of " << name << " "
                               << filter << " and dilation " << axis.dilation
                               << " into a padded " << name << " of " << padded;
  return static_cast<int64_t>((padded - reach - 1) / axis.stride + 1);
}

static FailureOr<SmallVector<int64_t>> inferShape(const ShapeQuery &query,
                                                  Conv2DOp::Adaptor op) {
  if (failed(verifySteps(query, "strides", op.getStrides(), 2, 1)) ||
      failed(verifySteps(query, "dilations", op.getDilations(), 2, 1)) ||
      failed(verifySteps(query, "padding", op.getPadding(), 4, 0)))
    return failure();
  SmallVector<int64_t> input = getSizes(op.getInput()),
                       weights = getSizes(op.getWeights());
  if (input.size() != 4 || weights.size() != 4)
    return query.emitOpError()
           << "needs operands of rank 4, but has " << formatShape(input)
           << " and " << formatShape(weights);
  if (failed(verifyChannels(query, getGroupCount(op), input, weights)))
    return failure();

  SmallVector<int64_t> shape = {input[0], weights[0]};
  for (const ConvAxis &axis : getAxes(op)) {
    FailureOr<int64_t> size =
        inferOutputSize(query, axis, input[axis.dim], weights[axis.dim]);
    if (failed(size))
      return failure();
    shape.push_back(*size);
  }
  return shape;
}

LogicalResult Conv2DOp::inferReturnTypeComponents(
    MLIRContext *context, std::optional<Location> location,
    ValueShapeRange operands, DictionaryAttr attributes,
    OpaqueProperties properties, RegionRange regions,
    SmallVectorImpl<ShapedTypeComponents> &components) {
  FailureOr<SmallVector<int64_t>> shape =
      inferShape(ShapeQuery(context, location, getOperationName(), operands),
                 Adaptor(operands, attributes, properties, regions));
  if (failed(shape))
    return failure();
  components.emplace_back(*shape);
  return success();
}

LogicalResult Conv2DOp::reifyResultShapes(OpBuilder &builder,
                                          ReifiedRankedShapedTypeDims &shapes) {
  if (!ShapeQuery(*this).isRanked())
    return failure();
  auto getSizeOf = [&](Value tensor, unsigned dim) {
    return tensor::getMixedSize(builder, getLoc(), tensor, dim);
  };
  auto getSize = [&](unsigned dim) {
    if (dim < 2)
      return getSizeOf(dim == 0 ? getInput() : getWeights(), 0);
    ConvAxis axis = getAxes(*this)[dim - 2];
    AffineExpr image, filter;
    bindSymbols(getContext(), image, filter);
    AffineExpr padded = image + axis.padBefore + axis.padAfter;
    AffineExpr reach = (filter - 1) * axis.dilation;
    return affine::makeComposedFoldedAffineApply(
        builder, getLoc(), (padded - reach - 1).floorDiv(axis.stride) + 1,
        {getSizeOf(getInput(), dim), getSizeOf(getWeights(), dim)});
  };
  return reifyResult(builder, *this, getSize, shapes);
}

LogicalResult Conv2DOp::verify() {
  if (failed(verifyFactorTypes(*this)) || failed(verifyTensorSizes(*this)))
    return failure();
  FailureOr<SmallVector<int64_t>> inferred =
      inferShape(ShapeQuery(*this), *this);
  if (failed(inferred))
    return failure();
  SmallVector<int64_t> result = getSizes(getResult());
  if (failed(verifyCompatibleShape(result, *inferred)))
    return emitOpError() << "has a result of shape " << formatShape(result)
                         << ", but its operands give "
                         << formatShape(*inferred);
  return success();
}

//===----------------------------------------------------------------------===//
// WindowOp
//===----------------------------------------------------------------------===//

LogicalResult WindowOp::inferReturnTypeComponents(
    MLIRContext *, std::optional<Location>, ValueShapeRange operands,
    DictionaryAttr, OpaqueProperties, RegionRange,
    SmallVectorImpl<ShapedTypeComponents> &components) {
  // Only the result type tells the number and the size of the windows.
  components.emplace_back(getElementTypeOrSelf(operands.front()));
  return success();
}

LogicalResult WindowOp::reifyResultShapes(OpBuilder &builder,
                                          ReifiedRankedShapedTypeDims &shapes) {
  auto getSize = [&](unsigned dim) -> OpFoldResult {
    return getSizes()[getType().getDynamicDimIndex(dim)];
  };
  return reifyResult(builder, *this, getSize, shapes);
}

LogicalResult WindowOp::verify() {
  ArrayRef<int64_t> input = getInput().getType().getShape(),
                    result = getType().getShape(), axes = getAxes();
  ShapeQuery query(*this);
  if (failed(verifySteps(query, "strides", getStrides(), axes.size(), 1)) ||
      failed(verifySteps(query, "dilations", getDilations(), axes.size(), 1)))
    return failure();
  int64_t rank = input.size();
  if (!llvm::all_of(axes, [&](int64_t axis) {
        return 0 <= axis && axis < rank && llvm::count(axes, axis) == 1;
      }))
    return emitOpError() << "needs distinct axes of " << formatShape(input)
                         << ", but has [" << axes << "]";
  if (result.size() != rank + axes.size() ||
      llvm::any_of(llvm::seq(rank), [&](int64_t dim) {
        return !llvm::is_contained(axes, dim) && input[dim] != result[dim];
      }))
    return emitOpError() << "cannot get " << formatShape(result) << " from "
                         << formatShape(input) << " by windows along [" << axes
                         << "]";
  if (getSizes().size() != getType().getNumDynamicDims())
    return emitOpError() << "needs " << getType().getNumDynamicDims()
                         << " sizes for the shape " << formatShape(result)
                         << ", but has " << getSizes().size();

  for (auto [axis, places, stride, dilation] : llvm::zip_equal(
           axes, result.drop_front(rank), getStrides(), getDilations()))
    if (result[axis] > 0 && places > 0 && ShapedType::isStatic(input[axis]) &&
        llvm::SaturatingAdd(getReach(result[axis], stride),
                            getReach(places, dilation)) >=
            uint64_t(input[axis]))
      return emitOpError() << "cannot fit " << result[axis] << " windows of "
                           << places << " places, with stride " << stride
                           << " and dilation " << dilation
                           << ", into a size of " << input[axis];
  return success();
}
