//===- Fold.cpp - Evaluates arithmetic on known tensors -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Node.h"
#include "llvm/ADT/StringSwitch.h"

#include <cmath>

namespace mlir::fuse::importer {

using Operands = ArrayRef<Size>;

namespace {
/// How an elementwise op treats known elements.
struct Rule {
  unsigned numOperands = 0;
  /// Booleans count as integers.
  Size (*onIntegers)(Operands) = nullptr;
  double (*onFloats)(double, double) = nullptr;
  bool givesBoolean = false;
};
} // namespace

/// 1 if `lhs <= rhs`, and 0 otherwise.
static Size testAtMost(const Size &lhs, const Size &rhs) {
  if (isAtMost(lhs, rhs))
    return 1;
  if (lhs.getBounds().lower > rhs.getBounds().upper)
    return 0;
  return min(max(rhs - lhs + 1, 0), 1);
}

static Size testEqual(const Size &lhs, const Size &rhs) {
  return testAtMost(lhs, rhs) * testAtMost(rhs, lhs);
}

static Size choose(const Size &condition, const Size &onTrue,
                   const Size &onFalse) {
  return onFalse + condition * (onTrue - onFalse);
}

static Size truncDiv(const Size &lhs, const Size &rhs) {
  return choose(testEqual(testAtMost(0, lhs), testAtMost(0, rhs)),
                floorDiv(lhs, rhs), ceilDiv(lhs, rhs));
}

static Rule getRule(Node &node) {
  if (node.getOpType() == "Mod") {
    if (node.getInt("fmod", 0))
      return {2, [](Operands x) { return x[0] - truncDiv(x[0], x[1]) * x[1]; }};
    return {2, [](Operands x) { return x[0] - floorDiv(x[0], x[1]) * x[1]; }};
  }
  return llvm::StringSwitch<Rule>(node.getOpType())
      .Case("Add", {2, [](Operands x) { return x[0] + x[1]; },
                    [](double x, double y) { return x + y; }})
      .Case("Sub", {2, [](Operands x) { return x[0] - x[1]; },
                    [](double x, double y) { return x - y; }})
      .Case("Mul", {2, [](Operands x) { return x[0] * x[1]; },
                    [](double x, double y) { return x * y; }})
      .Case("Div", {2, [](Operands x) { return truncDiv(x[0], x[1]); },
                    [](double x, double y) { return x / y; }})
      .Case("Pow",
            {2, nullptr, [](double x, double y) { return std::pow(x, y); }})
      .Case("Neg", {1, [](Operands x) { return -x[0]; },
                    [](double x, double) { return -x; }})
      .Case("Abs", {1, [](Operands x) { return max(x[0], -x[0]); },
                    [](double x, double) { return std::abs(x); }})
      .Case("Sqrt", {1, nullptr, [](double x, double) { return std::sqrt(x); }})
      .Case("Floor",
            {1, nullptr, [](double x, double) { return std::floor(x); }})
      .Case("Ceil", {1, nullptr, [](double x, double) { return std::ceil(x); }})
      .Case("Reciprocal", {1, nullptr, [](double x, double) { return 1 / x; }})
      .Case("Min", {2, [](Operands x) { return min(x[0], x[1]); }})
      .Case("Max", {2, [](Operands x) { return max(x[0], x[1]); }})
      .Case("Not",
            {1, [](Operands x) { return testEqual(x[0], 0); }, nullptr, true})
      .Case("And", {2, [](Operands x) { return min(x[0], x[1]); }})
      .Case("Or", {2, [](Operands x) { return max(x[0], x[1]); }})
      .Case("Equal", {2, [](Operands x) { return testEqual(x[0], x[1]); },
                      nullptr, true})
      .Case("Less", {2, [](Operands x) { return 1 - testAtMost(x[1], x[0]); },
                     nullptr, true})
      .Case("Greater",
            {2, [](Operands x) { return 1 - testAtMost(x[0], x[1]); }, nullptr,
             true})
      .Case(
          "LessOrEqual",
          {2, [](Operands x) { return testAtMost(x[0], x[1]); }, nullptr, true})
      .Case(
          "GreaterOrEqual",
          {2, [](Operands x) { return testAtMost(x[1], x[0]); }, nullptr, true})
      .Default({});
}

/// Applies `compute` to the broadcast elements of `inputs`, if they are few.
static Tensor mapElements(Builder &builder, Type type, ArrayRef<Tensor> inputs,
                          function_ref<Size(Operands)> compute) {
  FailureOr<Shape> shape = builder.broadcastShapes(inputs);
  if (failed(shape) || !isSmall(*shape))
    return {};
  return tabulate(type, *shape, [&](ArrayRef<int64_t> position) {
    Shape operands;
    for (const Tensor &input : inputs)
      operands.push_back(input.getElement(position));
    Size result = compute(operands);
    if (isa<FloatType>(type) || !result.isConstant())
      return result;
    return encodeInteger(type, result.getConstantTerm());
  });
}

static bool haveSameType(ArrayRef<Tensor> tensors) {
  return llvm::all_equal(llvm::map_range(
      tensors, [](const Tensor &each) { return each.getElementType(); }));
}

static Tensor foldElementwise(Builder &builder, Node &node) {
  ArrayRef<Tensor> inputs = node.getInputs();
  Rule rule = getRule(node);
  if (inputs.size() != rule.numOperands || !haveSameType(inputs))
    return {};
  Type type =
      rule.givesBoolean ? builder.getI1Type() : inputs[0].getElementType();
  if (!inputs[0].isFloat())
    return rule.onIntegers ? mapElements(builder, type, inputs, rule.onIntegers)
                           : Tensor();
  if (!rule.onFloats)
    return {};
  return mapElements(builder, type, inputs, [&](Operands x) {
    return encodeFloat(
        type, rule.onFloats(decodeFloat(x.front()), decodeFloat(x.back())));
  });
}

static Tensor foldWhere(Builder &builder, ArrayRef<Tensor> inputs) {
  if (!inputs[0].getElementType().isInteger(1) ||
      !haveSameType(inputs.drop_front()))
    return {};
  // Only i1, i32 and i64 hold formulas.
  Type type = inputs[1].getElementType();
  if ((inputs[1].isFloat() || type.isInteger(8)) &&
      !areConstant(inputs[0].getElements()))
    return {};
  return mapElements(builder, type, inputs, [](Operands x) {
    if (x[0].isConstant())
      return x[0] == 0 ? x[2] : x[1];
    return choose(x[0], x[1], x[2]);
  });
}

/// Reduces a list of integers, where no axes are given.
static Tensor foldReduction(Node &node) {
  using Combiner = Size (*)(const Size &, const Size &);
  Combiner combine = llvm::StringSwitch<Combiner>(node.getOpType())
                         .Case("ReduceSum", operator+)
                         .Case("ReduceProd", operator*)
                         .Case("ReduceMin", min)
                         .Case("ReduceMax", max)
                         .Default(nullptr);
  Tensor input = node.getInput(0);
  if (!combine || !input.getElementType().isInteger(64) ||
      input.getRank() != 1 || input.getElements().empty() ||
      node.getInt("noop_with_empty_axes", 0))
    return {};
  Size result = input.getElements().front();
  for (const Size &element : input.getElements().drop_front())
    result = combine(result, element);
  return Tensor(input.getElementType(),
                Shape(node.getInt("keepdims", 1) ? 1 : 0, 1), {result});
}

/// Adds a known scalar to positions, which so remain fit for a slice.
static Tensor foldShiftedCount(Builder &builder, ArrayRef<Tensor> inputs) {
  for (const auto &[count, shift] :
       {std::pair(inputs[0], inputs[1]), std::pair(inputs[1], inputs[0])})
    if (count.getCountStart() && !count.isKnown() && shift.isKnown() &&
        haveSameType(inputs) && shift.getElements().size() == 1 &&
        shift.getRank() <= count.getRank())
      return builder.count(*count.getCountStart() + shift.getElements().front(),
                           count.getShape(), count.getElementType());
  return {};
}

Tensor foldNode(Builder &builder, Node &node) {
  ArrayRef<Tensor> inputs = node.getInputs();
  StringRef op = node.getOpType();
  if (op == "Cast") {
    FailureOr<Type> type = node.getDataType("to");
    return succeeded(type) ? builder.convert(inputs[0], *type) : Tensor();
  }
  if (inputs.empty() || !llvm::all_of(inputs, [](const Tensor &input) {
        return input && input.isKnown();
      }))
    return op == "Add" ? foldShiftedCount(builder, inputs) : Tensor();
  if (op == "Where")
    return foldWhere(builder, inputs);
  if (op.starts_with("Reduce"))
    return foldReduction(node);
  return foldElementwise(builder, node);
}

} // namespace mlir::fuse::importer
