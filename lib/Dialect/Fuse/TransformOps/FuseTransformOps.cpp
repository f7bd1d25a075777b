//===- FuseTransformOps.cpp - Fuse's rewrites in the transform dialect ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/TransformOps/FuseTransformOps.h"

#include "fuse/CodeGen/Math.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/Fusion.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::transform;

#define GET_OP_CLASSES
#include "fuse/Dialect/Fuse/TransformOps/FuseTransformOps.cpp.inc"

DiagnosedSilenceableFailure
FuseLowerKernelsOp::apply(TransformRewriter &rewriter, TransformResults &,
                          TransformState &state) {
  DenseSet<Operation *> kept;
  if (getKept())
    kept.insert_range(state.getPayloadOps(getKept()));
  fuse::LowerKernelsOptions options{
      getTarget().str(),      getCpu().str(),    getFeatures().str(),
      getThreads().str(),     getOpenmp(),       getWeights().str(),
      getActivations().str(), getTuning().str(), /*explain=*/false};
  for (Operation *op : state.getPayloadOps(getModules())) {
    auto module = dyn_cast<ModuleOp>(op);
    if (!module)
      return emitSilenceableError()
             << "needs a module, but has '" << op->getName() << "'";
    if (failed(fuse::lowerKernels(
            module, options,
            [&](Operation *inner) { return !kept.contains(inner); },
            rewriter.getListener())))
      return DiagnosedSilenceableFailure::definiteFailure();
  }
  return DiagnosedSilenceableFailure::success();
}

void FuseLowerKernelsOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getOperation()->getOpOperands(), effects);
  modifiesPayload(effects);
}

DiagnosedSilenceableFailure
FuseSetScheduleOp::apply(TransformRewriter &rewriter, TransformResults &,
                         TransformState &state) {
  SmallVector<fuse::GemmOp> gemms;
  for (Operation *op : state.getPayloadOps(getTarget())) {
    auto gemm = dyn_cast<fuse::GemmOp>(op);
    if (!gemm) {
      DiagnosedSilenceableFailure error = emitSilenceableError()
                                          << "needs a 'fuse.gemm', but has '"
                                          << op->getName() << "'";
      error.attachNote(op->getLoc()) << "the target";
      return error;
    }
    gemms.push_back(gemm);
  }
  for (fuse::GemmOp gemm : gemms)
    rewriter.modifyOpInPlace(gemm,
                             [&] { gemm.setScheduleAttr(getSchedule()); });
  return DiagnosedSilenceableFailure::success();
}

void FuseSetScheduleOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  onlyReadsHandle(getTargetMutable(), effects);
  modifiesPayload(effects);
}

namespace {
struct FuseExtension : TransformDialectExtension<FuseExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FuseExtension)

  using Base::Base;

  void init() {
    // The fuse dialect brings arith, math and tensor.
    declareDependentDialect<fuse::FuseDialect>();
    declareGeneratedDialect<cf::ControlFlowDialect>();
    declareGeneratedDialect<linalg::LinalgDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    // No dialect can be loaded once the interpreter runs.
    addCustomInitializationStep([](MLIRContext *context) {
      DialectRegistry needed;
      fuse::insertLowerKernelsDialects(needed);
      context->appendDialectRegistry(needed);
      for (StringRef name : needed.getDialectNames())
        context->getOrLoadDialect(name);
    });
    registerTransformOps<
#define GET_OP_LIST
#include "fuse/Dialect/Fuse/TransformOps/FuseTransformOps.cpp.inc"
        >();
  }
};
} // namespace

void fuse::registerTransformDialectExtension(DialectRegistry &registry) {
  registry.addExtensions<FuseExtension>();
}
