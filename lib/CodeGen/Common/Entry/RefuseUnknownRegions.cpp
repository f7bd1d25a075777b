//===- RefuseUnknownRegions.cpp - Stops before the inliner would crash ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/CodeGen/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_REFUSEUNKNOWNREGIONS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Changes no IR.
struct RefuseUnknownRegionsPass
    : fuse::impl::RefuseUnknownRegionsBase<RefuseUnknownRegionsPass> {
  void runOnOperation() override {
    getOperation()->walk([&](Operation *op) {
      if (op->getDialect() || op->getNumRegions() == 0)
        return;
      emitError(op->getLoc()) << "cannot compile '" << op->getName()
                              << "', a region op of an unknown dialect";
      signalPassFailure();
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
