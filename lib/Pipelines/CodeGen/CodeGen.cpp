//===- CodeGen.cpp - The pipeline to the LLVM dialect ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Pipelines/CodeGen.h"

#include "CodeGen/CPU/Stages.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Pipelines/Graph.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fuse;

static void addGraphPasses(OpPassManager &pm, const ToLLVMOptions &options) {
  pm.addPass(createRefuseUnknownRegions());
  // The inliner's default, the canonicalizer, would copy weights to reshape
  // them.
  pm.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  if (options.explain)
    pm.addNestedPass<func::FuncOp>(createCountOps());
  if (!options.patterns.empty())
    pm.addPass(createMergeComposites({options.patterns, options.explain}));
  // The reference computes decompositions, so that it can check a library.
  pm.addPass(createInlineComposites({/*keepOffloaded=*/options.optimize}));
  pm.addPass(createOffloadComposites({options.explain}));
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createInlineGlobals());
  pm.addNestedPass<func::FuncOp>(createPackBuffers());
  if (!options.optimize)
    return buildReferencePipeline(pm);
  OptimizeOptions graphOptions;
  graphOptions.explain = options.explain.getValue();
  buildOptimizePipeline(pm, graphOptions);
  pm.addPass(createConvertLinalgToFuse({/*memrefs=*/true}));
  addRoundingPasses(pm, options.weights, options.activations, options.explain);
}

void mlir::fuse::buildToKernelsPipeline(OpPassManager &pm,
                                        const ToLLVMOptions &options) {
  pm.addPass(createSetTarget(
      {options.target, options.cpu, options.features, options.threads}));
  addGraphPasses(pm, options);
  pm.addPass(createBufferize());
  if (options.optimize) {
    pm.addPass(createCSEPass());
    pm.addPass(createFuseRowBlocks({options.explain}));
  }
}

void mlir::fuse::buildFromKernelsPipeline(OpPassManager &pm,
                                          const ToLLVMOptions &options) {

  addKernelPasses(
      pm, {options.optimize, options.explain, options.profile, options.tuning});
  pm.addPass(createPlanMemory());
  if (options.explain)
    pm.addPass(createExplainSummary());
  pm.addPass(createCreateEntryPoints());
  pm.addPass(createLowerThreads());
  // Drops the weights that were packed, while their globals are still private.
  pm.addPass(createSymbolDCEPass());
  addLLVMPasses(pm, options.optimize);
}

void mlir::fuse::buildToLLVMPipeline(OpPassManager &pm,
                                     const ToLLVMOptions &options) {
  buildToKernelsPipeline(pm, options);
  buildFromKernelsPipeline(pm, options);
}

void mlir::fuse::registerCodeGenPipelines() {
  PassPipelineRegistration<ToLLVMOptions>(
      "fuse-to-llvm", "Compile graph ops or linalg to the LLVM dialect",
      buildToLLVMPipeline);
}
