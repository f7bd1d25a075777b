//===- SetTarget.cpp - Records and finds a module's target ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Target/Architecture.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_SETTARGET
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

template <typename Attr>
static Attr findAround(Operation *op, StringRef name) {
  while (op && !op->hasAttrOfType<Attr>(name))
    op = op->getParentOp();
  return op ? op->getAttrOfType<Attr>(name) : nullptr;
}

std::tuple<TargetAttr, StringAttr, StringAttr>
TargetAnalysis::findAttributes(Operation *op) {
  return {findAround<TargetAttr>(op, kTargetAttrName),
          findAround<StringAttr>(op, kThreadsAttrName),
          findAround<StringAttr>(op, kGpuAttrName)};
}

TargetAnalysis::TargetAnalysis(Operation *op)
    : op(op), attributes(findAttributes(op)) {
  auto [named, count, device] = attributes;
  gpu = device ? device.str() : "";
  if (llvm::Error error = llvm::joinErrors(
          (named ? Target::get(named.getTriple(), named.getCpu(),
                               named.getFeatures())
                 : Target::get("", "", ""))
              .moveInto(target),
          Threads::parse(count ? count.getValue() : "1").moveInto(threads))) {
    emitError(op->getLoc(), llvm::toString(std::move(error)));
    isValid = false;
  }
}

const TargetAnalysis &TargetAnalysis::get(Operation *op,
                                          AnalysisManager manager) {
  if (auto cached =
          manager.getCachedParentAnalysis<TargetAnalysis>(op->getParentOp());
      cached && cached->get().attributes == findAttributes(op))
    return *cached;
  return manager.getAnalysis<TargetAnalysis>();
}

namespace {
/// Writes on the module what all later passes ask for:
///
///   module attributes {fuse.target = #fuse.target<triple = ..., cpu = ...>,
///                      fuse.threads = "2"}
struct SetTargetPass : fuse::impl::SetTargetBase<SetTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    MLIRContext *context = &getContext();
    if (threads == "1")
      module->removeAttr(kThreadsAttrName);
    else
      module->setAttr(kThreadsAttrName, StringAttr::get(context, threads));
    if (gpu.empty())
      module->removeAttr(kGpuAttrName);
    else
      module->setAttr(kGpuAttrName, StringAttr::get(context, gpu));
    if (!module->hasAttr(kTargetAttrName) || !triple.empty() || !cpu.empty() ||
        !features.empty())
      module->setAttr(kTargetAttrName,
                      TargetAttr::get(context, triple, cpu, features));
    TargetAnalysis analysis(module);
    if (!analysis.isValid)
      return signalPassFailure();

    const Target &target = analysis.target;
    if (llvm::Error error = checkAbi(target.getTriple()))
      emitWarning(UnknownLoc::get(context), llvm::toString(std::move(error)));
    module->setAttr(kTargetAttrName,
                    TargetAttr::get(context, target.getTriple().str(),
                                    target.getCpu(), target.getFeatures()));
  }
};
} // namespace
