//===- Kernels.cpp - Builds kernels from parts of linalg ops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Kernels.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fuse;

KernelOp fuse::beginKernel(ImplicitLocOpBuilder &b) {
  auto kernel = KernelOp::create(b);
  b.createBlock(&kernel.getRegion());
  return kernel;
}

std::optional<int64_t> fuse::getMaxParts(Operation *op) {
  auto parts = op->getAttrOfType<IntegerAttr>(kPartsAttrName);
  return parts ? std::optional(parts.getInt()) : std::nullopt;
}

scf::ForallOp fuse::findParts(Operation *op) {
  while (op && !getMaxParts(op))
    op = op->getParentOp();
  return cast_if_present<scf::ForallOp>(op);
}

void fuse::offsetLoopIndices(ImplicitLocOpBuilder &b, Operation *kernel,
                             ArrayRef<unsigned> loops, ArrayRef<Index> begins) {
  OpBuilder::InsertionGuard guard(b);
  kernel->walk([&](linalg::IndexOp index) {
    const unsigned *loop = llvm::find(loops, index.getDim());
    if (loop == loops.end())
      return;
    b.setInsertionPointAfter(index);
    auto moved = arith::AddIOp::create(
        b, index, begins[loop - loops.begin()].getValue(b));
    index.getResult().replaceAllUsesExcept(moved, moved);
  });
}
