//===- ElementwiseOps.cpp - Arithmetic, comparisons, logic and casts ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::fuse::importer {

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// An op that is the graph op `OpTy`.
template <typename OpTy>
static LogicalResult importAs(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  return node.setOutput(builder.createElementwise<OpTy>(node.getInputs()));
}

template <typename OpTy>
static LogicalResult importFloatAs(Builder &builder, Node &node) {
  if (failed(requireFloats(builder, node.getInputs())))
    return failure();
  return importAs<OpTy>(builder, node);
}

template <typename OpTy>
static LogicalResult importMath(Builder &builder, Node &node) {
  if (failed(requireFloats(builder, node.getInputs())))
    return failure();
  return node.setOutput(applyMath<OpTy>(builder, node.getInput(0)));
}

template <typename OpTy>
static LogicalResult importVariadic(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  return node.setOutput(combine<OpTy>(builder, node.getInputs()));
}

static LogicalResult importMean(Builder &builder, Node &node) {
  if (failed(requireFloats(builder, node.getInputs())) ||
      failed(requireSameType(builder, node.getInputs())))
    return failure();
  // The sum of narrow floats may overflow where their mean does not.
  SmallVector<Tensor> terms =
      llvm::map_to_vector(node.getInputs(), [&](const Tensor &input) {
        return widen(builder, input);
      });
  Tensor mean =
      apply<DivOp>(builder, combine<AddOp>(builder, terms), terms.size());
  return node.setOutput(
      builder.convert(mean, node.getInput(0).getElementType()));
}

static LogicalResult importReciprocal(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireFloats(builder, input)))
    return failure();
  return node.setOutput(apply<DivOp>(builder, getScalarLike(input, 1), input));
}

/// The type in which to raise a `base` to an `exponent`.
static Type getPowerType(Builder &builder, Type base, Type exponent) {
  if (base == exponent)
    return base;
  if (base.isInteger() && exponent.isInteger())
    return builder.getI64Type();
  if (base.isInteger() || base.isF64() || exponent.isF64())
    return builder.getF64Type();
  return builder.getF32Type();
}

/// Whether f32 may round one of the integers in `exponent`. A formula of sizes
/// is taken to be small.
static bool mayLoseParity(const Tensor &exponent) {
  if (exponent.isFloat() ||
      exponent.getElementType().getIntOrFloatBitWidth() < 32)
    return false;
  return !exponent.isKnown() ||
         llvm::any_of(exponent.getElements(), [](const Size &element) {
           return !llvm::isInt<24>(element.getConstantTerm());
         });
}

/// Gives `power` the sign of `base` where the integer `exponent` is odd. As a
/// float, a large one is always even.
static Tensor restoreSign(Builder &builder, const Tensor &power,
                          const Tensor &base, const Tensor &exponent) {
  return builder.createMap(
      base.getElementType(), {power, base, exponent},
      [](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        Value isOdd =
            arith::TruncIOp::create(body, body.getI1Type(), elements[2]);
        Value odd = math::CopySignOp::create(body, elements[0], elements[1]);
        return arith::SelectOp::create(body, isOdd, odd, elements[0]);
      });
}

static LogicalResult importPow(Builder &builder, Node &node) {
  Tensor base = node.getInput(0), exponent = node.getInput(1);
  Type type =
      getPowerType(builder, base.getElementType(), exponent.getElementType());
  Tensor wideBase = builder.convert(base, type);
  Tensor power =
      apply<PowOp>(builder, wideBase, builder.convert(exponent, type));
  if (base.isFloat() && mayLoseParity(exponent))
    power = restoreSign(builder, power, wideBase, exponent);
  return node.setOutput(builder.convert(power, base.getElementType()));
}

/// The remainder with the sign of the dividend.
static Tensor createRemainder(Builder &builder, const Tensor &dividend,
                              const Tensor &divisor) {
  if (dividend.isFloat())
    return applyMath<arith::RemFOp>(builder, {dividend, divisor});
  Tensor quotient = apply<DivOp>(builder, dividend, divisor);
  return apply<SubOp>(builder, dividend,
                      apply<MulOp>(builder, quotient, divisor));
}

static LogicalResult importMod(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  Tensor dividend = node.getInput(0), divisor = node.getInput(1);
  if (node.getInt("fmod", 0))
    return node.setOutput(createRemainder(builder, dividend, divisor));
  // For sizes, this is a far simpler formula than the one below.
  if (!dividend.isFloat())
    if (Tensor known = mapElements(builder, dividend.getElementType(),
                                   node.getInputs(), [](ArrayRef<Size> x) {
                                     return x[0] - floorDiv(x[0], x[1]) * x[1];
                                   }))
      return node.setOutput(known);

  // The result takes the sign of the divisor.
  Tensor rest = createRemainder(builder, dividend, divisor);
  Tensor isNegative = compare(builder, Predicate::Less, rest, 0);
  Tensor signsDiffer = compare(builder, Predicate::NotEqual, isNegative,
                               compare(builder, Predicate::Less, divisor, 0));
  Tensor needsShift = apply<MulOp>(
      builder, signsDiffer, compare(builder, Predicate::NotEqual, rest, 0));
  return node.setOutput(
      select(builder, needsShift, apply<AddOp>(builder, rest, divisor), rest));
}

static LogicalResult importSign(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  // Zero and NaN stay as they are.
  Tensor result =
      select(builder, compare(builder, Predicate::Greater, input, 0),
             getScalarLike(input, 1), input);
  if (input.getElementType().isUnsignedInteger())
    return node.setOutput(result);
  return node.setOutput(select(builder,
                               compare(builder, Predicate::Less, input, 0),
                               getScalarLike(input, -1), result));
}

/// A bound of Clip, which was an attribute before opset 11; null if absent.
static Tensor getBound(Node &node, StringRef name, size_t index) {
  if (node.getOpset() >= 11)
    return node.getInput(index);
  if (!node.hasAttr(name))
    return {};
  return getScalarLike(node.getInput(0), node.getFloat(name, 0));
}

static LogicalResult importClip(Builder &builder, Node &node) {
  Tensor result = node.getInput(0);
  if (failed(node.checkInputsSince(1, 11)) ||
      failed(requireSameType(builder, node.getInputs())) ||
      (node.getOpset() < 12 && failed(requireFloats(builder, result))))
    return failure();
  if (Tensor lower = getBound(node, "min", 1))
    result = apply<MaxOp>(builder, result, builder.getScalar(lower, "min"));
  if (Tensor upper = getBound(node, "max", 2))
    result = apply<MinOp>(builder, result, builder.getScalar(upper, "max"));
  return node.setOutput(result);
}

//===----------------------------------------------------------------------===//
// Comparisons and logic
//===----------------------------------------------------------------------===//

template <Predicate predicate>
static LogicalResult importComparison(Builder &builder, Node &node) {
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();
  return node.setOutput(
      compare(builder, predicate, node.getInput(0), node.getInput(1)));
}

static LogicalResult importIsNaN(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireFloats(builder, input)))
    return failure();
  return node.setOutput(compare(builder, Predicate::NotEqual, input, input));
}

static LogicalResult importIsInf(Builder &builder, Node &node) {
  Tensor input = node.getInput(0);
  if (failed(requireFloats(builder, input)))
    return failure();
  // Nothing equals NaN.
  Tensor isLeast = compare(builder, Predicate::Equal, input,
                           node.getInt("detect_negative", 1) ? -INFINITY : NAN);
  Tensor isGreatest =
      compare(builder, Predicate::Equal, input,
              node.getInt("detect_positive", 1) ? INFINITY : NAN);
  return node.setOutput(apply<AddOp>(builder, isLeast, isGreatest));
}

static LogicalResult requireBooleans(Builder &builder,
                                     ArrayRef<Tensor> inputs) {
  for (const Tensor &input : inputs)
    if (!input.getElementType().isInteger(1))
      return builder.fail("needs booleans, but has an input of type {0}",
                          input.getElementType());
  return success();
}

/// An op that is what `import` makes of booleans.
template <LogicalResult (*import)(Builder &, Node &)>
static LogicalResult importLogic(Builder &builder, Node &node) {
  if (failed(requireBooleans(builder, node.getInputs())))
    return failure();
  return import(builder, node);
}

static LogicalResult importIsZero(Builder &builder, Node &node) {
  return node.setOutput(
      compare(builder, Predicate::Equal, node.getInput(0), 0));
}

static LogicalResult importWhere(Builder &builder, Node &node) {
  if (failed(requireBooleans(builder, node.getInput(0))) ||
      failed(requireSameType(builder, node.getInputs().drop_front())))
    return failure();
  return node.setOutput(builder.createElementwise<SelectOp>(node.getInputs()));
}

//===----------------------------------------------------------------------===//
// Casts
//===----------------------------------------------------------------------===//

static LogicalResult importCast(Builder &builder, Node &node) {
  FailureOr<Type> type = node.getDataType("to");
  if (failed(type))
    return failure();
  return node.setOutput(builder.convert(node.getInput(0), *type));
}

static LogicalResult importCastLike(Builder &builder, Node &node) {
  return node.setOutput(
      builder.convert(node.getInput(0), node.getInput(1).getElementType()));
}

/// `inlineFunctions` has made its inputs the condition, its negation, and the
/// results of each branch. Those of a branch that is not taken are null.
static LogicalResult importIf(Builder &builder, Node &node) {
  Tensor condition = builder.getScalar(node.getInput(0), "the condition");
  if (!condition)
    return failure();
  for (size_t index : llvm::seq(node.getNumOutputs())) {
    Tensor onTrue = node.getInput(2 + index),
           onFalse = node.getInput(2 + node.getNumOutputs() + index);
    Tensor result;
    if (std::optional<double> known = condition.getScalarValue()) {
      result = *known != 0 ? onTrue : onFalse;
    } else if (onTrue && onFalse) {
      if (onTrue.getShape() != onFalse.getShape())
        return builder.fail("{0}: its branches give {1} and {2}",
                            kDataDependent, toString(onTrue.getShape()),
                            toString(onFalse.getShape()));
      if (failed(requireSameType(builder, {onTrue, onFalse})))
        return failure();
      result = select(builder, condition, onTrue, onFalse);
    }
    if (failed(node.setOutput(result, index)))
      return builder.fail("a branch lacks its output {0}", index);
  }
  return success();
}

void addElementwiseOps(OpTable &table) {
  constexpr unsigned kVariadic = OpInfo::kVariadic;
  table["Abs"] = {importAs<AbsOp>, 1, 1};
  table["Acos"] = {importMath<math::AcosOp>, 1, 1};
  table["Acosh"] = {importMath<math::AcoshOp>, 1, 1};
  table["Add"] = {importAs<AddOp>, 2, 2};
  table["And"] = {importLogic<importAs<MulOp>>, 2, 2};
  table["Asin"] = {importMath<math::AsinOp>, 1, 1};
  table["Asinh"] = {importMath<math::AsinhOp>, 1, 1};
  table["Atan"] = {importMath<math::AtanOp>, 1, 1};
  table["Atanh"] = {importMath<math::AtanhOp>, 1, 1};
  table["Cast"] = {importCast, 1, 1};
  table["CastLike"] = {importCastLike, 2, 2};
  table["Ceil"] = {importMath<math::CeilOp>, 1, 1};
  table["Clip"] = {importClip, 1, 3};
  table["Cos"] = {importMath<math::CosOp>, 1, 1};
  table["Cosh"] = {importMath<math::CoshOp>, 1, 1};
  table["Div"] = {importAs<DivOp>, 2, 2};
  table["Equal"] = {importComparison<Predicate::Equal>, 2, 2};
  table["Erf"] = {importFloatAs<ErfOp>, 1, 1};
  table["Exp"] = {importFloatAs<ExpOp>, 1, 1};
  table["Floor"] = {importMath<math::FloorOp>, 1, 1};
  table["Greater"] = {importComparison<Predicate::Greater>, 2, 2};
  table["GreaterOrEqual"] = {importComparison<Predicate::GreaterOrEqual>, 2, 2};
  table["If"] = {importIf, 2, /*maxInputs=*/INT_MAX, 1};
  table["IsInf"] = {importIsInf, 1, 1};
  table["IsNaN"] = {importIsNaN, 1, 1};
  table["Less"] = {importComparison<Predicate::Less>, 2, 2};
  table["LessOrEqual"] = {importComparison<Predicate::LessOrEqual>, 2, 2};
  table["Log"] = {importFloatAs<LogOp>, 1, 1};
  table["Max"] = {importVariadic<MaxOp>, 1, kVariadic};
  table["Mean"] = {importMean, 1, kVariadic};
  table["Min"] = {importVariadic<MinOp>, 1, kVariadic};
  table["Mod"] = {importMod, 2, 2};
  table["Mul"] = {importAs<MulOp>, 2, 2};
  table["Neg"] = {importAs<NegOp>, 1, 1};
  table["Not"] = {importLogic<importIsZero>, 1, 1, 1};
  table["Or"] = {importLogic<importAs<AddOp>>, 2, 2};
  table["Pow"] = {importPow, 2, 2};
  table["Reciprocal"] = {importReciprocal, 1, 1};
  table["Relu"] = {importAs<ReluOp>, 1, 1};
  table["Round"] = {importAs<RoundOp>, 1, 1};
  table["Sigmoid"] = {importFloatAs<SigmoidOp>, 1, 1};
  table["Sign"] = {importSign, 1, 1};
  table["Sin"] = {importMath<math::SinOp>, 1, 1};
  table["Sinh"] = {importMath<math::SinhOp>, 1, 1};
  table["Sqrt"] = {importFloatAs<SqrtOp>, 1, 1};
  table["Sub"] = {importAs<SubOp>, 2, 2};
  table["Sum"] = {importVariadic<AddOp>, 1, kVariadic};
  table["Tan"] = {importMath<math::TanOp>, 1, 1};
  table["Tanh"] = {importFloatAs<TanhOp>, 1, 1};
  table["Where"] = {importWhere, 3, 3};
  table["Xor"] = {importLogic<importComparison<Predicate::NotEqual>>, 2, 2};
}

} // namespace mlir::fuse::importer
