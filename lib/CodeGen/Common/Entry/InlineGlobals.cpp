//===- InlineGlobals.cpp - Globals of ml_program become constants ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_INLINEGLOBALS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

template <typename LoadOp>
static LogicalResult inlineLoad(LoadOp load, SymbolTableCollection &symbols) {
  ml_program::GlobalOp global = load.getGlobalOp(symbols);
  auto value = dyn_cast_if_present<TypedAttr>(global.getValueAttr());
  if (!value || !arith::ConstantOp::isBuildableWith(value, load.getType()))
    return emitError(load.getLoc())
           << "the global '" << global.getSymName()
           << "' holds no constant of type " << load.getType();
  ImplicitLocOpBuilder b(load.getLoc(), load);
  load.replaceAllUsesWith(arith::ConstantOp::create(b, value).getResult());
  load.erase();
  return success();
}

static LogicalResult visit(Operation *op, SymbolTableCollection &symbols) {
  if (auto load = dyn_cast<ml_program::GlobalLoadOp>(op))
    return inlineLoad(load, symbols);
  if (auto load = dyn_cast<ml_program::GlobalLoadConstOp>(op))
    return inlineLoad(load, symbols);
  if (auto store = dyn_cast<ml_program::GlobalStoreOp>(op))
    return emitError(op->getLoc())
           << "cannot store to the global " << store.getGlobal()
           << ", since compiled code keeps no state; make it an input and a "
              "result";

  return success();
}

namespace {
///   %w = ml_program.global_load @weights
///
/// becomes
///
///   %w = arith.constant <the value of @weights>
struct InlineGlobalsPass : fuse::impl::InlineGlobalsBase<InlineGlobalsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SmallVector<ml_program::GlobalOp> globals(
        module.getOps<ml_program::GlobalOp>());
    if (globals.empty())
      return markAllAnalysesPreserved();
    SymbolTableCollection symbols;
    if (module
            .walk([&](Operation *op) { return WalkResult(visit(op, symbols)); })
            .wasInterrupted())
      return signalPassFailure();
    SymbolUserMap users(symbols, module);
    for (ml_program::GlobalOp global : globals)
      if (users.useEmpty(global))
        global.erase();
  }
};
} // namespace
