//===- GraphBuilder.cpp - A graph under construction ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphBuilder.h"
#include "Support/Testing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AsmState.h"

#include <cmath>
#include <numeric>

namespace mlir::fuse::test {

int64_t countElements(ArrayRef<Dim> shape) {
  int64_t count = 1;
  for (Dim dim : shape)
    count *= dim.size;
  return count;
}

std::optional<Shape> broadcast(ArrayRef<Dim> a, ArrayRef<Dim> b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape shape(a);
  for (auto [dim, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(b))) {
    if (other.stretches())
      continue;
    if (dim.stretches())
      dim = other;
    if (dim.size != other.size)
      return std::nullopt;
    dim.isDynamic &= other.isDynamic;
  }
  return shape;
}

static RankedTensorType getStaticType(ArrayRef<Dim> shape, Type type) {
  return RankedTensorType::get(
      llvm::map_to_vector(shape, [](Dim dim) { return dim.size; }), type);
}

RankedTensorType getDeclaredType(ArrayRef<Dim> shape, Type type) {
  auto getSize = [](Dim dim) {
    return dim.isDynamic ? ShapedType::kDynamic : dim.size;
  };
  return RankedTensorType::get(llvm::map_to_vector(shape, getSize), type);
}

GraphBuilder::GraphBuilder(MLIRContext &context, uint64_t seed)
    : random(seed), builder(UnknownLoc::get(&context), &context),
      dynamicPercent(pick({0, 0, 25, 70})),
      zeroPercent(pick({0, 0, 0, 0, 0, 0, 0, 20})),
      onePercent(pick({0, 0, 0, 40})), nanPercent(pick({0, 0, 0, 0, 30})),
      squareSize(pick({0, 0, 0, 0, 0, 0, 0, 0, 3, 8, 17})) {
  Location loc = builder.getUnknownLoc();
  testCase.model = ModuleOp::create(loc);
  builder.setInsertionPointToEnd(testCase.model->getBody());
  function = func::FuncOp::create(builder, loc, "graph",
                                  builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
}

SmallVector<int64_t> GraphBuilder::pickPermutation(size_t rank) {
  SmallVector<int64_t> permutation(rank);
  std::iota(permutation.begin(), permutation.end(), 0);
  for (size_t i = rank; i > 1; --i)
    std::swap(permutation[i - 1], permutation[pickBelow(i)]);
  return permutation;
}

Dim GraphBuilder::pickDim() {
  bool isDynamic = chance(dynamicPercent);
  if (chance(zeroPercent))
    return {0, isDynamic};
  if (chance(onePercent))
    return {1, isDynamic};
  // Equal sizes hide a confusion of dimensions from every shape check.
  if (squareSize != 0)
    return {squareSize, isDynamic};
  // Past the cache blocks, past the register tiles, and within them.
  if (chance(12))
    return {pick({193, 256, 389, 521, 769, 1031, 2053}), isDynamic};
  if (chance(45))
    return {pick({16, 17, 24, 31, 32, 37, 48, 64, 67, 97}), isDynamic};
  return {pick({1, 1, 2, 3, 4, 5, 6, 7, 8, 11, 12, 13}), isDynamic};
}

Dim GraphBuilder::pickBatchDim() {
  Dim dim = pickDim();
  if (dim.size > 8)
    dim.size = pick({2, 3});
  return dim;
}

Type GraphBuilder::pickFloatType() {
  if (chance(50))
    return builder.getF32Type();
  return pick<Type>(
      {builder.getF16Type(), builder.getBF16Type(), builder.getF64Type()});
}

Type GraphBuilder::pickType() {
  if (chance(70))
    return pickFloatType();
  Type i8 = builder.getI8Type();
  Type ui8 = builder.getIntegerType(8, /*isSigned=*/false);
  return pick<Type>({i8, i8, ui8, ui8, builder.getI1Type(),
                     builder.getI32Type(), builder.getI64Type()});
}

std::optional<Node>
GraphBuilder::pickNode(function_ref<bool(const Node &)> accept) {
  for (int64_t index : pickPermutation(nodes.size()))
    if (std::isfinite(nodes[index].estimate.error) && accept(nodes[index]))
      return nodes[index];
  return std::nullopt;
}

/// The estimate of a leaf. Bytes take their whole range, to catch saturation.
static Estimate estimateLeaf(Type type, double scale) {
  if (isa<FloatType>(type))
    return {2 * scale, scale / 4, 0};
  return estimateStored({type.isInteger(8) ? 128.0 : 1000.0, 1, 0}, type);
}

Tensor GraphBuilder::createData(ArrayRef<Dim> shape, Type type, double scale) {
  Tensor data = llvm::cantFail(Tensor::allocate(getStaticType(shape, type)));
  Estimate estimate = estimateLeaf(type, scale);
  auto steps = static_cast<int64_t>(estimate.bound / estimate.quantum);
  int64_t low = type.isUnsignedInteger() || type.isInteger(1) ? 0 : -steps;
  int64_t end = type.isInteger(1) ? 2 : steps;
  for (int64_t i = 0; i < data.getNumElements(); ++i)
    data.set(i, static_cast<double>(low + pickBelow(end - low)) *
                    estimate.quantum);
  // In a small tensor, a NaN would spread to every result.
  if (isa<FloatType>(type) && data.getNumElements() > 100 && chance(nanPercent))
    data.set(pickBelow(data.getNumElements()), NAN);
  return data;
}

Value GraphBuilder::createConstant(const Tensor &data) {
  RankedTensorType type = data.getType();
  ArrayRef<char> bytes = data.getBytes();
  TypedAttr value = toDenseAttr(data);
  if (!bytes.empty() && !type.getElementType().isInteger(1) && chance(30))
    value = DenseResourceElementsAttr::get(
        type, "weight",
        HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, alignof(double)));
  return arith::ConstantOp::create(builder, function.getLoc(), value);
}

Node GraphBuilder::addLeaf(Shape shape, Type type, double scale) {
  if (nodes.empty() || chance(55))
    return addInput(shape, type, scale);
  for (Dim &dim : shape)
    dim.isDynamic = false;
  Value value = createConstant(createData(shape, type, scale));
  return nodes.emplace_back(
      Node{value, shape, type, estimateLeaf(type, scale)});
}

Node GraphBuilder::addInput(const Shape &shape, Type type, double scale) {
  testCase.inputs.push_back(createData(shape, type, scale));
  Value value = function.front().addArgument(getDeclaredType(shape, type),
                                             function.getLoc());
  return nodes.emplace_back(
      Node{value, shape, type, estimateLeaf(type, scale)});
}

Node GraphBuilder::addScalar(double number, Type type) {
  Tensor data = llvm::cantFail(Tensor::allocate(getStaticType({}, type)));
  data.set(0, number);
  double quantum = 1;
  while (std::fmod(number, quantum) != 0)
    quantum /= 2;
  return {createConstant(data), {}, type, {std::abs(number), quantum, 0}};
}

Node GraphBuilder::addOp(StringRef name, ValueRange operands, Shape shape,
                         Type type, const Estimate &estimate,
                         ArrayRef<NamedAttribute> attributes) {
  Operation *op =
      builder.create(function.getLoc(), builder.getStringAttr("fuse." + name),
                     operands, getDeclaredType(shape, type), attributes);
  return addNode(op->getResult(0), std::move(shape), estimate);
}

Node GraphBuilder::addNode(Value value, Shape shape, const Estimate &estimate) {
  Type type = cast<ShapedType>(value.getType()).getElementType();
  return nodes.emplace_back(
      Node{value, std::move(shape), type, estimateStored(estimate, type)});
}

/// The inputs' dynamic sizes, with one changed, or all that equal it.
SmallVector<int64_t> GraphBuilder::pickOtherSizes() {
  SmallVector<int64_t> sizes;
  for (auto [input, type] :
       llvm::zip_equal(testCase.inputs, function.getArgumentTypes()))
    for (auto [axis, size] : llvm::enumerate(input.getType().getShape()))
      if (cast<ShapedType>(type).isDynamicDim(axis))
        sizes.push_back(size);
  if (sizes.empty())
    return sizes;
  int64_t &one = sizes[pickBelow(sizes.size())];
  int64_t old = one;
  one = pick<int64_t>({0, 1, old / 2, std::max<int64_t>(old - 1, 0), old + 1});
  // Sizes that agree with one another get past the first checks.
  if (chance(50))
    llvm::replace(sizes, old, int64_t(one));
  return sizes;
}

TestCase GraphBuilder::finish(const Node &last) {
  SmallVector<Value> results;
  auto addResult = [&](const Node &node) {
    results.push_back(node.value);
    testCase.outputTypes.push_back(getStaticType(node.shape, node.type));
    testCase.tolerances.push_back(2 * node.estimate.error);
  };
  addResult(last);
  // Even a leaf may be a result, and `last` may be one twice.
  for (const Node &node : nodes) {
    bool isDeadEnd = node.value.use_empty() && node.value != last.value;
    if (isTestable(node.estimate, node.type) && chance(isDeadEnd ? 80 : 8))
      addResult(node);
  }
  func::ReturnOp::create(builder, function.getLoc(), results);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           ValueRange(results).getTypes()));
  constexpr int kOtherCalls = 6;
  for (int call = 0; call < kOtherCalls; ++call)
    if (SmallVector<int64_t> sizes = pickOtherSizes(); !sizes.empty())
      testCase.otherSizes.push_back(sizes);
  return std::move(testCase);
}

} // namespace mlir::fuse::test
