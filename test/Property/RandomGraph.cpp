//===- RandomGraph.cpp - Seeded random graphs with their inputs -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A graph grows by rules. Each adds an op that reads a given node, with any
// other operands that it needs, or declines. To cover a new op, write a rule
// that gives its shape and its Estimate, and list it in kRules.

#include "RandomGraph.h"
#include "GraphBuilder.h"
#include "MathRules.h"
#include "RowRules.h"
#include "TensorRules.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <cmath>

namespace mlir::fuse::test {

using Grown = std::optional<Node>;

constexpr int64_t kMaxElements = 600'000;
constexpr int64_t kMaxMultiplyAdds = 30'000'000;

static bool isFloat(const Node &x) { return isa<FloatType>(x.type); }
static bool isBool(const Node &x) { return x.type.isInteger(1); }

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

static Node addTranspose(GraphBuilder &graph, const Node &x,
                         ArrayRef<int64_t> permutation) {
  NamedAttribute attribute(
      "permutation", graph.getBuilder().getDenseI64ArrayAttr(permutation));
  return graph.addOp("transpose", x.value,
                     applyPermutation(x.shape, permutation), x.type, x.estimate,
                     attribute);
}

static Grown growTranspose(GraphBuilder &graph, const Node &x) {
  if (x.shape.size() < 2)
    return std::nullopt;
  return addTranspose(graph, x, graph.pickPermutation(x.shape.size()));
}

/// Splits `count` into this many static sizes, of which the first is `count`'s
/// only 0.
static Shape pickFactors(GraphBuilder &graph, int64_t count, size_t factors) {
  Shape shape(factors);
  for (Dim &dim : llvm::drop_begin(shape)) {
    SmallVector<int64_t> divisors;
    for (int64_t divisor = 1; divisor <= (count == 0 ? 3 : count); ++divisor)
      if (count % divisor == 0)
        divisors.push_back(divisor);
    dim.size = divisors[graph.pickBelow(divisors.size())];
    count /= dim.size;
  }
  shape.front().size = count;
  return shape;
}

/// The product of x's sizes from `begin` to `end`, over `divisor`.
static Value createSize(OpBuilder &builder, Value x, int64_t begin, int64_t end,
                        int64_t divisor) {
  Location loc = x.getLoc();
  Value size = arith::ConstantIndexOp::create(builder, loc, 1);
  for (int64_t i = begin; i < end; ++i)
    size = builder.createOrFold<arith::MulIOp>(
        loc, tensor::DimOp::create(builder, loc, x, i), size);
  return builder.createOrFold<arith::DivUIOp>(
      loc, size, arith::ConstantIndexOp::create(builder, loc, divisor));
}

/// Replaces a run of dimensions, which may be empty, with other factors.
static Grown growReshape(GraphBuilder &graph, const Node &x) {
  auto rank = static_cast<int64_t>(x.shape.size());
  int64_t begin = graph.pickBelow(rank + 1);
  int64_t end = std::min(rank, begin + graph.pick({0, 1, 1, 2, 2, 3}));
  ArrayRef<Dim> run = ArrayRef(x.shape).slice(begin, end - begin);
  Shape factors =
      pickFactors(graph, countElements(run), graph.pick({1, 1, 2, 2, 3}));
  int64_t divisor = countElements(ArrayRef(factors).drop_front());
  factors.front().isDynamic =
      llvm::any_of(run, [](Dim dim) { return dim.isDynamic; });
  if (factors.front().stretches() && !run.empty())
    factors.erase(factors.begin());
  std::rotate(factors.begin(),
              factors.begin() + graph.pickBelow(factors.size() + 1),
              factors.end());
  if (x.shape.size() - run.size() + factors.size() > kMaxRank)
    return std::nullopt;

  Shape shape;
  SmallVector<Value> operands{x.value};
  auto append = [&](Dim dim, int64_t from, int64_t to, int64_t over) {
    shape.push_back(dim);
    if (dim.isDynamic)
      operands.push_back(
          createSize(graph.getBuilder(), x.value, from, to, over));
  };
  for (int64_t i = 0; i < begin; ++i)
    append(x.shape[i], i, i + 1, 1);
  for (Dim factor : factors)
    append(factor, begin, end, divisor);
  for (int64_t i = end; i < rank; ++i)
    append(x.shape[i], i, i + 1, 1);
  // Leave a single size to inference.
  if (operands.size() == 2 && countElements(shape) != 0 && graph.chance(60))
    operands.pop_back();
  return graph.addOp("reshape", operands, shape, x.type, x.estimate);
}

//===----------------------------------------------------------------------===//
// Other operands
//===----------------------------------------------------------------------===//

/// A new value of these sizes, often behind ops that the compiler should fold.
static Node addOperand(GraphBuilder &graph, const Shape &shape, Type type,
                       double scale = 1) {
  if (shape.size() >= 2 && graph.chance(35)) {
    SmallVector<int64_t> permutation = graph.pickPermutation(shape.size());
    Shape source =
        applyPermutation(shape, invertPermutationVector(permutation));
    return addTranspose(graph, addOperand(graph, source, type, scale),
                        permutation);
  }
  if (llvm::none_of(shape, [](Dim dim) { return dim.isDynamic; }) &&
      graph.chance(10)) {
    Node source =
        graph.addLeaf(pickFactors(graph, countElements(shape), 2), type, scale);
    return graph.addOp("reshape", source.value, shape, type, source.estimate);
  }
  if (isa<FloatType>(type) && graph.chance(10)) {
    Node source = graph.addLeaf(shape, graph.pickFloatType(), scale);
    return graph.addOp("cast", source.value, source.shape, type,
                       source.estimate);
  }
  return graph.addLeaf(shape, type, scale);
}

/// A shape that broadcasts with `shape`, in either direction.
static Shape pickBroadcastShape(GraphBuilder &graph, ArrayRef<Dim> shape) {
  Shape other(shape.drop_front(
      graph.chance(40) ? 0 : graph.pickBelow(shape.size() + 1)));
  if (other.size() == shape.size() && other.size() < 3 && graph.chance(15))
    other.insert(other.begin(), graph.pickBatchDim());
  for (Dim &dim : other)
    if (graph.chance(20))
      dim = dim.stretches() ? graph.pickBatchDim() : Dim();
  return other;
}

/// An old or new value that broadcasts with `shape`.
static Node getBroadcastOperand(GraphBuilder &graph, const Shape &shape,
                                Type type) {
  auto fits = [&](const Node &node) {
    std::optional<Shape> joint = broadcast(shape, node.shape);
    return node.type == type && joint && countElements(*joint) <= kMaxElements;
  };
  if (graph.chance(35))
    if (Grown old = graph.pickNode(fits))
      return *old;
  return addOperand(graph, pickBroadcastShape(graph, shape), type);
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// Sums near 1 keep the activations that follow from saturating.
static double getWeightScale(int64_t count) {
  return std::ldexp(1.0, -(std::ilogb(static_cast<double>(count + 1)) / 2));
}

/// The result shape of a matmul, if the operands fit and it is not too large.
static std::optional<Shape> getMatmulShape(ArrayRef<Dim> a, ArrayRef<Dim> b) {
  if (a.empty() || b.empty() || a.back().size != b.take_back(2).front().size)
    return std::nullopt;
  auto getBatch = [](ArrayRef<Dim> dims) {
    return dims.drop_back(std::min<size_t>(dims.size(), 2));
  };
  std::optional<Shape> shape = broadcast(getBatch(a), getBatch(b));
  if (!shape)
    return std::nullopt;
  if (a.size() > 1)
    shape->push_back(a[a.size() - 2]);
  if (b.size() > 1)
    shape->push_back(b.back());
  int64_t count = countElements(*shape);
  if (std::max({count, countElements(a), countElements(b)}) > kMaxElements ||
      count * a.back().size > kMaxMultiplyAdds)
    return std::nullopt;
  return shape;
}

/// An old or new value to multiply `x` with, on the right or on the left.
static Grown getOtherFactor(GraphBuilder &graph, const Node &x, bool onRight) {
  auto fits = [&](ArrayRef<Dim> shape) {
    return onRight ? getMatmulShape(x.shape, shape)
                   : getMatmulShape(shape, x.shape);
  };
  auto isFactor = [&](const Node &node) {
    return isFloat(node) == isFloat(x) && !isBool(node) && fits(node.shape);
  };
  if (graph.chance(20))
    if (Grown old = graph.pickNode(isFactor))
      return old;

  ArrayRef<Dim> matrix = ArrayRef(x.shape).take_back(2);
  Dim k = onRight ? matrix.back() : matrix.front();
  Shape shape{k};
  if (graph.chance(88)) {
    shape =
        pickBroadcastShape(graph, ArrayRef(x.shape).drop_back(matrix.size()));
    Dim free = graph.pickDim();
    shape.append({onRight ? k : free, onRight ? free : k});
  }
  if (!fits(shape))
    return std::nullopt;
  Type type = graph.pickType();
  if (isa<FloatType>(type) != isFloat(x) || type.isInteger(1) ||
      (isFloat(x) && graph.chance(80)))
    type = x.type;
  return addOperand(graph, shape, type, getWeightScale(k.size));
}

/// Adds an op that sums `count` products of `a` and `b` for each element.
static Node addProducts(GraphBuilder &graph, StringRef name, const Node &a,
                        const Node &b, Shape shape, int64_t count,
                        ArrayRef<NamedAttribute> attributes = {}) {
  OpBuilder &builder = graph.getBuilder();
  Type type = isFloat(a) ? a.type : builder.getI32Type();
  if (graph.chance(25))
    type = graph.pickType();
  // The narrowest accumulator that the types allow bounds the error of all.
  Type accumulator = builder.getI64Type();
  if (isFloat(a))
    accumulator = a.type.isF64() ? a.type : builder.getF32Type();
  Estimate sum = estimateReduction(estimateProduct(a.estimate, b.estimate),
                                   count, accumulator);
  if (type.isInteger(1) || (isa<IntegerType>(type) && !sum.isExact()))
    type = accumulator;
  return graph.addOp(name, {a.value, b.value}, std::move(shape), type, sum,
                     attributes);
}

static Grown growMatmul(GraphBuilder &graph, const Node &x) {
  if (x.shape.empty() || isBool(x))
    return std::nullopt;
  bool onRight = graph.chance(80);
  Grown other = getOtherFactor(graph, x, onRight);
  if (!other)
    return std::nullopt;
  const Node &a = onRight ? x : *other;
  const Node &b = onRight ? *other : x;
  return addProducts(graph, "matmul", a, b,
                     getMatmulShape(a.shape, b.shape).value(),
                     a.shape.back().size);
}

/// Convolves `x`, or a new image if it is none.
static Grown growConvolution(GraphBuilder &graph, const Node &x) {
  if (isBool(x))
    return std::nullopt;
  auto pickSide = [&] {
    return Dim{graph.pick({1, 2, 5, 7, 9, 14, 19, 35}),
               graph.pickDim().isDynamic};
  };
  Shape fresh{graph.pickBatchDim(), graph.pickDim(), pickSide(), pickSide()};
  if (countElements(fresh) > kMaxElements)
    return std::nullopt;
  Node image = x.shape.size() == 4 ? x : addOperand(graph, fresh, x.type);

  Dim channels = image.shape[1], filters = graph.pickDim();
  int64_t groups =
      graph.pick<int64_t>({1, 1, 2, 3, channels.size, channels.size});
  if (groups == 0 || channels.size % groups != 0)
    groups = 1;
  if (groups > 1)
    filters.size = groups * graph.pick({1, 1, 1, 2, 9});
  channels = {channels.size / groups, channels.isDynamic && graph.chance(30)};

  Shape weightShape{filters, channels}, shape{image.shape[0], filters};
  SmallVector<int64_t> strides, dilations, padding(4);
  bool isPointwise = graph.chance(25);
  for (int axis : {0, 1}) {
    Dim side = image.shape[2 + axis];
    Dim places{isPointwise ? 1 : graph.pick({1, 2, 3, 3, 5}),
               side.isDynamic && graph.chance(20)};
    strides.push_back(graph.pick({1, 1, 1, 1, 2, 3}));
    dilations.push_back(graph.pick({1, 1, 1, 2}));
    for (int end : {axis, axis + 2})
      side.size += padding[end] = isPointwise ? 0 : graph.pickBelow(3);
    side.size -= (places.size - 1) * dilations.back();
    if (side.size <= 0)
      return std::nullopt;
    weightShape.push_back(places);
    shape.push_back({(side.size - 1) / strides.back() + 1, side.isDynamic});
  }
  int64_t count = countElements(ArrayRef(weightShape).drop_front());
  if (std::max(countElements(shape), countElements(weightShape)) >
          kMaxElements ||
      countElements(shape) * count > kMaxMultiplyAdds)
    return std::nullopt;

  Node weights = addOperand(graph, weightShape, x.type, getWeightScale(count));
  OpBuilder &builder = graph.getBuilder();
  return addProducts(graph, "conv2d", image, weights, shape, count,
                     {{"strides", builder.getDenseI64ArrayAttr(strides)},
                      {"dilations", builder.getDenseI64ArrayAttr(dilations)},
                      {"padding", builder.getDenseI64ArrayAttr(padding)},
                      {"groups", builder.getI64IntegerAttr(groups)}});
}

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

static Node addUnary(GraphBuilder &graph, StringRef name, const Node &x,
                     const Estimate &estimate) {
  return graph.addOp(name, x.value, x.shape, x.type, estimate);
}

static Node addBinary(GraphBuilder &graph, StringRef name, const Node &a,
                      const Node &b, const Estimate &estimate) {
  return graph.addOp(name, {a.value, b.value},
                     broadcast(a.shape, b.shape).value(), a.type, estimate);
}

/// |x| + 1, where division, roots and logarithms are well conditioned.
static Node addAtLeastOne(GraphBuilder &graph, const Node &x) {
  Node magnitude = addUnary(graph, "abs", x, x.estimate);
  Node one = graph.addScalar(1, x.type);
  return addBinary(graph, "add", magnitude, one,
                   estimateSum(x.estimate, one.estimate));
}

static Grown growArithmetic(GraphBuilder &graph, const Node &x) {
  Node a = x;
  Node b = getBroadcastOperand(graph, x.shape, x.type);
  if (graph.chance(35))
    std::swap(a, b);
  if (graph.chance(50))
    return addBinary(graph, isBool(x) || graph.chance(70) ? "add" : "sub", a, b,
                     estimateSum(a.estimate, b.estimate));
  if (graph.chance(60))
    return addBinary(graph, "mul", a, b,
                     estimateProduct(a.estimate, b.estimate));
  return addBinary(graph, graph.pick({"max", "min"}), a, b,
                   estimateEither(a.estimate, b.estimate));
}

static Grown growDivision(GraphBuilder &graph, const Node &x) {
  if (isBool(x))
    return std::nullopt;
  Node divisor = getBroadcastOperand(graph, x.shape, x.type);
  if (!isFloat(x))
    return addBinary(graph, "div", x, divisor, x.estimate);
  if (divisor.estimate.error > 0.25)
    return std::nullopt;
  divisor = addAtLeastOne(graph, divisor);
  Estimate quotient = estimateFunction(x.estimate, x.estimate.bound, 1, x.type);
  quotient.error += 2 * x.estimate.bound * divisor.estimate.error;
  return addBinary(graph, "div", x, divisor, quotient);
}

static Grown growPower(GraphBuilder &graph, const Node &x) {
  if (isBool(x))
    return std::nullopt;
  if (!isFloat(x))
    return addBinary(graph, "pow", x,
                     getBroadcastOperand(graph, x.shape, x.type),
                     {INFINITY, 1, 0});
  double exponent = graph.pick({2.0, 3.0, 1.5});
  Node base = exponent == 1.5 ? addAtLeastOne(graph, x) : x;
  double bound = base.estimate.bound;
  Estimate power =
      estimateFunction(base.estimate, std::pow(bound, exponent),
                       exponent * std::pow(bound, exponent - 1), x.type);
  return addBinary(graph, "pow", base, graph.addScalar(exponent, x.type),
                   power);
}

static Grown growActivation(GraphBuilder &graph, const Node &x) {
  if (isBool(x))
    return std::nullopt;
  if (!isFloat(x) || graph.chance(35))
    return addUnary(graph, graph.pick({"relu", "relu", "neg", "abs"}), x,
                    x.estimate);
  auto add = [&](StringRef name, const Node &input, double bound,
                 double slope) {
    return addUnary(graph, name, input,
                    estimateFunction(input.estimate, bound, slope, x.type));
  };
  double bound = x.estimate.bound;
  if (bound <= 6 && graph.chance(30))
    return add("exp", x, std::exp(bound), std::exp(bound));
  if (x.estimate.error <= 0.25 && graph.chance(20))
    return add(graph.pick({"log", "sqrt"}), addAtLeastOne(graph, x),
               std::sqrt(bound + 1), 1.5);
  if (graph.chance(45))
    return add(graph.pick({"tanh", "erf", "sigmoid"}), x, 1, 1.2);
  return add(graph.pick({"gelu", "gelu_tanh", "silu", "hardswish"}), x, bound,
             1.5);
}

// The next rules have ops that jump, so they take only exact values.

static Grown growCast(GraphBuilder &graph, const Node &x) {
  Type type = x.estimate.isExact() ? graph.pickType() : graph.pickFloatType();
  Estimate estimate = x.estimate;
  if (type.isInteger(1))
    estimate.bound = 1;
  return graph.addOp("cast", x.value, x.shape, type, estimate);
}

static Grown growRound(GraphBuilder &graph, const Node &x) {
  if (isBool(x) || !x.estimate.isExact())
    return std::nullopt;
  return addUnary(graph, "round", x, {std::ceil(x.estimate.bound), 1, 0});
}

static Grown growCompare(GraphBuilder &graph, const Node &x) {
  if (!x.estimate.isExact())
    return std::nullopt;
  Node other = getBroadcastOperand(graph, x.shape, x.type);
  if (!other.estimate.isExact())
    return std::nullopt;
  OpBuilder &builder = graph.getBuilder();
  auto predicate =
      static_cast<Predicate>(graph.pickBelow(getMaxEnumValForPredicate() + 1));
  return graph.addOp(
      "compare", {x.value, other.value},
      broadcast(x.shape, other.shape).value(), builder.getI1Type(), {1, 1, 0},
      NamedAttribute("predicate",
                     PredicateAttr::get(builder.getContext(), predicate)));
}

static Grown growSelect(GraphBuilder &graph, const Node &x) {
  Grown condition = graph.chance(60) ? growCompare(graph, x) : std::nullopt;
  if (!condition)
    condition =
        getBroadcastOperand(graph, x.shape, graph.getBuilder().getI1Type());
  Shape shape = broadcast(x.shape, condition->shape).value();
  Node other = getBroadcastOperand(graph, shape, x.type);
  return graph.addOp("select", {condition->value, x.value, other.value},
                     broadcast(shape, other.shape).value(), x.type,
                     estimateEither(x.estimate, other.estimate));
}

//===----------------------------------------------------------------------===//
// Whole graphs
//===----------------------------------------------------------------------===//

namespace {
struct Rule {
  Grown (*grow)(GraphBuilder &, const Node &);
  int weight;
};
} // namespace

constexpr Rule kRules[] = {
    {growMatmul, 18},      {growArithmetic, 20}, {growActivation, 16},
    {growTranspose, 12},   {growReshape, 12},    {growCast, 8},
    {growSelect, 4},       {growDivision, 3},    {growPower, 2},
    {growRound, 2},        {growCompare, 2},     {growReduction, 8},
    {growSoftmax, 8},      {growNorm, 5},        {growLogMatmul, 3},
    {growConvolution, 10}, {growMath, 16},       {growExtractSlice, 10},
    {growInsertSlice, 8},  {growExpandShape, 5}, {growCollapseShape, 4},
    {growFlip, 8},         {growRepeat, 4},      {growLoop, 7}};

/// Rewrites that undo one another meet where movement and cheap ops alternate.
constexpr Rule kMovementRules[] = {
    {growActivation, 6}, {growArithmetic, 4},   {growReshape, 5},
    {growFlip, 4},       {growReduction, 3},    {growTranspose, 2},
    {growRepeat, 1},     {growExtractSlice, 1}, {growCollapseShape, 1}};

static Grown applyRandomRule(GraphBuilder &graph, ArrayRef<Rule> rules,
                             const Node &x) {
  int total = 0;
  for (const Rule &rule : rules)
    total += rule.weight;
  int64_t ticket = graph.pickBelow(total);
  auto isDrawn = [&](const Rule &rule) { return (ticket -= rule.weight) < 0; };
  return llvm::find_if(rules, isDrawn)->grow(graph, x);
}

static Shape pickFirstShape(GraphBuilder &graph) {
  Shape shape(graph.pick({0, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4}));
  do {
    for (auto [i, dim] : llvm::enumerate(shape))
      dim = i + 2 < shape.size() ? graph.pickBatchDim() : graph.pickDim();
  } while (countElements(shape) > kMaxElements);
  return shape;
}

static bool canGrow(const Node &x) {
  return isTestable(x.estimate, x.type) &&
         countElements(x.shape) <= kMaxElements;
}

/// A chain of `kMovementRules` on a tiny tensor.
static Node addMovements(GraphBuilder &graph) {
  Shape shape(graph.pick({2, 2, 3}));
  for (Dim &dim : shape)
    dim = {graph.pick({1, 1, 2, 3, 4, 6}), graph.pickDim().isDynamic};
  Node last = graph.addInput(shape, graph.pickType());
  for (int64_t steps = 4 + graph.pickBelow(8); steps > 0; --steps)
    if (Grown next = applyRandomRule(graph, kMovementRules, last);
        next && canGrow(*next))
      last = *next;
  return last;
}

TestCase generateTestCase(MLIRContext &context, uint64_t seed, bool movesOnly) {
  context.loadDialect<arith::ArithDialect, func::FuncDialect, FuseDialect,
                      linalg::LinalgDialect, math::MathDialect, scf::SCFDialect,
                      tensor::TensorDialect>();
  GraphBuilder graph(context, seed);
  if (movesOnly)
    return graph.finish(addMovements(graph));
  if (graph.chance(12))
    return graph.finish(addBlock(graph));
  Shape shape = pickFirstShape(graph);
  Node last = addOperand(graph, shape, graph.pickType());
  int64_t steps = 2 + graph.pickBelow(10);
  for (int64_t step = 0; step < steps; ++step) {
    Node x = graph.chance(85) ? last : graph.pickNode(canGrow).value_or(last);
    Grown next = step == 0 && graph.chance(60)
                     ? growMatmul(graph, x)
                     : applyRandomRule(graph, kRules, x);
    if (next && canGrow(*next))
      last = *next;
  }
  return graph.finish(last);
}

} // namespace mlir::fuse::test
