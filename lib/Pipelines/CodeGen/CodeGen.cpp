//===- CodeGen.cpp - The pipeline to the LLVM dialect ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Pipelines/CodeGen.h"

#include "CodeGen/Backends.h"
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
  // A state's sizes can be traced only through what these leave.
  pm.addPass(createConvertTosa());
  pm.addPass(createConvertFuseToLinalg());
  pm.addPass(createKeepState({options.stateType}));
  if (!options.optimize)
    return buildReferencePipeline(pm);
  OptimizeOptions graphOptions;
  graphOptions.explain = options.explain.getValue();
  buildOptimizePipeline(pm, graphOptions);
  pm.addPass(createConvertLinalgToFuse({/*memrefs=*/true}));
  // What `auto` would gain depends on a CPU's caches.
  bool keepsWeights = !options.gpu.empty() && options.weights == "auto" &&
                      options.activations == "f32";
  addRoundingPasses(pm, keepsWeights ? "f32" : options.weights.getValue(),
                    options.activations, options.explain);
}

static std::unique_ptr<Backend> getBackend(const ToLLVMOptions &options) {
  return createBackend(options.gpu,
                       {options.optimize, options.explain, options.profile,
                        options.tuning, options.conv});
}

void mlir::fuse::buildToKernelsPipeline(OpPassManager &pm,
                                        const ToLLVMOptions &options) {
  pm.addPass(createSetTarget({options.target, options.cpu, options.features,
                              options.threads, options.gpu}));
  addGraphPasses(pm, options);
  pm.addPass(createBufferize());
  getBackend(options)->addPreparingPasses(pm);
}

void mlir::fuse::buildFromKernelsPipeline(OpPassManager &pm,
                                          const ToLLVMOptions &options) {

  std::unique_ptr<Backend> backend = getBackend(options);
  backend->addKernelPasses(pm);
  pm.addPass(createPlanMemory());
  if (options.explain)
    pm.addPass(createExplainSummary());
  backend->addEntryPasses(pm);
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
