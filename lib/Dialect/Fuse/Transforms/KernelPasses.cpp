//===- KernelPasses.cpp - The passes that only apply patterns -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Markers.h"
#include "Dialect/Fuse/Transforms/Fusion/Halves.h"
#include "Dialect/Fuse/Transforms/Fusion/Masks.h"
#include "Dialect/Fuse/Transforms/KernelPattern.h"
#include "Dialect/Fuse/Transforms/Layout/Folds.h"
#include "Dialect/Fuse/Transforms/Layout/JoinRows.h"
#include "Dialect/Fuse/Transforms/Quantized/DecodedTensor.h"
#include "Dialect/Fuse/Transforms/Quantized/Decoders.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_COMBINEMATMULS
#define GEN_PASS_DEF_FLATTEN
#define GEN_PASS_DEF_FOLDRESHAPES
#define GEN_PASS_DEF_FOLDTRANSPOSES
#define GEN_PASS_DEF_FUSEDECODERS
#define GEN_PASS_DEF_FUSEELEMENTWISE
#define GEN_PASS_DEF_FUSEEPILOGUES
#define GEN_PASS_DEF_HOISTINVARIANTS
#define GEN_PASS_DEF_FUSEKERNELS
#define GEN_PASS_DEF_INLINEMASKS
#define GEN_PASS_DEF_JOINROWS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

template <typename... Populate>
static void applyAll(Operation *root, Populate... populate) {
  RewritePatternSet patterns(root->getContext());
  (populate(patterns, /*control=*/nullptr), ...);
  applyKernelPatterns(root, std::move(patterns));
}

// The IR before and after stands above each pattern.
namespace {
struct CombineMatmulsPass : fuse::impl::CombineMatmulsBase<CombineMatmulsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (onlySteps && !keepsState(op))
        return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
      applyAll(op, populateCombineMatmulPatterns);
      return WalkResult::skip();
    });
  }
};

struct FlattenPass : fuse::impl::FlattenBase<FlattenPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateFlattenPatterns);
  }
};

struct FoldReshapesPass : fuse::impl::FoldReshapesBase<FoldReshapesPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateFoldReshapePatterns);
  }
};

struct FoldTransposesPass : fuse::impl::FoldTransposesBase<FoldTransposesPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateFoldTransposePatterns,
             [](RewritePatternSet &patterns, std::nullptr_t) {
               populateFoldReshapePatterns(patterns, bordersMovement);
             });
  }
};

struct FuseDecodersPass : fuse::impl::FuseDecodersBase<FuseDecodersPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (!root->walk([](Operation *op) {
               auto gemm = dyn_cast<GemmOp>(op);
               return WalkResult(failure(
                   (gemm && !gemm.getDecoders().empty()) ||
                   llvm::any_of(op->getResults(), DecodedTensor::isDecoded)));
             })
             .wasInterrupted())
      return markAllAnalysesPreserved();
    for (auto *populate :
         {populateAbsorbDecoderPatterns, populateIntegerProductPatterns,
          populateNarrowReaderPatterns}) {
      RewritePatternSet patterns(&getContext());
      populate(patterns);
      applyKernelPatterns(root, std::move(patterns));
    }
    // Gemms that share a factor now share its rounding, its transpose and the
    // sums of its rows.
    IRRewriter rewriter(&getContext());
    eliminateCommonSubExpressions(rewriter, getAnalysis<DominanceInfo>(), root);
  }
};

struct FuseElementwisePass
    : fuse::impl::FuseElementwiseBase<FuseElementwisePass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateSimplifyKernelPatterns, populateFuseElementwisePatterns,
             populateFoldLogOfSoftmaxPatterns);
  }
};

struct FuseEpiloguesPass : fuse::impl::FuseEpiloguesBase<FuseEpiloguesPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateSimplifyKernelPatterns, populateFuseEpiloguePatterns);
  }
};

struct HoistInvariantsPass
    : fuse::impl::HoistInvariantsBase<HoistInvariantsPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateHoistInvariantPatterns);
  }
};

struct InlineMasksPass : fuse::impl::InlineMasksBase<InlineMasksPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateInlineMaskPatterns);
  }
};

struct JoinRowsPass : fuse::impl::JoinRowsBase<JoinRowsPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateJoinRowPatterns);
  }
};

struct FuseKernelsPass : fuse::impl::FuseKernelsBase<FuseKernelsPass> {
  void runOnOperation() override {
    applyAll(getOperation(), populateNormalizeKernelPatterns,
             populateSimplifyKernelPatterns, populateFoldTransposePatterns,
             populateFoldReshapePatterns, populateFuseEpiloguePatterns,
             populateFuseElementwisePatterns, populateFoldLogOfSoftmaxPatterns,
             populateHoistInvariantPatterns, populateSelectHalvesPatterns);
  }
};

} // namespace
