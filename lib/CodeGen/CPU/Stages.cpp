//===- Stages.cpp - The order of the passes for a CPU ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Stages.h"

#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Schedule/Neighbours.h"
#include "CodeGen/CPU/Schedule/Ranking.h"
#include "CodeGen/CPU/Threads/Parts.h"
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
      {roundsRows && weights == "auto" ? activations : weights, explain}));
  pm.addPass(createRoundActivations({activations, weights, explain}));
  if (!roundsRows)
    return;
  // Gemms share the rounding of one factor, and it fuses with what makes that.
  pm.addPass(createCSEPass());
  pm.addPass(createConvertFuseToLinalg());
  pm.addPass(createFoldConstants());
  pm.addPass(createFuseKernels());
  pm.addPass(createJoinRows());
  pm.addPass(createFlatten());
}

namespace {
struct CpuBackend final : Backend {
  using Backend::Backend;

  void addPreparingPasses(OpPassManager &pm) const override {
    if (!options.optimize)
      return;
    pm.addPass(createCSEPass());
    if (options.explain || options.conv != "direct")
      pm.addPass(createWinograd({options.conv, options.explain}));
    pm.addPass(createPackState({options.explain}));
    pm.addPass(createFuseRowBlocks({options.explain}));
  }

  void addKernelPasses(OpPassManager &pm) const override;

  void addEntryPasses(OpPassManager &pm) const override {
    pm.addPass(createCreateEntryPoints());
    pm.addPass(createLowerThreads());
  }
};

struct CpuScheduler final : Scheduler {
  explicit CpuScheduler(const TargetAnalysis &analysis) : machine(analysis) {}

  SmallVector<ScheduleAttr> rank(GemmOp gemm,
                                 ArrayRef<SizeHint> hints) const override {
    return rankSchedules(gemm, machine, hints);
  }

  SmallVector<ScheduleAttr>
  listNeighbours(GemmOp gemm, ScheduleAttr schedule) const override {
    return fuse::listNeighbours(gemm, schedule, machine,
                                getThreadsAt(gemm, machine.threads).limit > 1);
  }

  LogicalResult verify(GemmOp gemm, ScheduleAttr schedule) const override {
    return verifySchedule(gemm, schedule, machine);
  }

  Machine machine;
};
} // namespace

std::unique_ptr<Backend> fuse::createCpuBackend(BackendOptions options) {
  return std::make_unique<CpuBackend>(std::move(options));
}

std::unique_ptr<Scheduler>
fuse::createCpuScheduler(const TargetAnalysis &analysis) {
  return std::make_unique<CpuScheduler>(analysis);
}

void CpuBackend::addKernelPasses(OpPassManager &pm) const {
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

  // Nested passes run on all cores.
  OpPassManager &bodies = pm.nest<func::FuncOp>();
  bodies.addPass(createLowerAsserts());
  ConvertVectorToLLVMPassOptions vectorOptions;
  vectorOptions.force32BitVectorIndices = false;
  bodies.addPass(createConvertVectorToLLVMPass(vectorOptions));
  // log(1 + x) loses precision near 0.
  ConvertMathToLLVMPassOptions mathOptions;
  mathOptions.approximateLog1p = false;
  bodies.addPass(createConvertMathToLLVMPass(mathOptions));
  pm.addPass(createConvertMathToLibmPass());
  // Once its index is no `arith.constant`, a `memref.dim` needs the stack.
  pm.addPass(createFinalizeMemRefToLLVMConversionPass());
  pm.addNestedPass<func::FuncOp>(createArithToLLVMConversionPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createSymbolDCEPass());
  pm.addPass(createFinalize());
}
