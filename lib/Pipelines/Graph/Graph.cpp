//===- Graph.cpp - The pipelines that know no CPU -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Pipelines/Graph.h"

#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace mlir::fuse;

/// Brings graph ops and imported linalg into one form, with its sizes checked.
static void addConversions(OpPassManager &pm) {
  pm.addPass(createConvertTosa());
  pm.addPass(createConvertFuseToLinalg());
  pm.addPass(createConvertLinalgToFuse());
  pm.addPass(createInsertSizeChecks());
}

void fuse::buildOptimizePipeline(OpPassManager &pm,
                                 const OptimizeOptions &options) {
  addConversions(pm);
  pm.addPass(createMergeRepeats());
  // The checks of the ops that it replaces stay.
  pm.addPass(createRaiseLogMatmul());
  pm.addPass(createConvertFuseToLinalg());
  pm.addPass(createMoveChannelsLast());
  // Transposes and widening casts of weights go into maps before they can be
  // folded into copies, and constants fold before they can enter a kernel.
  pm.addPass(createFoldTransposes());
  pm.addPass(createInlineMasks());
  pm.addPass(createNarrowToSlices());
  pm.addPass(createHoistInvariants());
  pm.addPass(createFuseDecoders());
  pm.addPass(createFoldConstants());
  pm.addPass(createCombineMatmuls({/*onlySteps=*/true}));
  pm.addPass(createFuseKernels());
  // Flattening puts reshapes between kernels, which would blur the reasons.
  if (options.explain)
    pm.addPass(createExplainFusion());
  pm.addPass(createJoinRows());
  pm.addPass(createFlatten());
  pm.addPass(createCombineMatmuls());
  if (options.explain)
    pm.addPass(createExplainKernels());
}

void fuse::buildReferencePipeline(OpPassManager &pm) {
  addConversions(pm);
  pm.addPass(createConvertGemmToLinalg());
}

void fuse::registerGraphPipelines() {
  PassPipelineRegistration<OptimizeOptions>(
      "fuse-optimize", "Apply every graph rewrite", buildOptimizePipeline);
}
