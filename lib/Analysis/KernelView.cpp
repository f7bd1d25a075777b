//===- KernelView.cpp - One view of a gemm or a linalg op -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"

#include "Dialect/Fuse/IR/Loops.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fuse;

bool KernelView::isKernel(Operation *op) {
  return isa_and_present<GemmOp, linalg::LinalgOp>(op);
}

KernelView::KernelView(Operation *op)
    : op(op),
      numFactors(isa<GemmOp>(op) ? cast<GemmOp>(op).getNumSummedOperands() : 0),
      numInits(cast<DestinationStyleOpInterface>(op).getNumDpsInits()),
      maps(cast<IndexingMapOpInterface>(op).getIndexingMapsArray()),
      loopSizes(getStaticLoopSizes(op->getOperands(), maps)),
      loopKinds(isGemm() ? cast<GemmOp>(op).getIteratorTypesArray()
                         : cast<linalg::LinalgOp>(op).getIteratorTypesArray()) {
}

Size KernelView::getLoopSize(unsigned loop) const {
  if (ShapedType::isStatic(loopSizes[loop]))
    return Size(loopSizes[loop]);
  // Inputs of the function that must be equally long still have a size each.
  Dimension where = findLoopDimensions(maps, [&](Dimension other) {
    Value operand = op->getOperand(other.operand);
    return ShapedType::isDynamic(getShapeOf(operand)[other.dim]) &&
           findSizeOperand(operand, other.dim);
  })[loop];
  assert(where && "the verifiers require an operand for each loop");
  return Size::ofDim(op->getOperand(where.operand), where.dim);
}
