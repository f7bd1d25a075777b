//===- TensorRules.cpp - Rules that grow a graph by upstream's ops --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse::test {

using Grown = std::optional<Node>;

static Value createIndex(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

/// `value`, as a constant or, if x's size along `axis` is dynamic, often as its
/// distance from that size. Wrong sizes then move it.
static OpFoldResult pickSpelling(GraphBuilder &graph, const Node &x,
                                 int64_t axis, int64_t value) {
  ImplicitLocOpBuilder &b = graph.getBuilder();
  if (!x.shape[axis].isDynamic || graph.chance(40))
    return b.getIndexAttr(value);
  Value size = tensor::DimOp::create(b, x.value, axis);
  return arith::SubIOp::create(b, size,
                               createIndex(b, x.shape[axis].size - value))
      .getResult();
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

namespace {
struct Window {
  SmallVector<OpFoldResult> offsets, sizes, strides;
  Shape shape;
};
} // namespace

/// Places `count` elements along the next axis of `whole`, where they fit.
static void placeAlongNextAxis(GraphBuilder &graph, const Node &whole,
                               int64_t count, Window &window) {
  auto axis = static_cast<int64_t>(window.offsets.size());
  int64_t size = whole.shape[axis].size;
  int64_t stride = 2 * count <= size && graph.chance(30) ? 2 : 1;
  // Upstream's verifier wants even an empty slice to start at an element.
  int64_t extent = count == 0 ? 1 : ((count - 1) * stride) + 1;
  int64_t room = std::max<int64_t>(size - extent, 0);
  int64_t offset = graph.pick<int64_t>({0, room, graph.pickBelow(room + 1)});
  window.offsets.push_back(pickSpelling(graph, whole, axis, offset));
  window.strides.push_back(graph.getBuilder().getIndexAttr(stride));
}

static Window pickWindow(GraphBuilder &graph, const Node &x) {
  Window window;
  for (int64_t axis : llvm::seq<int64_t>(x.shape.size())) {
    int64_t size = x.shape[axis].size;
    int64_t count = size;
    if (size != 0 && graph.chance(60))
      count = graph.pick<int64_t>(
          {1, size - 1, (size + 1) / 2, graph.pickBelow(size + 1)});
    placeAlongNextAxis(graph, x, count, window);
    window.sizes.push_back(pickSpelling(graph, x, axis, count));
    window.shape.push_back({count, isa<Value>(window.sizes.back())});
  }
  return window;
}

static bool hasElementsToSlice(const Node &x) {
  return !x.shape.empty() && llvm::none_of(x.shape, [](Dim dim) {
    return dim.size == 0 && !dim.isDynamic;
  });
}

Grown growExtractSlice(GraphBuilder &graph, const Node &x) {
  if (!hasElementsToSlice(x))
    return std::nullopt;
  Window window = pickWindow(graph, x);
  if (window.shape.front().stretches() && graph.chance(50))
    window.shape.erase(window.shape.begin());
  Value slice = tensor::ExtractSliceOp::create(
      graph.getBuilder(), getDeclaredType(window.shape, x.type), x.value,
      window.offsets, window.sizes, window.strides);
  return graph.addNode(slice, window.shape, x.estimate);
}

Grown growInsertSlice(GraphBuilder &graph, const Node &x) {
  if (!hasElementsToSlice(x))
    return std::nullopt;
  Node part = x, whole = x;
  if (graph.chance(30)) {
    Shape shape = x.shape;
    shape[graph.pickBelow(shape.size())].size += graph.pick({0, 1, 5});
    whole = graph.addLeaf(shape, x.type);
    if (!hasElementsToSlice(whole))
      return std::nullopt;
  } else if (graph.chance(35)) {
    // A shift within one tensor must not overwrite what it has yet to read.
    part = *growExtractSlice(graph, x);
    if (part.shape.size() != x.shape.size())
      return part;
  } else {
    Shape shape = x.shape;
    for (Dim &dim : shape)
      if (dim.size != 0 && graph.chance(60))
        dim.size = 1 + graph.pickBelow(dim.size);
    part = graph.addLeaf(shape, x.type);
  }

  ImplicitLocOpBuilder &b = graph.getBuilder();
  Window window;
  for (Dim dim : part.shape)
    placeAlongNextAxis(graph, whole, dim.size, window);
  Value result = tensor::InsertSliceOp::create(
      b, part.value, whole.value, window.offsets,
      tensor::getMixedSizes(b, b.getLoc(), part.value), window.strides);
  return graph.addNode(result, whole.shape,
                       estimateEither(part.estimate, whole.estimate));
}

//===----------------------------------------------------------------------===//
// Reshapes and flips
//===----------------------------------------------------------------------===//

/// Groups `axis` with the next one, among `rank` axes.
static SmallVector<ReassociationIndices> groupPair(int64_t axis, int64_t rank) {
  SmallVector<ReassociationIndices> groups;
  for (int64_t i = 0; i < rank; ++i) {
    if (i != axis + 1)
      groups.emplace_back();
    groups.back().push_back(i);
  }
  return groups;
}

/// Splits `axis` in two, of which the second has the size `inner`.
static Node addExpand(GraphBuilder &graph, const Node &x, int64_t axis,
                      int64_t inner) {
  ImplicitLocOpBuilder &b = graph.getBuilder();
  Shape shape = x.shape;
  shape[axis].size /= inner;
  shape.insert(shape.begin() + axis + 1, Dim{inner});
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(b, b.getLoc(), x.value);
  // Rounded up, a size that does not divide asks for too many elements.
  if (shape[axis].isDynamic)
    sizes[axis] = b.createOrFold<arith::CeilDivUIOp>(cast<Value>(sizes[axis]),
                                                     createIndex(b, inner));
  else
    sizes[axis] = b.getIndexAttr(shape[axis].size);
  sizes.insert(sizes.begin() + axis + 1, b.getIndexAttr(inner));
  Value result = tensor::ExpandShapeOp::create(
      b, getDeclaredType(shape, x.type), x.value,
      groupPair(axis, static_cast<int64_t>(shape.size())), sizes);
  return graph.addNode(result, shape, x.estimate);
}

/// Joins `axis` and the next one.
static Node addCollapse(GraphBuilder &graph, const Node &x, int64_t axis) {
  Shape shape = x.shape;
  shape[axis].size *= shape[axis + 1].size;
  shape[axis].isDynamic |= shape[axis + 1].isDynamic;
  shape.erase(shape.begin() + axis + 1);
  Value result = tensor::CollapseShapeOp::create(
      graph.getBuilder(), getDeclaredType(shape, x.type), x.value,
      groupPair(axis, static_cast<int64_t>(x.shape.size())));
  return graph.addNode(result, shape, x.estimate);
}

Grown growExpandShape(GraphBuilder &graph, const Node &x) {
  if (x.shape.empty() || x.shape.size() >= kMaxRank)
    return std::nullopt;
  int64_t axis = graph.pickBelow(x.shape.size());
  int64_t size = x.shape[axis].size;
  int64_t inner = graph.pick({1, 2, 3, 4, 8});
  return addExpand(graph, x, axis, size % inner == 0 ? inner : size);
}

Grown growCollapseShape(GraphBuilder &graph, const Node &x) {
  if (x.shape.size() < 2)
    return std::nullopt;
  return addCollapse(graph, x, graph.pickBelow(x.shape.size() - 1));
}

Grown growRepeat(GraphBuilder &graph, const Node &x) {
  if (x.shape.empty() || x.shape.size() >= kMaxRank)
    return std::nullopt;
  int64_t axis = graph.pickBelow(x.shape.size());
  Node column = addExpand(graph, x, axis, 1);
  Shape shape = column.shape;
  shape[axis + 1].size = graph.pick({2, 3});
  Shape repeats(shape.size() - axis - 1);
  repeats.front() = shape[axis + 1];
  ImplicitLocOpBuilder &b = graph.getBuilder();
  Value zeros = arith::ConstantOp::create(
      b, b.getZeroAttr(getDeclaredType(repeats, x.type)));
  return addCollapse(
      graph,
      graph.addOp("add", {column.value, zeros}, shape, x.type, x.estimate),
      axis);
}

/// Reads backwards through an indexing map if it can, and often even then
/// through `tensor.extract`.
Grown growFlip(GraphBuilder &graph, const Node &x) {
  if (!hasElementsToSlice(x) || x.type.isUnsignedInteger())
    return std::nullopt;
  ImplicitLocOpBuilder &b = graph.getBuilder();
  int64_t axis = graph.pickBelow(x.shape.size());
  auto rank = static_cast<unsigned>(x.shape.size());
  Value init = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), x.value), x.type);
  AffineMap identity = b.getMultiDimIdentityMap(rank);
  SmallVector<utils::IteratorType> loops(rank, utils::IteratorType::parallel);

  if (!x.shape[axis].isDynamic && graph.chance(60)) {
    AffineExpr loop = b.getAffineDimExpr(axis);
    AffineMap backwards =
        identity.replace(loop, x.shape[axis].size - 1 - loop, rank, 0);
    auto copy = linalg::GenericOp::create(
        b, init.getType(), x.value, init, ArrayRef{backwards, identity}, loops,
        [&](OpBuilder &, Location, ValueRange elements) {
          linalg::YieldOp::create(b, elements.front());
        });
    return graph.addNode(copy.getResult(0), x.shape, x.estimate);
  }

  Value size = b.createOrFold<tensor::DimOp>(x.value, axis);
  Value last = b.createOrFold<arith::SubIOp>(size, createIndex(b, 1));
  auto gather = linalg::GenericOp::create(
      b, init.getType(), ValueRange(), init, ArrayRef{identity}, loops,
      [&](OpBuilder &, Location, ValueRange) {
        SmallVector<Value> indices;
        for (unsigned loop : llvm::seq(rank))
          indices.push_back(linalg::IndexOp::create(b, loop));
        indices[axis] = arith::SubIOp::create(b, last, indices[axis]);
        linalg::YieldOp::create(
            b, tensor::ExtractOp::create(b, x.value, indices).getResult());
      });
  return graph.addNode(gather.getResult(0), x.shape, x.estimate);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

Grown growLoop(GraphBuilder &graph, const Node &x) {
  constexpr int64_t kMaxTrips = 3;
  if (x.type.isInteger(1))
    return std::nullopt;
  ImplicitLocOpBuilder &b = graph.getBuilder();
  Type type = x.value.getType();
  auto createAdd = [&](Value lhs, Value rhs) {
    return b.create(b.getLoc(), b.getStringAttr("fuse.add"), {lhs, rhs}, type)
        ->getResult(0);
  };

  int64_t trips = graph.pickBelow(kMaxTrips + 1);
  Value end = createIndex(b, trips);
  Node other = graph.chance(50) ? x : graph.addInput(x.shape, x.type);
  Node invariant = other;
  if (const Dim *dim =
          llvm::find_if(x.shape, [](Dim d) { return d.isDynamic; });
      dim != x.shape.end()) {
    int64_t axis = dim - x.shape.begin();
    OpFoldResult spelled = pickSpelling(graph, x, axis, trips);
    if (auto computed = dyn_cast<Value>(spelled))
      end = arith::MinSIOp::create(b, computed, createIndex(b, kMaxTrips));
    // The sizes of an op that never runs need not fit.
    if (trips == 0) {
      Shape shape = x.shape;
      shape[axis].size += 2;
      invariant = graph.addInput(shape, x.type);
    }
  }

  // The loop yields two of its old values p and q, and their sum.
  bool addsInvariant = graph.chance(40);
  auto [first, second] = graph.pick<std::pair<int, int>>(
      {{2, 0}, {2, 0}, {2, 1}, {1, 2}, {2, 2}, {1, 0}});
  Value begin = createIndex(b, 0), step = createIndex(b, 1);
  auto loop = scf::ForOp::create(
      b, begin, end, step, ValueRange{x.value, other.value},
      [&, first = first, second = second](OpBuilder &, Location, Value,
                                          ValueRange old) {
        Value sum = createAdd(old[0], old[1]);
        if (addsInvariant)
          sum = createAdd(sum, createAdd(x.value, invariant.value));
        Value choices[] = {old[0], old[1], sum};
        scf::YieldOp::create(b, ValueRange{choices[first], choices[second]});
      });

  auto estimateAdd = [&](const Estimate &lhs, const Estimate &rhs) {
    return estimateStored(estimateSum(lhs, rhs), x.type);
  };
  Estimate start = estimateEither(x.estimate, other.estimate), carried = start;
  for (int64_t trip = 0; trip < trips; ++trip)
    carried =
        estimateAdd(estimateAdd(carried, carried), estimateAdd(start, start));
  graph.addNode(loop.getResult(1), x.shape, carried);
  return graph.addNode(loop.getResult(0), x.shape, carried);
}

} // namespace mlir::fuse::test
