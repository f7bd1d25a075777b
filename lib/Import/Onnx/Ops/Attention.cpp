//===- Attention.cpp - What the attention ops have in common --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Attention.h"

#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"

#include <cmath>

namespace mlir::fuse::importer {

Tensor splitHeads(Builder &builder, const Tensor &input, int64_t count) {
  if (!input)
    return {};
  if (input.getRank() != 3 || count < 1)
    return builder.fail("cannot split an input of shape {0} into {1} heads",
                        toString(input.getShape()), count);
  Size depth = floorDiv(input.getSize(2), count);
  if (failed(builder.unify(depth * count, input.getSize(2),
                           "the width of all heads and that of the input")))
    return {};
  return builder.transpose(
      builder.reshape(input,
                      {input.getSize(0), input.getSize(1), count, depth}),
      {0, 2, 1, 3});
}

Tensor joinHeads(Builder &builder, const Tensor &heads) {
  if (!heads)
    return {};
  return builder.reshape(builder.transpose(heads, {0, 2, 1, 3}),
                         {heads.getSize(0), heads.getSize(2),
                          heads.getSize(1) * heads.getSize(3)});
}

/// A pair (x, y) becomes x * (cos, sin) + y * (-sin, cos), so that one
/// elementwise kernel writes both of its elements.
Tensor rotate(Builder &builder, const Tensor &heads, const Tensor &cos,
              const Tensor &sin, bool isInterleaved) {
  if (!heads || !cos || !sin || failed(requireFloats(builder, heads)) ||
      failed(requireSameType(builder, {heads, cos, sin})) ||
      failed(requireMinRank(builder, cos, 1)) ||
      failed(requireShape(builder, sin, cos.getShape(), "sines")))
    return {};
  Size pairs = cos.getShape().back();
  const Size &depth = heads.getSize(3);
  if (failed(requireBroadcastsTo(builder, cos,
                                 {heads.getSize(0), heads.getSize(2), pairs},
                                 "cosines")) ||
      failed(builder.requireAtMost(
          2 * pairs, depth, "a head must have two elements for each angle")))
    return {};
  int64_t axis = isInterleaved ? 4 : 3;
  auto withPairs = [&](ArrayRef<Size> outer, const Size &members) {
    Shape shape(outer);
    shape.push_back(pairs);
    shape.insert(shape.begin() + axis, members);
    return shape;
  };
  Shape angles(3, 1);
  llvm::copy(llvm::reverse(cos.getShape()), angles.rbegin());
  Shape single = withPairs({angles[0], 1, angles[1]}, 1);
  Tensor cosines = builder.reshape(cos, single),
         sines = builder.reshape(sin, single);
  Tensor all = builder.reshape(builder.slice(heads, 3, 0, 2 * pairs),
                               withPairs(heads.getShape().drop_back(), 2));
  Tensor rotated = apply<AddOp>(
      builder,
      apply<MulOp>(builder, builder.slice(all, axis, 0, 1),
                   builder.concat({cosines, sines}, axis)),
      apply<MulOp>(
          builder, builder.slice(all, axis, 1, 1),
          builder.concat({apply<NegOp>(builder, sines), cosines}, axis)));
  Shape shape(heads.getShape());
  shape.back() = 2 * pairs;
  return builder.concat({builder.reshape(rotated, shape),
                         builder.slice(heads, 3, 2 * pairs, depth - 2 * pairs)},
                        3);
}

/// Gives a `mask` of `shape` a dimension for each head of keys, and one for the
/// query heads that share it.
static Tensor groupMask(Builder &builder, const Tensor &mask,
                        ArrayRef<Size> shape, const Size &keyHeads) {
  if (!mask || failed(requireBroadcastsTo(builder, mask, shape, "a mask")))
    return {};
  Tensor stretched = builder.stretch(mask, shape);
  Shape own(4, 1);
  llvm::copy(llvm::reverse(stretched.getShape()), own.rbegin());
  Size heads = own[1] == 1 ? 1 : keyHeads;
  return builder.reshape(
      stretched, {own[0], heads, floorDiv(own[1], heads), own[2], own[3]});
}

Tensor Attention::compute(Builder &builder) {
  if (!queries || !keys || !values ||
      failed(requireFloats(builder, {queries, values})) ||
      failed(requireSameType(builder, {queries, keys})))
    return {};
  Size batch = queries.getSize(0), heads = queries.getSize(1),
       rows = queries.getSize(2), depth = queries.getSize(3);
  Size keyHeads = keys.getSize(1), columns = keys.getSize(2),
       group = floorDiv(heads, keyHeads);
  if (failed(builder.unify(
          group * keyHeads, heads,
          "the number of query heads and a multiple of that of key heads")) ||
      failed(requireShape(builder, keys, {batch, keyHeads, columns, depth},
                          "keys")) ||
      failed(requireShape(builder, values,
                          {batch, keyHeads, columns, values.getSize(3)},
                          "values")))
    return {};
  auto share = [&](const Tensor &shared) {
    return builder.reshape(shared,
                           {batch, keyHeads, 1, columns, shared.getSize(3)});
  };
  Type type = queries.getElementType(),
       wide = type.isF64() ? type : builder.getF32Type();
  scaled = multiply(
      builder, builder.reshape(queries, {batch, keyHeads, group, rows, depth}),
      builder.transpose(share(keys), {0, 1, 2, 4, 3}), wide);
  if (scale || depth.isConstant())
    scaled =
        importer::scale(builder, scaled,
                        scale.value_or(1 / std::sqrt(depth.getConstantTerm())));
  else
    scaled =
        apply<DivOp>(builder, scaled,
                     apply<SqrtOp>(builder, convertSize(builder, depth, wide)));
  masked =
      cap > 0
          ? apply<MulOp>(
                builder,
                apply<TanhOp>(builder, apply<DivOp>(builder, scaled, cap)), cap)
          : scaled;

  auto hide = [&](const Tensor &isSeen) {
    masked = select(builder, isSeen, masked, getScalarLike(masked, -HUGE_VAL));
  };
  for (const Tensor &mask : masks) {
    Tensor grouped =
        groupMask(builder, mask, {batch, heads, rows, columns}, keyHeads);
    if (grouped && grouped.getElementType().isInteger(1))
      hide(grouped);
    else
      masked = apply<AddOp>(builder, masked, builder.convert(grouped, wide));
  }
  if (positions) {
    // Twice as many of these fit a vector, and no cache is longer than they
    // count.
    Type position = builder.getI32Type();
    if (failed(builder.requireAtMost(columns, INT32_MAX,
                                     "there must be fewer than 2^31 keys")))
      return {};
    Tensor own = builder.count(0, {1, 1, 1, 1, columns}, position);
    Tensor last = builder.reshape(builder.convert(positions, position),
                                  {positions.getSize(0), 1, 1, rows, 1});
    hide(compare(builder, Predicate::LessOrEqual, own, last));
    if (window > 0)
      hide(compare(builder, Predicate::Greater, own,
                   apply<SubOp>(builder, last,
                                static_cast<double>(
                                    std::min<int64_t>(window, INT32_MAX)))));
  }
  if (!masked)
    return {};
  weights = builder.createOp<SoftmaxOp>(
      masked.getShape(), wide, masked,
      builder.getNamedAttr("axis", builder.getI64IntegerAttr(4)));
  Tensor result =
      multiply(builder, builder.convert(weights, values.getElementType()),
               share(values), values.getElementType());
  return builder.reshape(builder.convert(result, type),
                         {batch, heads, rows, values.getSize(3)});
}

} // namespace mlir::fuse::importer
