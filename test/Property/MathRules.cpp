//===- MathRules.cpp - Rules that grow a graph by math ops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MathRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

namespace mlir::fuse::test {

using Grown = std::optional<Node>;

namespace {
/// A function, and what holds for operands from `low` to `high`.
struct Function {
  StringLiteral name;
  unsigned numOperands;
  double low, high;
  /// The largest magnitude, and the largest slope in the first operand.
  double bound, slope;
};
} // namespace

/// The slope of a function that jumps, and so takes only exact values.
constexpr double kJumps = INFINITY;

// clang-format off
constexpr Function kFunctions[] = {
    {"math.absf",      1, -4,    4,    4,   1},
    {"math.acos",      1, -0.75, 0.75, 2.5, 2},
    {"math.acosh",     1, 1.25,  4,    2.5, 2},
    {"math.asin",      1, -0.75, 0.75, 1,   2},
    {"math.asinh",     1, -4,    4,    2.5, 1},
    {"math.atan",      1, -4,    4,    1.5, 1},
    {"math.atan2",     2, 0.5,   4,    1.5, 2},
    {"math.atanh",     1, -0.75, 0.75, 1,   2.5},
    {"math.cbrt",      1, 0.5,   4,    2,   1},
    {"math.ceil",      1, -4,    4,    4,   kJumps},
    {"math.clampf",    3, -4,    4,    4,   1},
    {"math.copysign",  2, -4,    4,    4,   1},
    {"math.cos",       1, -4,    4,    1,   1},
    {"math.cosh",      1, -2,    2,    4,   4},
    {"math.erf",       1, -4,    4,    1,   1.2},
    {"math.erfc",      1, -4,    4,    2,   1.2},
    {"math.exp",       1, -4,    2,    7.5, 7.5},
    {"math.exp2",      1, -4,    2,    4,   3},
    {"math.expm1",     1, -4,    2,    6.5, 7.5},
    {"math.floor",     1, -4,    4,    4,   kJumps},
    {"math.fma",       3, -2,    2,    6,   2},
    {"math.fpowi",     2, 0.5,   2,    4,   4},
    {"math.log",       1, 0.5,   4,    1.5, 2},
    {"math.log10",     1, 0.5,   4,    1,   1},
    {"math.log1p",     1, -0.5,  4,    2,   2},
    {"math.log2",      1, 0.5,   4,    2,   3},
    {"math.powf",      2, 0.5,   2,    4,   4},
    {"math.round",     1, -4,    4,    4,   kJumps},
    {"math.roundeven", 1, -4,    4,    4,   kJumps},
    {"math.rsqrt",     1, 0.5,   4,    1.5, 1.5},
    {"math.sin",       1, -4,    4,    1,   1},
    {"math.sincos",    1, -4,    4,    1,   1},
    {"math.sinh",      1, -2,    2,    4,   4},
    {"math.sqrt",      1, 0.5,   4,    2,   1},
    {"math.tan",       1, -1,    1,    2,   3.5},
    {"math.tanh",      1, -4,    4,    1,   1},
    {"math.trunc",     1, -4,    4,    4,   kJumps},
    {"arith.remf",     2, 0.5,   4,    4,   kJumps},
};
// clang-format on

static Node addClamp(GraphBuilder &graph, const Node &x, double low,
                     double high) {
  Node result = x;
  for (auto [name, limit] : {std::pair("max", low), std::pair("min", high)}) {
    Node scalar = graph.addScalar(limit, x.type);
    result = graph.addOp(name, {result.value, scalar.value}, x.shape, x.type,
                         estimateEither(result.estimate, scalar.estimate));
  }
  return result;
}

static Operation *create(GraphBuilder &graph, StringRef name,
                         ValueRange operands, TypeRange types) {
  ImplicitLocOpBuilder &b = graph.getBuilder();
  return b.create(b.getLoc(), b.getStringAttr(name), operands, types);
}

static Grown growFunction(GraphBuilder &graph, const Node &x) {
  const Function &function = kFunctions[graph.pickBelow(std::size(kFunctions))];
  if (function.slope == kJumps && !x.estimate.isExact())
    return std::nullopt;

  Node first = addClamp(graph, x, function.low, function.high);
  SmallVector<Value> operands{first.value};
  while (operands.size() < function.numOperands) {
    Node next = addClamp(graph, graph.addInput(x.shape, x.type), function.low,
                         function.high);
    if (function.name == "math.fpowi")
      next = graph.addOp(
          "cast", next.value, x.shape,
          graph.getBuilder().getIntegerType(graph.pick({8, 32, 64})),
          next.estimate);
    operands.push_back(next.value);
  }
  SmallVector<Type> types(function.name == "math.sincos" ? 2 : 1,
                          x.value.getType());
  Operation *op = create(graph, function.name, operands, types);

  Estimate estimate =
      function.slope == kJumps
          ? Estimate{function.bound, std::min(first.estimate.quantum, 0.25), 0}
          : estimateFunction(first.estimate, function.bound, function.slope,
                             x.type);
  return graph.addNode(op->getResult(graph.pickBelow(types.size())), x.shape,
                       estimate);
}

static Grown growClassification(GraphBuilder &graph, const Node &x) {
  if (!x.estimate.isExact())
    return std::nullopt;
  StringRef name = graph.pick(
      {"math.isfinite", "math.isinf", "math.isnan", "math.isnormal"});
  // Fusion may keep a number normal that its own type would not.
  if (name == "math.isnormal" && x.estimate.quantum < 0x1p-14)
    return std::nullopt;
  Type type = getDeclaredType(x.shape, graph.getBuilder().getI1Type());
  return graph.addNode(create(graph, name, x.value, type)->getResult(0),
                       x.shape, {1, 1, 0});
}

static Node addIntegerOp(GraphBuilder &graph, const Node &x) {
  if (graph.chance(25)) {
    auto predicate = static_cast<arith::CmpIPredicate>(
        graph.pickBelow(arith::getMaxEnumValForCmpIPredicate() + 1));
    return graph.addNode(
        arith::CmpIOp::create(graph.getBuilder(), predicate, x.value, x.value),
        x.shape, {1, 1, 0});
  }
  StringRef name = graph.pick(
      {"math.absi", "math.ctlz", "math.ctpop", "math.cttz", "math.ipowi"});
  SmallVector<Value> operands{x.value};
  if (name == "math.ipowi")
    operands.push_back(graph.addInput(x.shape, x.type).value);
  double bound = name == "math.ipowi" ? INFINITY : x.estimate.bound + 64;
  return graph.addNode(
      create(graph, name, operands, x.value.getType())->getResult(0), x.shape,
      {bound, 1, 0});
}

Grown growMath(GraphBuilder &graph, const Node &x) {
  if (isa<FloatType>(x.type))
    return graph.chance(90) ? growFunction(graph, x)
                            : growClassification(graph, x);
  if (x.type.isInteger(1) || x.type.isUnsignedInteger())
    return std::nullopt;
  return addIntegerOp(graph, x);
}

} // namespace mlir::fuse::test
