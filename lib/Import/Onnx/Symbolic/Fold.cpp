//===- Fold.cpp - Evaluates arithmetic on known tensors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Symbolic/Fold.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/StringSwitch.h"

namespace mlir::fuse::importer {

using Operands = ArrayRef<Size>;

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

namespace {
/// How an op treats known elements. It is null where the op does not fold.
struct Rule {
  Size (*onIntegers)(Operands) = nullptr;
  Size (*onFloats)(Type, Operands) = nullptr;
  Size (*onBooleans)(Operands) = nullptr;
};
} // namespace

template <FloatOp op>
static Size applyFloat(Type type, Operands x) {
  return applyFloatOp(op, type, x);
}

template <Size (*function)(const Size &, const Size &)>
static Size applyBinary(Operands x) {
  return function(x[0], x[1]);
}

/// As `fuse.pow` on integers.
static Size raiseInteger(const Size &base, const Size &exponent, Type f64) {
  if (!exponent.isConstant() ||
      (exponent.getConstantTerm() < 0 && !base.isConstant())) {
    auto toFloat = [&](const Size &x) {
      return x.isConstant()
                 ? encodeFloat(f64, static_cast<double>(x.getConstantTerm()))
                 : applyFloatOp(FloatOp::FromInteger, f64, x);
    };
    Size power =
        applyFloatOp(FloatOp::Pow, f64, {toFloat(base), toFloat(exponent)});
    return applyFloatOp(FloatOp::ToInteger, f64,
                        applyFloatOp(FloatOp::Round, f64, power));
  }
  int64_t count = exponent.getConstantTerm();
  if (count < 0 && base != 1 && base != -1)
    return 0;
  Size power = 1, square = base;
  for (uint64_t bits = llvm::AbsoluteValue(count); bits != 0; bits /= 2) {
    if (bits % 2 != 0)
      power = power * square;
    square = square * square;
  }
  return power;
}

static Rule getRule(StringRef name) {
  return llvm::StringSwitch<Rule>(name)
      .Case(
          AddOp::getOperationName(),
          {applyBinary<operator+ >, applyFloat<FloatOp::Add>, applyBinary<max>})
      .Case(SubOp::getOperationName(),
            {[](Operands x) { return x[0] - x[1]; }, applyFloat<FloatOp::Sub>})
      .Case(
          MulOp::getOperationName(),
          {applyBinary<operator*>, applyFloat<FloatOp::Mul>, applyBinary<min>})
      .Case(DivOp::getOperationName(),
            {applyBinary<truncDiv>, applyFloat<FloatOp::Div>})
      .Case(MaxOp::getOperationName(),
            {applyBinary<max>, applyFloat<FloatOp::Max>, applyBinary<max>})
      .Case(MinOp::getOperationName(),
            {applyBinary<min>, applyFloat<FloatOp::Min>, applyBinary<min>})
      .Case(NegOp::getOperationName(),
            {[](Operands x) { return -x[0]; },
             [](Type type, Operands x) {
               return applyFloatOp(FloatOp::Mul, type,
                                   {x[0], encodeFloat(type, -1)});
             }})
      .Case(AbsOp::getOperationName(),
            {[](Operands x) { return max(x[0], -x[0]); },
             applyFloat<FloatOp::Abs>})
      .Case(ReluOp::getOperationName(),
            {[](Operands x) { return max(x[0], 0); },
             [](Type type, Operands x) {
               return applyFloatOp(FloatOp::Max, type,
                                   {x[0], encodeFloat(type, 0)});
             }})
      .Case(RoundOp::getOperationName(),
            {[](Operands x) { return x[0]; }, applyFloat<FloatOp::Round>})
      .Case(PowOp::getOperationName(), {nullptr, applyFloat<FloatOp::Pow>})
      .Case(SqrtOp::getOperationName(), {nullptr, applyFloat<FloatOp::Sqrt>})
      .Case(ExpOp::getOperationName(), {nullptr, applyFloat<FloatOp::Exp>})
      .Case(LogOp::getOperationName(), {nullptr, applyFloat<FloatOp::Log>})
      .Case(math::FloorOp::getOperationName(),
            {nullptr, applyFloat<FloatOp::Floor>})
      .Case(math::CeilOp::getOperationName(),
            {nullptr, applyFloat<FloatOp::Ceil>})
      .Case(arith::RemFOp::getOperationName(),
            {nullptr, applyFloat<FloatOp::Rem>})
      .Default({});
}

static Size compareElements(Predicate predicate, Type type, const Size &lhs,
                            const Size &rhs) {
  bool isFloat = isa<FloatType>(type);
  switch (predicate) {
  case Predicate::Equal:
    return isFloat ? applyFloatOp(FloatOp::Equal, type, {lhs, rhs})
                   : testEqual(lhs, rhs);
  case Predicate::NotEqual:
    return 1 - compareElements(Predicate::Equal, type, lhs, rhs);
  case Predicate::Less:
    return isFloat ? applyFloatOp(FloatOp::Less, type, {lhs, rhs})
                   : 1 - testAtMost(rhs, lhs);
  case Predicate::LessOrEqual:
    return isFloat ? max(compareElements(Predicate::Less, type, lhs, rhs),
                         compareElements(Predicate::Equal, type, lhs, rhs))
                   : testAtMost(lhs, rhs);
  case Predicate::Greater:
    return compareElements(Predicate::Less, type, rhs, lhs);
  case Predicate::GreaterOrEqual:
    return compareElements(Predicate::LessOrEqual, type, rhs, lhs);
  }
  llvm_unreachable("unknown predicate");
}

static Size convertConstant(const Size &constant, Type from, Type to) {
  if (isa<FloatType>(from)) {
    double value = decodeFloat(constant);
    if (to.isInteger(1))
      return value != 0;
    return Tensor::getScalar(to, value).getElements().front();
  }
  int64_t value = constant.getConstantTerm();
  if (!isa<FloatType>(to))
    return encodeInteger(to, value);
  return encodeFloat(to, to.isF64() ? static_cast<double>(value)
                                    : static_cast<float>(value));
}

static Size convertElement(const Size &element, Type from, Type to) {
  if (element.isConstant())
    return convertConstant(element, from, to);
  bool isFloat = isa<FloatType>(from);
  if (isa<FloatType>(to))
    return applyFloatOp(isFloat ? FloatOp::Convert : FloatOp::FromInteger, to,
                        element);
  // The bits of the float 0 are 0 too.
  if (to.isInteger(1))
    return isFloat ? compareElements(Predicate::NotEqual, from, element, 0)
                   : min(max(element, -element), 1);
  // A model that keeps sizes in 32 bits means them to fit.
  return isFloat ? applyFloatOp(FloatOp::ToInteger, from, element) : element;
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

/// Whether a tensor of `type` and of the small `shape` can depend on sizes.
static bool canHoldFormulas(Type type, ArrayRef<Size> shape) {
  if (isa<FloatType>(type))
    return holdsFormulas(type) && isAtMost(getProduct(shape), kMaxSizeList);
  return type.isInteger(1) || type.getIntOrFloatBitWidth() >= 32;
}

static Tensor mapElements(Type type, ArrayRef<Size> shape,
                          ArrayRef<Tensor> operands,
                          function_ref<Size(Operands)> compute) {
  auto isConstant = [](const Tensor &operand) {
    return areConstant(operand.getElements());
  };
  if (!isSmall(shape) ||
      (!llvm::all_of(operands, isConstant) && !canHoldFormulas(type, shape)))
    return {};
  Tensor result = tabulate(type, shape, [&](ArrayRef<int64_t> position) {
    Shape elements;
    for (const Tensor &operand : operands)
      elements.push_back(operand.getElement(position));
    Size element = compute(elements);
    if (isa<FloatType>(type) || !element.isConstant())
      return element;
    return encodeInteger(type, element.getConstantTerm());
  });
  if (llvm::any_of(result.getElements(), std::mem_fn(&Size::isTooComplex)))
    return {};
  return result;
}

static bool areKnown(ArrayRef<Tensor> tensors) {
  return llvm::all_of(
      tensors, [](const Tensor &each) { return each && each.isKnown(); });
}

Tensor mapElements(Builder &builder, Type type, ArrayRef<Tensor> operands,
                   function_ref<Size(Operands)> compute) {
  if (!areKnown(operands))
    return {};
  FailureOr<Shape> shape = builder.broadcastShapes(operands);
  if (failed(shape))
    return {};
  return mapElements(type, *shape, operands, compute);
}

Tensor foldCast(const Tensor &input, Type type) {
  if (!input.isKnown())
    return {};
  return mapElements(type, input.getShape(), input, [&](Operands x) {
    return convertElement(x[0], input.getElementType(), type);
  });
}

/// Adds a known scalar to positions, which so remain fit for a slice.
static Tensor foldShiftedCount(Builder &builder, const Tensor &count,
                               const Tensor &shift) {
  if (!count.getCountStart() || !shift.isKnown() ||
      shift.getElements().size() != 1 || shift.getRank() > count.getRank())
    return {};
  return builder.count(*count.getCountStart() + shift.getElements().front(),
                       count.getShape(), count.getElementType());
}

Tensor foldElementwise(Builder &builder, StringRef name,
                       ArrayRef<Tensor> operands,
                       ArrayRef<NamedAttribute> attributes) {
  if (name == AddOp::getOperationName() && !areKnown(operands))
    return operands[0].isKnown()
               ? foldShiftedCount(builder, operands[1], operands[0])
               : foldShiftedCount(builder, operands[0], operands[1]);
  Type type = operands.back().getElementType();
  bool isFloat = operands.back().isFloat();
  if (name == CompareOp::getOperationName()) {
    Predicate predicate =
        cast<PredicateAttr>(attributes.front().getValue()).getValue();
    return mapElements(builder, builder.getI1Type(), operands, [&](Operands x) {
      return compareElements(predicate, type, x[0], x[1]);
    });
  }
  if (name == SelectOp::getOperationName())
    return mapElements(builder, type, operands, [&](Operands x) {
      return isFloat ? applyFloatOp(FloatOp::Select, type, x)
                     : choose(x[0], x[1], x[2]);
    });
  if (name == PowOp::getOperationName() && !isFloat && !type.isInteger(1))
    return mapElements(builder, type, operands, [&](Operands x) {
      return raiseInteger(x[0], x[1], builder.getF64Type());
    });

  Rule rule = getRule(name);
  if (isFloat && rule.onFloats)
    return mapElements(builder, type, operands,
                       [&](Operands x) { return rule.onFloats(type, x); });
  auto *compute = type.isInteger(1) ? rule.onBooleans : rule.onIntegers;
  if (isFloat || !compute)
    return {};
  return mapElements(builder, type, operands, compute);
}

} // namespace mlir::fuse::importer
