//===- ResizeOps.cpp - Imports Resize -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::importer {

namespace {
/// One axis to resize. The tensors are f32 scalars.
struct Axis {
  int64_t dim;
  Size from, to;
  Tensor scale;
  /// The part to crop, from 0 to 1.
  Tensor begin = {}, end = {};
};

/// Resizes one axis after the other: each element of a result is a weighted sum
/// of a few neighbours. Coordinates and weights are lists along the axis.
class Resizer {
public:
  Resizer(Builder &builder, Node &node)
      : builder(builder), node(node), mode(node.getString("mode", "nearest")),
        mapping(node.getString("coordinate_transformation_mode", "half_pixel")),
        rounding(node.getString("nearest_mode", "round_prefer_floor")),
        cubicA(node.getFloat("cubic_coeff_a", -0.75)),
        outsideValue(node.getFloat("extrapolation_value", 0)),
        antialiases(node.getInt("antialias", 0)),
        excludesOutside(node.getInt("exclude_outside", 0)) {}

  LogicalResult run();

private:
  template <typename OpTy, typename Rhs>
  Tensor op(const Tensor &lhs, const Rhs &rhs) {
    return apply<OpTy>(builder, lhs, rhs);
  }
  Tensor toFloat(const Size &size) {
    return convertSize(builder, size, builder.getF32Type());
  }
  bool crops() const { return mapping == "tf_crop_and_resize"; }

  FailureOr<SmallVector<Axis>> readAxes();
  FailureOr<Size> truncate(const Tensor &length);
  Tensor getCoordinates(const Axis &axis);
  Tensor getWeight(const Tensor &distance);
  Tensor isOutside(const Tensor &coordinates, const Axis &axis);
  Tensor sample(const Tensor &input, const Axis &axis, ArrayRef<Tensor> places,
                ArrayRef<Tensor> weights);
  Tensor pickNearest(const Tensor &input, const Axis &axis,
                     const Tensor &coordinates);
  Tensor interpolate(const Tensor &input, const Axis &axis,
                     const Tensor &coordinates);

  Builder &builder;
  Node &node;
  StringRef mode, mapping, rounding;
  double cubicA, outsideValue;
  bool antialiases, excludesOutside;
};
} // namespace

FailureOr<Size> Resizer::truncate(const Tensor &length) {
  Tensor size = builder.convert(length, builder.getI64Type());
  if (size && !size.isKnown())
    return builder.fail("{0}: its scales do not follow from constants and the "
                        "sizes of the model's inputs",
                        kDataDependent);
  if (!size || failed(builder.requireAtMost(0, size.getElements().front(),
                                            "scales must not be negative")))
    return failure();
  return size.getElements().front();
}

FailureOr<SmallVector<Axis>> Resizer::readAxes() {
  Tensor input = node.getInput(0), region = node.getInput(1),
         scales = node.getInput(2);
  FailureOr<SmallVector<int64_t>> dims = node.normalizeAxes(
      node.getInts("axes", llvm::to_vector(llvm::seq(input.getRank()))),
      input.getRank());
  FailureOr<Shape> sizes = node.getShapeInput(3);
  if (failed(dims) || failed(sizes))
    return failure();
  int64_t count = llvm::size(*dims);
  if (sizes->empty() ? !scales : llvm::size(*sizes) != count)
    return builder.fail("needs {0} scales or sizes", count);
  if (crops() && !region)
    return builder.fail("needs a region to crop");
  if ((sizes->empty() &&
       failed(requireShape(builder, scales, Size(count), "scales"))) ||
      (crops() &&
       failed(requireShape(builder, region, Size(2 * count), "a region"))))
    return failure();
  auto getElement = [&](const Tensor &list, int64_t index) {
    return builder.convert(
        builder.reshape(builder.slice(list, 0, index, 1), {}),
        builder.getF32Type());
  };

  StringRef policy = node.getString("keep_aspect_ratio_policy", "stretch");
  if (policy != "stretch" && policy != "not_larger" && policy != "not_smaller")
    return builder.fail("has the unknown 'keep_aspect_ratio_policy' '{0}'",
                        policy);
  SmallVector<Axis> axes;
  Tensor common;
  for (int64_t index : llvm::seq(count)) {
    Size from = input.getSize((*dims)[index]),
         to = sizes->empty() ? 0 : (*sizes)[index];
    Tensor scale = sizes->empty() ? getElement(scales, index)
                   : to == from   ? toFloat(1)
                                  : op<DivOp>(toFloat(to), toFloat(from));
    if (policy != "stretch" && !sizes->empty())
      common = !common                  ? scale
               : policy == "not_larger" ? op<MinOp>(common, scale)
                                        : op<MaxOp>(common, scale);
    axes.push_back({(*dims)[index], from, to, scale,
                    crops() ? getElement(region, index) : Tensor(),
                    crops() ? getElement(region, count + index) : Tensor()});
  }
  for (Axis &axis : axes) {
    if (common)
      axis.scale = common;
    if (!axis.scale)
      return failure();
    if (!common && !sizes->empty())
      continue;
    FailureOr<Size> to = axis.from;
    if (Tensor length = op<MulOp>(toFloat(axis.from), axis.scale);
        axis.scale.getScalarValue() != 1.0)
      to = truncate(common ? op<AddOp>(length, 0.5) : length);
    if (failed(to))
      return failure();
    axis.to = *to;
  }
  return axes;
}

/// Where each element of the result lies in the input.
Tensor Resizer::getCoordinates(const Axis &axis) {
  Tensor own = builder.convert(builder.count(0, axis.to, builder.getI64Type()),
                               builder.getF32Type());
  if (mapping == "asymmetric")
    return op<DivOp>(own, axis.scale);
  Tensor isSingle = compare(builder, Predicate::Equal, toFloat(axis.to), 1);
  if (mapping == "align_corners" || crops()) {
    Tensor last = toFloat(axis.from - 1), steps = toFloat(max(axis.to - 1, 1));
    if (!crops())
      return op<DivOp>(op<MulOp>(own, last), steps);
    Tensor length = op<MulOp>(op<SubOp>(axis.end, axis.begin), last);
    return op<AddOp>(op<MulOp>(axis.begin, last),
                     select(builder, isSingle, op<MulOp>(length, 0.5),
                            op<DivOp>(op<MulOp>(own, length), steps)));
  }
  Tensor centers = op<DivOp>(op<AddOp>(own, 0.5), axis.scale);
  if (mapping == "tf_half_pixel_for_nn")
    return centers;
  Tensor corners = op<SubOp>(centers, 0.5);
  if (mapping == "half_pixel")
    return corners;
  if (mapping == "pytorch_half_pixel")
    return select(builder, isSingle, toFloat(0), corners);
  if (mapping == "half_pixel_symmetric")
    return op<AddOp>(
        corners, op<MulOp>(op<SubOp>(toFloat(axis.from),
                                     op<DivOp>(toFloat(axis.to), axis.scale)),
                           0.5));
  return builder.fail("has the unknown 'coordinate_transformation_mode' '{0}'",
                      mapping);
}

/// The triangle, or Keys' cubic.
Tensor Resizer::getWeight(const Tensor &distance) {
  Tensor x = apply<AbsOp>(builder, distance);
  auto evaluate = [&](ArrayRef<double> coefficients) {
    Tensor sum = getScalarLike(x, coefficients.front());
    for (double coefficient : coefficients.drop_front())
      sum = op<AddOp>(op<MulOp>(sum, x), coefficient);
    return sum;
  };
  if (mode == "linear")
    return op<MaxOp>(evaluate({-1, 1}), 0);
  Tensor far = select(builder, compare(builder, Predicate::Less, x, 2),
                      evaluate({cubicA, -5 * cubicA, 8 * cubicA, -4 * cubicA}),
                      toFloat(0));
  return select(builder, compare(builder, Predicate::LessOrEqual, x, 1),
                evaluate({cubicA + 2, -cubicA - 3, 0, 1}), far);
}

Tensor Resizer::isOutside(const Tensor &coordinates, const Axis &axis) {
  return op<AddOp>(compare(builder, Predicate::Less, coordinates, 0),
                   compare(builder, Predicate::Greater, coordinates,
                           toFloat(axis.from - 1)));
}

/// Sums the elements at `places` times their `weights`, or without those takes
/// the one element. A place outside the input stands for its edge.
Tensor Resizer::sample(const Tensor &input, const Axis &axis,
                       ArrayRef<Tensor> places, ArrayRef<Tensor> weights) {
  SmallVector<Tensor> lists;
  for (const Tensor &place : places) {
    // Clamping the integers keeps even a NaN within bounds.
    Tensor index = builder.convert(place, builder.getI64Type());
    lists.push_back(
        op<MinOp>(op<MaxOp>(index, 0),
                  convertSize(builder, axis.from - 1, builder.getI64Type())));
  }
  for (const Tensor &weight : weights)
    lists.push_back(builder.convert(weight, input.getElementType()));
  Shape shape(input.getShape());
  shape[axis.dim] = axis.to;
  AffineMap along =
      builder.getMultiDimIdentityMap(shape.size()).getSliceMap(axis.dim, 1);
  return builder.createGeneric(
      shape, input.getElementType(), lists,
      SmallVector<AffineMap>(lists.size(), along),
      [&](ImplicitLocOpBuilder &body, ValueRange elements) {
        SmallVector<Value> position;
        for (int64_t loop : llvm::seq(input.getRank()))
          position.push_back(linalg::IndexOp::create(body, loop));
        Value sum;
        for (size_t tap : llvm::seq(places.size())) {
          position[axis.dim] = arith::IndexCastOp::create(
              body, body.getIndexType(), elements[tap]);
          Value term = tensor::ExtractOp::create(body, builder.getValue(input),
                                                 position);
          if (!weights.empty())
            term = arith::MulFOp::create(body, term,
                                         elements[places.size() + tap]);
          sum = sum ? arith::AddFOp::create(body, sum, term) : term;
        }
        return sum;
      });
}

Tensor Resizer::pickNearest(const Tensor &input, const Axis &axis,
                            const Tensor &coordinates) {
  Tensor place;
  if (rounding == "floor" || rounding == "round_prefer_ceil")
    place = applyMath<math::FloorOp>(
        builder,
        rounding == "floor" ? coordinates : op<AddOp>(coordinates, 0.5));
  else if (rounding == "ceil" || rounding == "round_prefer_floor")
    place = applyMath<math::CeilOp>(builder, rounding == "ceil"
                                                 ? coordinates
                                                 : op<SubOp>(coordinates, 0.5));
  else
    return builder.fail("has the unknown 'nearest_mode' '{0}'", rounding);
  return sample(input, axis, place, {});
}

Tensor Resizer::interpolate(const Tensor &input, const Axis &axis,
                            const Tensor &coordinates) {
  // Against aliasing, the filter widens as the image shrinks.
  constexpr double kLeastScale = 1.0 / 64;
  double shrinking =
      antialiases ? std::min(axis.scale.getScalarValue().value_or(0), 1.0) : 1;
  if (!(shrinking >= kLeastScale))
    return builder.fail("'antialias' needs a known scale of at least {0:f4}",
                        kLeastScale);
  auto reach =
      static_cast<int64_t>(std::ceil((mode == "linear" ? 1 : 2) / shrinking));

  Tensor floor = applyMath<math::FloorOp>(builder, coordinates);
  SmallVector<Tensor> places, weights;
  for (int64_t offset : llvm::seq_inclusive(1 - reach, reach)) {
    places.push_back(op<AddOp>(floor, static_cast<double>(offset)));
    Tensor weight = getWeight(
        scale(builder, op<SubOp>(places.back(), coordinates), shrinking));
    weights.push_back(excludesOutside
                          ? select(builder, isOutside(places.back(), axis),
                                   toFloat(0), weight)
                          : weight);
  }
  if (antialiases || excludesOutside) {
    Tensor total = combine<AddOp>(builder, weights);
    for (Tensor &weight : weights)
      weight = op<DivOp>(weight, total);
  }
  return sample(input, axis, places, weights);
}

LogicalResult Resizer::run() {
  Tensor input = node.getInput(0);
  bool isNearest = mode == "nearest";
  if (!isNearest && mode != "linear" && mode != "cubic")
    return builder.fail("has the unknown mode '{0}'", mode);
  FailureOr<SmallVector<Axis>> axes = readAxes();
  if (failed(axes) || (!isNearest && failed(requireFloats(builder, input))))
    return failure();
  Tensor result = isNearest ? input : widen(builder, input);
  SmallVector<Tensor> outside;
  // The innermost axis needs a gather, so it goes first, while an image that
  // grows is small.
  llvm::sort(*axes, [](const Axis &lhs, const Axis &rhs) {
    return lhs.dim > rhs.dim;
  });
  for (const Axis &axis : *axes) {
    if (axis.to == axis.from && axis.scale.getScalarValue() == 1.0 &&
        !crops() && mapping != "tf_half_pixel_for_nn")
      continue;
    if (!result ||
        failed(builder.requireAtMost(min(axis.to, 1), axis.from,
                                     "an empty axis cannot be resized")))
      return failure();
    Tensor coordinates = getCoordinates(axis);
    result = isNearest ? pickNearest(result, axis, coordinates)
                       : interpolate(result, axis, coordinates);
    if (crops()) {
      Shape line(input.getRank() - axis.dim, 1);
      line.front() = axis.to;
      outside.push_back(builder.reshape(isOutside(coordinates, axis), line));
    }
  }
  for (const Tensor &isCut : outside)
    result =
        select(builder, isCut, getScalarLike(result, outsideValue), result);
  return node.setOutput(builder.convert(result, input.getElementType()));
}

static LogicalResult importResize(Builder &builder, Node &node) {
  return Resizer(builder, node).run();
}

void addResizeOps(OpTable &table) {
  table["Resize"] = {importResize, 1, 4, 11};
}

} // namespace mlir::fuse::importer
