//===- Limits.cpp - Refuses models that are too large to compile ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/Limits.h"

#include "mlir/IR/SymbolTable.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::fuse;

constexpr unsigned kMaxCallDepth = 512;
constexpr uint64_t kMaxOps = 1'000'000;

namespace {
/// What a function comes to once its callees and decompositions are inlined.
struct Extent {
  uint64_t numOps = 0;
  unsigned callDepth = 0;
};

class ExtentFinder {
public:
  explicit ExtentFinder(Operation *module) : symbols(module) {}

  /// Looks no further than one call past the limit.
  Extent measure(func::FuncOp function, unsigned depth);

private:
  SymbolTable symbols;
  DenseMap<Operation *, Extent> extents;
};
} // namespace

Extent ExtentFinder::measure(func::FuncOp function, unsigned depth) {
  // A recursive call finds the empty extent, as it is not inlined.
  if (!extents.try_emplace(function).second || depth > kMaxCallDepth)
    return extents.lookup(function);

  Extent extent;
  SmallVector<func::FuncOp> callees;
  function.getBody().walk([&](Operation *op) {
    ++extent.numOps;
    for (NamedAttribute attr : op->getAttrDictionary())
      if (auto name = dyn_cast<FlatSymbolRefAttr>(attr.getValue()))
        if (auto callee = symbols.lookup<func::FuncOp>(name.getAttr()))
          callees.push_back(callee);
  });
  for (func::FuncOp callee : callees) {
    Extent inner = measure(callee, depth + 1);
    extent.numOps = llvm::SaturatingAdd(extent.numOps, inner.numOps);
    extent.callDepth = std::max(extent.callDepth, inner.callDepth + 1);
  }
  return extents[function] = extent;
}

LogicalResult fuse::checkLimits(func::FuncOp entry) {
  Extent extent =
      ExtentFinder(entry->getParentOp()).measure(entry, /*depth=*/0);
  if (extent.callDepth > kMaxCallDepth)
    return emitError(entry.getLoc())
           << "calls nest more than " << kMaxCallDepth << " deep";
  if (extent.numOps > kMaxOps)
    return emitError(entry.getLoc())
           << "with its calls inlined, the model has " << extent.numOps
           << " ops, but the limit is " << kMaxOps;
  return success();
}
