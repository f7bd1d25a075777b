//===- Reduction.cpp - Reductions over axes and over loops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Ops/Reduction.h"

#include "Import/Onnx/Ops/Arithmetic.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse::importer {

arith::AtomicRMWKind getArithKind(Combiner combiner, Type type) {
  using Kind = arith::AtomicRMWKind;
  auto choose = [&](Kind onFloats, Kind onSigned, Kind onUnsigned) {
    if (isa<FloatType>(type))
      return onFloats;
    return type.isUnsignedInteger() || type.isInteger(1) ? onUnsigned
                                                         : onSigned;
  };
  switch (combiner) {
  case Combiner::Sum:
    return choose(Kind::addf, Kind::addi, Kind::addi);
  case Combiner::Product:
    return choose(Kind::mulf, Kind::muli, Kind::muli);
  case Combiner::Max:
    return choose(Kind::maximumf, Kind::maxs, Kind::maxu);
  case Combiner::Min:
    return choose(Kind::minimumf, Kind::mins, Kind::minu);
  }
  llvm_unreachable("unknown combiner");
}

Tensor getIdentity(Builder &builder, arith::AtomicRMWKind kind,
                   Type elementType) {
  TypedAttr value =
      arith::getIdentityValueAttr(kind, elementType, builder, builder.getLoc());
  if (auto number = dyn_cast<FloatAttr>(value))
    return Tensor::getScalar(elementType, number.getValueAsDouble());
  return Tensor(elementType, {}, {cast<IntegerAttr>(value).getInt()});
}

Tensor createReduction(Builder &builder, arith::AtomicRMWKind kind,
                       ArrayRef<Size> shape, Type elementType,
                       ArrayRef<Tensor> inputs, ArrayRef<AffineMap> maps,
                       Builder::BodyFn term) {
  if (!llvm::all_of(inputs, [](const Tensor &input) { return bool(input); }))
    return {};
  auto operands = llvm::map_to_vector(
      inputs, [&](const Tensor &input) { return builder.getValue(input); });
  Value empty = builder.createEmpty(shape, elementType);
  Value identity =
      arith::getIdentityValue(kind, elementType, builder, builder.getLoc());
  Value init = linalg::FillOp::create(builder, identity, empty).getResult(0);

  SmallVector<utils::IteratorType> iterators;
  for (unsigned loop : llvm::seq(maps.back().getNumDims()))
    iterators.push_back(maps.back().isFunctionOfDim(loop)
                            ? utils::IteratorType::parallel
                            : utils::IteratorType::reduction);
  auto generic = linalg::GenericOp::create(
      builder, init.getType(), operands, init, maps, iterators,
      [&](OpBuilder &nested, Location loc, ValueRange elements) {
        ImplicitLocOpBuilder body(loc, nested);
        Value next = term ? term(body, elements.drop_back()) : elements.front();
        linalg::YieldOp::create(
            body,
            arith::getReductionOp(kind, body, loc, elements.back(), next));
      });
  return builder.wrap(generic.getResult(0), shape);
}

Shape getReducedShape(const Tensor &input, ArrayRef<int64_t> axes) {
  Shape shape(input.getShape());
  for (int64_t axis : axes)
    shape[axis] = 1;
  return shape;
}

Shape dropSizes(ArrayRef<Size> shape, ArrayRef<int64_t> axes) {
  Shape kept;
  for (auto [axis, size] : llvm::enumerate(shape))
    if (!llvm::is_contained(axes, int64_t(axis)))
      kept.push_back(size);
  return kept;
}

template <typename OpTy>
static Tensor createAxisOp(Builder &builder, const Tensor &input,
                           int64_t axis) {
  return builder.createOp<OpTy>(
      getReducedShape(input, axis), input.getElementType(), {input},
      builder.getNamedAttr("axis", builder.getI64IntegerAttr(axis)));
}

/// Combines the slices of `input` one by one, which folds for a known one.
static Tensor reduceSlices(Builder &builder, Combiner combiner, Tensor input,
                           ArrayRef<int64_t> axes) {
  auto *combineAll = combiner == Combiner::Sum       ? combine<AddOp>
                     : combiner == Combiner::Product ? combine<MulOp>
                     : combiner == Combiner::Max     ? combine<MaxOp>
                                                     : combine<MinOp>;
  for (int64_t axis : axes) {
    SmallVector<Tensor> slices;
    for (int64_t index : llvm::seq(input.getSize(axis).getConstantTerm()))
      slices.push_back(builder.slice(input, axis, index, 1));
    input = combineAll(builder, slices);
  }
  return input;
}

/// Whether `input` is a list from which a model may compute a size.
static bool mayHoldSizes(const Tensor &input) {
  return input.isKnown() && !input.getElements().empty() &&
         (!input.isFloat() || llvm::size(input.getElements()) <= kMaxSizeList);
}

Tensor reduce(Builder &builder, Combiner combiner, const Tensor &input,
              ArrayRef<int64_t> axes) {
  if (!input || axes.empty())
    return input;
  Type type = input.getElementType();
  if (mayHoldSizes(input))
    return builder.convert(
        reduceSlices(builder, combiner, widen(builder, input), axes), type);
  if (axes.size() == 1 && !type.isInteger(1)) {
    if (combiner == Combiner::Sum)
      return createAxisOp<ReduceSumOp>(builder, input, axes.front());
    if (combiner == Combiner::Max)
      return createAxisOp<ReduceMaxOp>(builder, input, axes.front());
  }

  // The identity of a wider type would wrap.
  Tensor terms = type.isSignlessInteger(8) ? input : widen(builder, input);
  if (!terms)
    return {};
  AffineMap all = builder.getMultiDimIdentityMap(input.getRank());
  Tensor result = createReduction(
      builder, getArithKind(combiner, type), dropSizes(input.getShape(), axes),
      terms.getElementType(), {terms}, {all, all.dropResults(axes)});
  return builder.reshape(builder.convert(result, type),
                         getReducedShape(input, axes));
}

Tensor reduceMean(Builder &builder, const Tensor &input,
                  ArrayRef<int64_t> axes) {
  if (!input || axes.empty())
    return input;
  if (axes.size() == 1 && input.isFloat() && !mayHoldSizes(input))
    return createAxisOp<ReduceMeanOp>(builder, input, axes.front());

  // The sum of integers may overflow their type where their mean does not.
  Tensor terms = input.isFloat() ? widen(builder, input)
                                 : builder.convert(input, builder.getI64Type());
  Tensor sum = reduce(builder, Combiner::Sum, terms, axes);
  if (!sum)
    return {};
  Size count = 1;
  for (int64_t axis : axes)
    count = count * input.getSize(axis);
  Tensor mean = apply<DivOp>(builder, sum,
                             convertSize(builder, count, sum.getElementType()));
  return builder.convert(mean, input.getElementType());
}

Tensor dropAxes(Builder &builder, const Tensor &input, ArrayRef<int64_t> axes) {
  if (!input)
    return {};
  return builder.reshape(input, dropSizes(input.getShape(), axes));
}

SmallVector<int64_t> getAxesFrom(int64_t first, const Tensor &tensor) {
  return llvm::to_vector(llvm::seq(first, tensor.getRank()));
}

Value createIsExtreme(ImplicitLocOpBuilder &body, Value element,
                      Value extreme) {
  if (!isa<FloatType>(element.getType()))
    return arith::CmpIOp::create(body, arith::CmpIPredicate::eq, element,
                                 extreme);
  Value isEqual =
      arith::CmpFOp::create(body, arith::CmpFPredicate::OEQ, element, extreme);
  Value isNaN =
      arith::CmpFOp::create(body, arith::CmpFPredicate::UNO, element, element);
  return arith::OrIOp::create(body, isEqual, isNaN);
}

Value createPosition(ImplicitLocOpBuilder &body, int64_t loop) {
  return arith::IndexCastOp::create(body, body.getI64Type(),
                                    linalg::IndexOp::create(body, loop));
}

} // namespace mlir::fuse::importer
