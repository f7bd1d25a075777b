//===- ReductionOps.cpp - The Reduce ops, ArgMax, ArgMin and CumSum -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

namespace mlir::fuse::importer {

//===----------------------------------------------------------------------===//
// The Reduce ops
//===----------------------------------------------------------------------===//

using Axes = ArrayRef<int64_t>;

template <Combiner combiner>
static Tensor reduceBy(Builder &builder, const Tensor &input, Axes axes) {
  return reduce(builder, combiner, input, axes);
}

/// `input` as floats of at least 32 bits, which hold an i32 exactly.
static Tensor convertToReal(Builder &builder, const Tensor &input) {
  return input.isFloat() ? widen(builder, input)
                         : builder.convert(input, builder.getF64Type());
}

static Tensor reduceL1(Builder &builder, const Tensor &input, Axes axes) {
  return reduce(builder, Combiner::Sum, apply<AbsOp>(builder, input), axes);
}

static Tensor reduceSumSquare(Builder &builder, const Tensor &input,
                              Axes axes) {
  Tensor wide = widen(builder, input);
  return reduce(builder, Combiner::Sum, apply<MulOp>(builder, wide, wide),
                axes);
}

static Tensor reduceL2(Builder &builder, const Tensor &input, Axes axes) {
  return apply<SqrtOp>(
      builder, reduceSumSquare(builder, convertToReal(builder, input), axes));
}

static Tensor reduceLogSum(Builder &builder, const Tensor &input, Axes axes) {
  return apply<LogOp>(builder, reduce(builder, Combiner::Sum,
                                      convertToReal(builder, input), axes));
}

static Tensor reduceLogSumExp(Builder &builder, const Tensor &input,
                              Axes axes) {
  Tensor real = convertToReal(builder, input);
  Tensor largest = reduce(builder, Combiner::Max, real, axes);
  // A shift by an infinity would turn an infinite result into NaN.
  Tensor isFinite = compare(builder, Predicate::Less,
                            apply<AbsOp>(builder, largest), INFINITY);
  Tensor shift = select(builder, isFinite, largest, getScalarLike(largest, 0));
  Tensor powers = apply<ExpOp>(builder, apply<SubOp>(builder, real, shift));
  Tensor sum = reduce(builder, Combiner::Sum, powers, axes);
  return apply<AddOp>(builder, apply<LogOp>(builder, sum), shift);
}

/// The axes are an attribute before the opset `inputSince`.
template <Tensor (*create)(Builder &, const Tensor &, Axes),
          int64_t inputSince = 18>
static LogicalResult importReduce(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<SmallVector<int64_t>> axes =
      node.getIntsAttrOrInput("axes", 1, inputSince);
  if (succeeded(axes))
    axes = node.normalizeAxes(*axes, input.getRank());
  if (failed(axes))
    return failure();
  if (!node.getInt("noop_with_empty_axes", 0) && axes->empty())
    axes = getAxesFrom(0, input);
  Tensor result =
      builder.convert(create(builder, input, *axes), input.getElementType());
  return node.setOutput(
      node.getInt("keepdims", 1) ? result : dropAxes(builder, result, *axes));
}

//===----------------------------------------------------------------------===//
// ArgMax and ArgMin
//===----------------------------------------------------------------------===//

/// Finds the extreme, and then its least or greatest position. Unlike a search
/// for both at once, these are plain reductions, which vectorize.
template <Combiner combiner>
static LogicalResult importArgExtreme(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  FailureOr<int64_t> axis = node.getAxis(0, input.getRank());
  if (failed(axis) ||
      failed(builder.requireAtMost(1, input.getSize(*axis),
                                   "the axis must not be empty")))
    return failure();

  Tensor extremes =
      dropAxes(builder, reduce(builder, combiner, input, *axis), *axis);
  // `arith` takes no unsigned type, and equality does not depend on the sign.
  Type type = input.getElementType().isUnsignedInteger()
                  ? builder.getIntegerType(
                        input.getElementType().getIntOrFloatBitWidth())
                  : input.getElementType();
  AffineMap all = builder.getMultiDimIdentityMap(input.getRank());
  AffineMap kept = all.dropResult(*axis);
  bool takesLast = node.getInt("select_last_index", 0);
  Tensor positions = createReduction(
      builder,
      takesLast ? arith::AtomicRMWKind::maxs : arith::AtomicRMWKind::mins,
      dropSizes(input.getShape(), *axis), builder.getI64Type(),
      {builder.convert(input, type), builder.convert(extremes, type)},
      {all, kept, kept},
      [&](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        Value isHit = createIsExtreme(body, elements[0], elements[1]);
        Value position = createPosition(body, *axis);
        Value miss =
            arith::ConstantIntOp::create(body, takesLast ? 0 : INT64_MAX, 64);
        return arith::SelectOp::create(body, isHit, position, miss);
      });
  if (node.getInt("keepdims", 1))
    positions = builder.reshape(positions, getReducedShape(input, *axis));
  return node.setOutput(positions);
}

//===----------------------------------------------------------------------===//
// CumSum
//===----------------------------------------------------------------------===//

/// A loop along `axis` that carries the sums of one slice.
static Tensor createScan(Builder &builder, const Tensor &input, int64_t axis,
                         bool isExclusive, bool isReversed) {
  if (isEmpty(input.getShape()))
    return input;
  Type type = input.getElementType();
  Shape sliceShape(input.getShape());
  sliceShape[axis] = 1;
  SmallVector<OpFoldResult> sizes = builder.getMixed(sliceShape),
                            offsets(sizes.size(), builder.getIndexAttr(0)),
                            steps(sizes.size(), builder.getIndexAttr(1));
  Value source = builder.getValue(input);
  Value first = builder.getIndex(0), step = builder.getIndex(1);
  Value length = builder.getIndex(input.getSize(axis));
  Value last = builder.getIndex(input.getSize(axis) - 1);
  Value result = builder.createEmpty(input.getShape(), type);
  Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  Value zeros = linalg::FillOp::create(builder, zero,
                                       builder.createEmpty(sliceShape, type))
                    .getResult(0);

  auto createStep = [&](OpBuilder &nested, Location loc, Value index,
                        ValueRange carried) {
    ImplicitLocOpBuilder body(loc, nested);
    offsets[axis] =
        isReversed ? arith::SubIOp::create(body, last, index) : index;
    Value updated = carried[0], sums = carried[1];
    auto store = [&] {
      updated = tensor::InsertSliceOp::create(body, sums, updated, offsets,
                                              sizes, steps);
    };
    if (isExclusive)
      store();
    Value terms =
        tensor::ExtractSliceOp::create(body, source, offsets, sizes, steps);
    sums = linalg::AddOp::create(body, ValueRange{sums, terms}, sums)
               ->getResult(0);
    if (!isExclusive)
      store();
    scf::YieldOp::create(body, ValueRange{updated, sums});
  };
  auto loop = scf::ForOp::create(builder, first, length, step,
                                 ValueRange{result, zeros}, createStep);
  return builder.wrap(loop.getResult(0), input.getShape());
}

/// The same for known integers, such as the offsets of parts.
static Tensor scanKnown(const Tensor &input, int64_t axis, bool isExclusive,
                        bool isReversed) {
  int64_t length = input.getSize(axis).getConstantTerm();
  return tabulate(input.getElementType(), input.getShape(),
                  [&](ArrayRef<int64_t> position) {
                    SmallVector<int64_t> source(position);
                    int64_t step = isReversed ? 1 : -1, &index = source[axis];
                    Size sum = 0;
                    for (index += isExclusive ? step : 0;
                         0 <= index && index < length; index += step)
                      sum = sum + input.getElement(source);
                    return sum.isConstant()
                               ? encodeInteger(input.getElementType(),
                                               sum.getConstantTerm())
                               : sum;
                  });
}

static LogicalResult importCumSum(Builder &builder, Node &node) {
  FailureOr<SmallVector<int64_t>> axes = node.getIntsInput(1);
  if (failed(axes))
    return failure();
  if (axes->size() != 1)
    return builder.fail("needs one axis, but has {0}", axes->size());
  Tensor input = node.getInput(0), wide = widen(builder, input);
  FailureOr<int64_t> axis = node.normalizeAxis(axes->front(), input.getRank());
  if (!wide || failed(axis))
    return failure();
  bool isExclusive = node.getInt("exclusive", 0),
       isReversed = node.getInt("reverse", 0);
  Tensor sums = wide.isKnown() && !wide.isFloat() &&
                        isAtMost(wide.getSize(*axis), kMaxSizeList)
                    ? scanKnown(wide, *axis, isExclusive, isReversed)
                    : createScan(builder, wide, *axis, isExclusive, isReversed);
  return node.setOutput(builder.convert(sums, input.getElementType()));
}

void addReductionOps(OpTable &table) {
  table["ArgMax"] = {importArgExtreme<Combiner::Max>, 1, 1};
  table["ArgMin"] = {importArgExtreme<Combiner::Min>, 1, 1};
  table["CumSum"] = {importCumSum, 2, 2};
  table["ReduceL1"] = {importReduce<reduceL1>, 1, 2};
  table["ReduceL2"] = {importReduce<reduceL2>, 1, 2};
  table["ReduceLogSum"] = {importReduce<reduceLogSum>, 1, 2};
  table["ReduceLogSumExp"] = {importReduce<reduceLogSumExp>, 1, 2};
  table["ReduceMax"] = {importReduce<reduceBy<Combiner::Max>>, 1, 2};
  table["ReduceMean"] = {importReduce<reduceMean>, 1, 2};
  table["ReduceMin"] = {importReduce<reduceBy<Combiner::Min>>, 1, 2};
  table["ReduceProd"] = {importReduce<reduceBy<Combiner::Product>>, 1, 2};
  table["ReduceSum"] = {importReduce<reduceBy<Combiner::Sum>, 13>, 1, 2};
  table["ReduceSumSquare"] = {importReduce<reduceSumSquare>, 1, 2};
}

} // namespace mlir::fuse::importer
