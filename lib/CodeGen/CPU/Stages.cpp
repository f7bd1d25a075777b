//===- Stages.cpp - The order of the passes for a CPU ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Stages.h"

#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fuse;

void fuse::addRoundingPasses(OpPassManager &pm, const std::string &weights,
                             const std::string &activations, bool explain) {
  bool roundsRows = activations != "f32";
  pm.addPass(createNarrowWeights(
      {roundsRows && weights == "auto" ? "int8" : weights, explain}));
  pm.addPass(createRoundActivations({activations, weights, explain}));
  if (!roundsRows)
    return;
  // Gemms share the rounding of one factor, and it fuses with what makes that.
  pm.addPass(createCSEPass());
  pm.addPass(createConvertFuseToLinalg());
  pm.addPass(createFoldConstants());
  pm.addPass(createFuseKernels());
  pm.addPass(createFlatten());
}

void fuse::addKernelPasses(OpPassManager &pm, const KernelOptions &options) {
  if (options.optimize) {
    if (!options.tuning.empty())
      pm.addPass(createApplyTuning({options.tuning, options.explain}));
    pm.addPass(createChooseSchedules());
    if (options.explain)
      pm.addPass(createExplainSchedules());
    pm.addPass(createTileGemms());
    pm.addPass(createDivideKernels());
    pm.addPass(createCSEPass());
  }
  pm.addPass(createOutlineKernels({options.profile}));
  OpPassManager &functions = pm.nest<func::FuncOp>();
  if (options.optimize)
    functions.addPass(createVectorize());
  functions.addPass(createLowerSums());
  functions.addPass(createConvertLinalgToLoopsPass());
  functions.addPass(createCSEPass());
}

void fuse::addLLVMPasses(OpPassManager &pm, bool optimize) {
  OpPassManager &functions = pm.nest<func::FuncOp>();
  functions.addPass(createLowerExpandShapes());
  functions.addPass(memref::createExpandStridedMetadataPass());
  functions.addPass(createLowerAffinePass());
  functions.addPass(createExpandForTarget({/*approximate=*/optimize}));
  functions.addPass(createConvertVectorToSCFPass(
      VectorTransferToSCFOptions().enableFullUnroll()));
  functions.addPass(createSCFToControlFlowPass());
  functions.addPass(createConvertArmSMEToLLVMPass());
  pm.addPass(createLowerOffloads());
  pm.addNestedPass<func::FuncOp>(createLowerAsserts());

  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  pm.addPass(createConvertVectorToLLVMPass(vectorOptions));
  // log(1 + x) loses precision near 0.
  ConvertMathToLLVMPassOptions mathOptions;
  mathOptions.approximateLog1p = false;
  pm.addPass(createConvertMathToLLVMPass(mathOptions));
  pm.addPass(createConvertMathToLibmPass());
  // Once its index is no `arith.constant`, a `memref.dim` needs the stack.
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addPass(createArithToLLVMConversionPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createFinalize());
}
