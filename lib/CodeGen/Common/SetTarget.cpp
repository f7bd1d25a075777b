//===- SetTarget.cpp - Records and finds a module's target ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "Target/Abi.h"
#include "Target/Threads.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_SETTARGET
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static FailureOr<Target> resolveTarget(Location loc, StringRef triple,
                                       StringRef cpu, StringRef features) {
  llvm::Expected<Target> target = Target::get(triple, cpu, features);
  if (!target)
    return emitError(loc, llvm::toString(target.takeError()));
  return std::move(*target);
}

FailureOr<Target> mlir::fuse::lookupTarget(Operation *op) {
  for (Operation *scope = op; scope; scope = scope->getParentOp())
    if (auto attr = scope->getAttrOfType<TargetAttr>(kTargetAttrName))
      return resolveTarget(scope->getLoc(), attr.getTriple(), attr.getCpu(),
                           attr.getFeatures());
  return resolveTarget(op->getLoc(), "", "", "");
}

namespace {
struct SetTargetPass : fuse::impl::SetTargetBase<SetTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (llvm::Error error = Threads::parse(threads).takeError()) {
      emitError(module.getLoc(), llvm::toString(std::move(error)));
      return signalPassFailure();
    }
    if (threads == "1")
      module->removeAttr(kThreadsAttrName);
    else
      module->setAttr(kThreadsAttrName,
                      StringAttr::get(&getContext(), threads));
    if (module->hasAttr(kTargetAttrName) && triple.empty() && cpu.empty() &&
        features.empty())
      return;
    FailureOr<Target> target =
        resolveTarget(module.getLoc(), triple, cpu, features);
    if (failed(target))
      return signalPassFailure();
    if (llvm::Error error = checkAbi(target->getTriple()))
      emitWarning(UnknownLoc::get(&getContext()),
                  llvm::toString(std::move(error)));
    module->setAttr(kTargetAttrName,
                    TargetAttr::get(&getContext(), target->getTriple().str(),
                                    target->getCpu(), target->getFeatures()));
  }
};
} // namespace
