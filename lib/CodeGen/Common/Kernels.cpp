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
    if (loop == loops.end() || begins[loop - loops.begin()].is(0))
      return;
    b.setInsertionPointAfter(index);
    auto moved = arith::AddIOp::create(
        b, index, begins[loop - loops.begin()].getValue(b));
    index.getResult().replaceAllUsesExcept(moved, moved);
  });
}

/// The part of `view` that `box`, a span of each loop, reaches through `map`.
/// A dimension that windows slide over keeps its size, which nothing reads.
static StridedView slice(StridedView view, AffineMap map, ArrayRef<Span> box) {
  SmallVector<Index> sizes =
      llvm::map_to_vector(box, [](const Span &span) { return span.size; });
  StridedView loops = view.alongLoops(map, sizes);
  for (auto [span, loop] : llvm::zip_equal(box, loops.dims))
    view.offset = view.offset + span.begin * loop.stride;
  for (auto [expr, dim] : llvm::zip_equal(map.getResults(), view.dims))
    if (auto loop = dyn_cast<AffineDimExpr>(expr))
      dim.size = sizes[loop.getPosition()];
  return view;
}

void fuse::cloneOnBox(
    ImplicitLocOpBuilder &b, linalg::LinalgOp op, ArrayRef<Span> box,
    function_ref<StridedView(OpOperand &, StridedView)> adjust) {
  Values operands(op->getOperands());
  for (OpOperand &operand : op->getOpOperands()) {
    if (op.isScalar(&operand))
      continue;
    StridedView view = slice(StridedView::of(b, operand.get()),
                             op.getMatchingIndexingMap(&operand), box);
    operands[operand.getOperandNumber()] =
        (adjust ? adjust(operand, view) : view).materialize(b);
  }
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  offsetLoopIndices(
      b, copy, llvm::to_vector(llvm::seq(op.getNumLoops())),
      llvm::map_to_vector(box, [](const Span &span) { return span.begin; }));
}
