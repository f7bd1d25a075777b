//===- Finalize.cpp - Checks and annotates the LLVM dialect ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_FINALIZE
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// OpenMP, and intrinsics of the Arm dialects, translate to LLVM IR as they
/// are.
static bool isTranslatable(Operation *op) {
  return isa<ModuleOp>(op) ||
         isa_and_present<LLVM::LLVMDialect, omp::OpenMPDialect>(
             op->getDialect()) ||
         op->getName().stripDialect().starts_with("intr.");
}

static LogicalResult checkOp(Operation *op) {
  // A cast is only ever left beside the op that is to blame.
  if (!isTranslatable(op) && !isa<UnrealizedConversionCastOp>(op))
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "'";

  auto function = op->getParentOfType<LLVM::LLVMFuncOp>();
  if (!function || !function.isPrivate())
    return success();
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
    if (function->hasAttr(kKernelAttrName) &&
        (!op->getBlock()->isEntryBlock() ||
         !matchPattern(alloca.getArraySize(), m_Constant())))
      return emitError(
          op->getLoc(),
          "this kernel would need stack space without a fixed bound");
  if (auto call = dyn_cast<LLVM::CallOp>(op);
      call && call.getCallee() == "malloc")
    return emitError(op->getLoc(),
                     "cannot place this value in the workspace, since it is "
                     "allocated inside a loop or branch");
  return success();
}

static LogicalResult checkModule(ModuleOp module) {
  if (module
          .walk<WalkOrder::PreOrder>(
              [](Operation *op) { return WalkResult(checkOp(op)); })
          .wasInterrupted())
    return failure();
  return failure(module
                     .walk([](UnrealizedConversionCastOp cast) -> WalkResult {
                       return emitError(cast.getLoc())
                              << "cannot convert " << cast.getOperandTypes()
                              << " to " << cast.getResultTypes();
                     })
                     .wasInterrupted());
}

namespace {
///   module attributes {fuse.target = ...} { llvm.func @f {fuse.kernel} }
///
/// becomes
///
///   module attributes {llvm.target_triple = ...} {
///     llvm.func internal @f {no_inline, target_cpu = ...}
///   }
struct FinalizePass : TargetPass<fuse::impl::FinalizeBase<FinalizePass>> {
  void runFor(const TargetAnalysis &analysis) override {
    ModuleOp module = getOperation();
    if (failed(checkModule(module)))
      return signalPassFailure();

    // Stock tools do not know the dialect, so the target moves to LLVM's
    // attributes.
    Machine machine(analysis);
    MLIRContext *context = &getContext();
    module->removeAttr(kTargetAttrName);
    module->removeAttr(kThreadsAttrName);
    module->removeAttr(kGpuAttrName);
    module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                    StringAttr::get(context, machine.target.getTriple().str()));
    Target baseline = machine.target.getBaseline();
    SymbolTable symbols(module);
    for (LLVM::LLVMFuncOp function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      const Target &own =
          function->removeAttr(kBaselineAttrName) ? baseline : machine.target;
      function.setTargetCpu(own.getCpu());
      bool isKernel = function->removeAttr(kKernelAttrName) != nullptr;
      SmallVector<StringRef> features;
      own.getFeatures().split(features, ',', -1, /*KeepEmpty=*/false);
      if (isKernel && !machine.tuningFeatures.empty())
        features.push_back(machine.tuningFeatures);
      if (!features.empty())
        function.setTargetFeaturesAttr(
            LLVM::TargetFeaturesAttr::get(context, features));
      function.setNoUnwind(true);
      // Nothing throws, but profilers and crash reporters walk the stack.
      if (llvm::all_of(machine.units, [&](const Unit *unit) {
            return !unit->mode ||
                   unit->mode->allowsUnwindTable(function, symbols, machine);
          }))
        function.setUwtableKindAttr(LLVM::UWTableKindAttr::get(
            context, LLVM::uwtable::UWTableKind::Async));
      // A call must not reach a function of the same name in another library.
      function.setDsoLocal(true);
      if (function.isPrivate())
        function.setLinkage(LLVM::Linkage::Internal);
      if (isKernel)
        function.setNoInline(true);
    }
  }
};
} // namespace
