//===- Work.cpp - A rough measure of a kernel's work ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Threads/Work.h"

#include "CodeGen/CPU/Vector/ScalarBody.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fuse;

/// Work is counted in operations on single elements.
static constexpr int64_t kOperationsPerCycle = 16;
/// The operations that loading or storing an element is worth.
static constexpr int64_t kAccessCost = 3;

static SmallVector<AffineMap> getMaps(Operation *kernel) {
  if (auto gemm = dyn_cast<GemmOp>(kernel))
    return gemm.getIndexingMapsArray();
  return cast<linalg::LinalgOp>(kernel).getIndexingMapsArray();
}

/// `getSize` gives a dimension of an operand, as a `Number`.
template <typename Number>
static Number countOperations(Operation *kernel,
                              function_ref<Number(Value, unsigned)> getSize) {
  SmallVector<AffineMap> maps = getMaps(kernel);
  SmallVector<Number> sizes(maps.front().getNumDims(), 1);
  for (auto [operand, map] : llvm::zip_equal(kernel->getOperands(), maps))
    for (auto [dim, expr] : llvm::enumerate(map.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        sizes[loop.getPosition()] = getSize(operand, dim);
  auto countPoints = [&](AffineMap map) {
    Number points = 1;
    for (auto [loop, size] : llvm::enumerate(sizes))
      if (!map || map.isFunctionOfDim(loop))
        points = points * size;
    return points;
  };

  Number operations =
      countPoints(AffineMap()) * (isa<GemmOp>(kernel) ? 1 : 0) +
      countPoints(isa<GemmOp>(kernel) ? maps.back() : AffineMap()) *
          estimateCost(kernel->getRegion(0).front());
  for (AffineMap map : maps)
    operations = operations + countPoints(map) * kAccessCost;
  return operations;
}

double fuse::estimateStaticCycles(Operation *kernel) {
  auto isDynamic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  };
  if (llvm::any_of(kernel->getOperandTypes(), isDynamic))
    return std::numeric_limits<double>::infinity();
  return countOperations<double>(
             kernel,
             [](Value operand, unsigned dim) -> double {
               return cast<ShapedType>(operand.getType()).getDimSize(dim);
             }) /
         kOperationsPerCycle;
}

Index fuse::estimateCycles(ImplicitLocOpBuilder &b, Operation *kernel) {
  // Far more than any number of threads needs, and safe to add up.
  constexpr double kPlenty = 1e15;
  if (double cycles = estimateStaticCycles(kernel); std::isfinite(cycles))
    return static_cast<int64_t>(std::min(cycles, kPlenty));
  return countOperations<Index>(
             kernel,
             [&](Value operand, unsigned dim) {
               return Index(b,
                            memref::getMixedSize(b, b.getLoc(), operand, dim));
             }) /
         kOperationsPerCycle;
}
