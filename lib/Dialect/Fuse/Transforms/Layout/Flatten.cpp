//===- Flatten.cpp - Merges contiguous loops ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/LoopReshape.h"
#include "Dialect/Fuse/Transforms/Layout/Seams.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

/// The first run of loops in `map` that can merge into one.
static SmallVector<unsigned> findContiguousLoops(const Kernel &kernel,
                                                 AffineMap map) {
  SmallVector<unsigned> run;
  for (unsigned loop : kernel.getVaryingLoops(map)) {
    if (!run.empty() &&
        (failed(checkContiguous(kernel, {run.back(), loop}, ignoreReason)) ||
         isSeamNeededNearby(kernel, loop))) {
      if (run.size() > 1)
        break;
      run.clear();
    }
    run.push_back(loop);
  }
  return run;
}

static bool isPartOfLarger(OpOperand &use) {
  Operation *user = use.getOwner();
  return isa<tensor::ConcatOp, tensor::PadOp>(user) ||
         (isa<tensor::InsertSliceOp>(user) && use.getOperandNumber() == 0);
}

/// Merges loops that are contiguous in every operand.
///
///   %y = fuse.gemm ins(%x: 2x3x8, %w: 8x4) -> 2x3x4
///
/// becomes
///
///   %rows = tensor.collapse_shape %x : 2x3x8 into 6x8
///   %flat = fuse.gemm ins(%rows, %w) -> 6x4
///   %y = tensor.expand_shape %flat : 6x4 into 2x3x4
///
/// Lowers: the number of loops. It never runs beside a pattern that splits
/// them.
static LogicalResult mergeContiguousLoops(const Kernel &kernel,
                                          PatternRewriter &rewriter,
                                          Decline decline) {
  if (!kernel.isGemm() && llvm::any_of(kernel->getUses(), isPartOfLarger))
    return decline("it can write into a larger tensor, between gaps");
  for (OpOperand &operand : kernel->getOpOperands()) {
    SmallVector<unsigned> loops =
        findContiguousLoops(kernel, kernel.getMap(operand));
    if (loops.size() > 1) {
      mergeLoops(rewriter, kernel, loops);
      return success();
    }
  }
  return decline("no two loops are contiguous in every operand");
}

void fuse::populateFlattenPatterns(RewritePatternSet &patterns,
                                   const ControlOpFn &control) {
  addPattern(patterns, "mergeContiguousLoops", mergeContiguousLoops,
             kRelayoutBenefit, control);
}
