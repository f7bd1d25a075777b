//===- Work.cpp - A rough measure of a kernel's work ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Threads/Work.h"

#include "CodeGen/CPU/Vector/ScalarBody.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace mlir::fuse;

/// Work is counted in operations on single elements.
static constexpr int64_t kOperationsPerCycle = 16;
/// The operations that loading or storing an element is worth.
static constexpr int64_t kAccessCost = 3;

/// `sizes` has a `Number` for each loop.
template <typename Number>
static Number countOperations(const KernelView &kernel,
                              ArrayRef<Number> sizes) {
  ArrayRef<AffineMap> maps = kernel.getMaps();
  auto countPoints = [&](AffineMap map) {
    Number points = 1;
    for (auto [loop, size] : llvm::enumerate(sizes))
      if (!map || map.isFunctionOfDim(loop))
        points = points * size;
    return points;
  };

  Number operations = countPoints(AffineMap()) * (kernel.isGemm() ? 1 : 0) +
                      countPoints(kernel.isGemm() ? maps.back() : AffineMap()) *
                          estimateCost(kernel.getBody());
  for (AffineMap map : maps)
    operations = operations + countPoints(map) * kAccessCost;
  return operations;
}

double fuse::estimateStaticCycles(const KernelView &kernel) {
  if (ShapedType::isDynamicShape(kernel.getLoopSizes()))
    return std::numeric_limits<double>::infinity();
  return countOperations<double>(
             kernel, llvm::to_vector_of<double>(kernel.getLoopSizes())) /
         kOperationsPerCycle;
}

Index fuse::estimateCycles(ImplicitLocOpBuilder &b, const KernelView &kernel) {
  // Far more than any number of threads needs, and safe to add up.
  constexpr double kPlenty = 1e15;
  if (double cycles = estimateStaticCycles(kernel); std::isfinite(cycles))
    return static_cast<int64_t>(std::min(cycles, kPlenty));
  SmallVector<Index> sizes;
  for (unsigned loop : llvm::seq(kernel.getNumLoops()))
    sizes.emplace_back(b, kernel.getLoopSize(loop).materialize(b, b.getLoc()));
  return countOperations<Index>(kernel, sizes) / kOperationsPerCycle;
}
