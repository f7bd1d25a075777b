//===- ConvOps.cpp - Verifiers of convolutions and windows ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Convolution.h"
#include "Dialect/Fuse/IR/Products.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::fuse;

/// Keeps sums and products of steps and sizes far from overflow.
static constexpr int64_t kMaxStep = 1 << 24;

static LogicalResult verifySteps(Operation *op, StringRef name,
                                 std::optional<ArrayRef<int64_t>> values,
                                 size_t count, int64_t least) {
  if (!values)
    return success();
  if (values->size() == count && llvm::all_of(*values, [&](int64_t value) {
        return least <= value && value <= kMaxStep;
      }))
    return success();
  return op->emitOpError() << "needs " << count << " values from " << least
                           << " to " << kMaxStep << " for '" << name
                           << "', but has [" << *values << "]";
}

/// The distance from the first of `count` places to the last, saturated.
static uint64_t getReach(int64_t count, int64_t step) {
  return llvm::SaturatingMultiply<uint64_t>(count - 1, step);
}

//===----------------------------------------------------------------------===//
// Conv2DOp
//===----------------------------------------------------------------------===//

std::array<ConvAxis, 2> fuse::getAxes(Conv2DOp op) {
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

static LogicalResult verifyChannels(Conv2DOp op, ArrayRef<int64_t> input,
                                    ArrayRef<int64_t> weights) {
  int64_t groups = getGroupCount(op);
  if (groups < 1 || groups > kMaxStep)
    return op.emitOpError()
           << "needs from 1 to " << kMaxStep << " groups, but has " << groups;
  for (auto [size, name] : {std::pair(input[1], "input channels"),
                            std::pair(weights[0], "filters")})
    if (ShapedType::isStatic(size) && size % groups != 0)
      return op.emitOpError() << "cannot divide " << size << " " << name
                              << " into " << groups << " groups";
  if (ShapedType::isStaticShape({input[1], weights[1]}) &&
      input[1] / groups != weights[1])
    return op.emitOpError()
           << "has an input of shape " << formatShape(input) << " with "
           << input[1] / groups << " channels in a group, but weights of shape "
           << formatShape(weights) << " for " << weights[1];
  return success();
}

static FailureOr<int64_t> inferOutputSize(Conv2DOp op, const ConvAxis &axis,
                                          int64_t image, int64_t filter) {
  StringRef name = axis.dim == 2 ? "height" : "width";
  if (filter == 0)
    return op.emitOpError() << "has filters of " << name << " 0";
  if (ShapedType::isDynamicShape({image, filter}))
    return ShapedType::kDynamic;
  uint64_t padded = uint64_t(image) + axis.padBefore + axis.padAfter;
  uint64_t reach = getReach(filter, axis.dilation);
  if (image == 0 && reach == padded)
    return 0;
  if (reach >= padded)
    return op.emitOpError() << "cannot fit filters of " << name << " " << filter
                            << " and dilation " << axis.dilation
                            << " into a padded " << name << " of " << padded;
  return static_cast<int64_t>((padded - reach - 1) / axis.stride + 1);
}

LogicalResult Conv2DOp::verify() {
  if (failed(verifyFactorTypes(*this)) || failed(verifyTensorSizes(*this)) ||
      failed(verifySteps(*this, "strides", getStrides(), 2, 1)) ||
      failed(verifySteps(*this, "dilations", getDilations(), 2, 1)) ||
      failed(verifySteps(*this, "padding", getPadding(), 4, 0)))
    return failure();
  SmallVector<int64_t> input = getSizes(getInput()),
                       weights = getSizes(getWeights()),
                       result = getSizes(getResult());
  if (input.size() != 4 || weights.size() != 4)
    return emitOpError() << "needs operands of rank 4, but has "
                         << formatShape(input) << " and "
                         << formatShape(weights);
  if (failed(verifyChannels(*this, input, weights)))
    return failure();

  SmallVector<int64_t> inferred = {input[0], weights[0]};
  for (const ConvAxis &axis : getAxes(*this)) {
    FailureOr<int64_t> size =
        inferOutputSize(*this, axis, input[axis.dim], weights[axis.dim]);
    if (failed(size))
      return failure();
    inferred.push_back(*size);
  }
  if (failed(verifyCompatibleShape(result, inferred)))
    return emitOpError() << "has a result of shape " << formatShape(result)
                         << ", but its operands give " << formatShape(inferred);
  return success();
}

//===----------------------------------------------------------------------===//
// WindowOp
//===----------------------------------------------------------------------===//

LogicalResult WindowOp::verify() {
  ArrayRef<int64_t> input = getInput().getType().getShape(),
                    result = getType().getShape(), axes = getAxes();
  if (failed(verifySteps(*this, "strides", getStrides(), axes.size(), 1)) ||
      failed(verifySteps(*this, "dilations", getDilations(), axes.size(), 1)))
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
