//===- GraphBuilder.h - A graph under construction ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_GRAPHBUILDER_H
#define FUSE_TEST_PROPERTY_GRAPHBUILDER_H

#include "Estimate.h"
#include "RandomGraph.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

#include <optional>
#include <random>

namespace mlir::fuse::test {

/// A size, which the type may hide behind a `?`.
struct Dim {
  int64_t size = 1;
  bool isDynamic = false;

  bool stretches() const { return size == 1 && !isDynamic; }
};

using Shape = SmallVector<Dim>;

constexpr size_t kMaxRank = 5;

int64_t countElements(ArrayRef<Dim> shape);

/// The type in the model, with a `?` for each dynamic size.
RankedTensorType getDeclaredType(ArrayRef<Dim> shape, Type type);

/// The shape that both broadcast to, if they do.
std::optional<Shape> broadcast(ArrayRef<Dim> a, ArrayRef<Dim> b);

struct Node {
  Value value;
  Shape shape;
  Type type;
  Estimate estimate;
};

/// Holds the function, the data and the random state that the rules in
/// RandomGraph.cpp work on.
class GraphBuilder {
public:
  GraphBuilder(MLIRContext &context, uint64_t seed);

  // The standard distributions differ between libraries, so these use none.
  int64_t pickBelow(size_t limit) {
    return static_cast<int64_t>(random() % limit);
  }
  bool chance(int percent) { return pickBelow(100) < percent; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[pickBelow(choices.size())];
  }
  SmallVector<int64_t> pickPermutation(size_t rank);
  Dim pickDim();
  Dim pickBatchDim();
  Type pickFloatType();
  Type pickType();
  /// Any node so far that satisfies `accept`.
  std::optional<Node> pickNode(function_ref<bool(const Node &)> accept);

  /// Adds an input or a constant with random data. Floats are multiples of
  /// `scale` / 4 up to 2 `scale`.
  Node addLeaf(Shape shape, Type type, double scale = 1);
  /// Likewise, but always an input, so that its type has just this shape.
  Node addInput(const Shape &shape, Type type, double scale = 1);
  Node addScalar(double number, Type type);
  /// Adds the graph op of this name. `estimate` describes its result before
  /// that is rounded to `type`.
  Node addOp(StringRef name, ValueRange operands, Shape shape, Type type,
             const Estimate &estimate,
             ArrayRef<NamedAttribute> attributes = {});
  /// Likewise, for the result of an op that the caller has built.
  Node addNode(Value value, Shape shape, const Estimate &estimate);

  ImplicitLocOpBuilder &getBuilder() { return builder; }

  /// Returns `last`, and some other nodes, from the function.
  TestCase finish(const Node &last);

private:
  Tensor createData(ArrayRef<Dim> shape, Type type, double scale);
  Value createConstant(const Tensor &data);
  SmallVector<int64_t> pickOtherSizes();

  std::mt19937_64 random;
  ImplicitLocOpBuilder builder;
  TestCase testCase;
  func::FuncOp function;
  SmallVector<Node> nodes;

  // What sets this graph apart, so that rare features meet one another.
  int dynamicPercent;
  int zeroPercent;
  int onePercent;
  int nanPercent;
  int64_t squareSize;
};

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_GRAPHBUILDER_H
