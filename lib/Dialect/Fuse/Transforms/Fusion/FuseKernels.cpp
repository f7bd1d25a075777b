//===- FuseKernels.cpp - Every fold and fusion together -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_FUSEKERNELS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
struct FuseKernelsPass : fuse::impl::FuseKernelsBase<FuseKernelsPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateNormalizeKernelPatterns(patterns);
    populateSimplifyKernelPatterns(patterns);
    populateFoldTransposePatterns(patterns);
    populateFoldReshapePatterns(patterns);
    populateFuseEpiloguePatterns(patterns);
    populateFuseElementwisePatterns(patterns);
    populateFoldLogOfSoftmaxPatterns(patterns);
    populateHoistInvariantPatterns(patterns);
    applyKernelPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace
