//===- InlineComposites.cpp - Replaces composites with their bodies -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_INLINECOMPOSITES
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
class Inliner {
public:
  Inliner(ModuleOp module, bool keepOffloaded)
      : module(module), symbols(module), keepOffloaded(keepOffloaded) {}

  LogicalResult run() {
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (failed(inlineInto(function)))
        return failure();
    std::optional<SymbolTable::UseRange> uses =
        SymbolTable::getSymbolUses(&module.getBodyRegion());
    if (!uses)
      return success();
    for (const SymbolTable::SymbolUse &use : *uses)
      inlined.remove(symbols.lookup(use.getSymbolRef().getRootReference()));
    for (Operation *function : inlined)
      symbols.erase(function);
    return success();
  }

private:
  /// Decompositions go first, so that a copy holds no composite.
  LogicalResult inlineInto(func::FuncOp function) {
    if (finished.contains(function))
      return success();
    if (!started.insert(function).second)
      return emitError(function.getLoc())
             << "the decomposition '" << function.getName()
             << "' contains itself";
    IRRewriter rewriter(module.getContext());
    WalkResult result = function.walk([&](CompositeOp composite) -> WalkResult {
      auto decomposition = symbols.lookup<func::FuncOp>(
          composite.getDecompositionAttr().getAttr());
      if (!decomposition.getBody().hasOneBlock())
        return emitError(decomposition.getLoc(),
                         "only a decomposition of one block can be inlined");
      if (failed(inlineInto(decomposition)))
        return WalkResult::interrupt();
      if (keepOffloaded && composite.getSymbolAttr())
        return WalkResult::advance();
      rewriter.setInsertionPoint(composite);
      rewriter.replaceOp(
          composite, cloneDecomposition(rewriter, composite, decomposition));
      inlined.insert(decomposition);
      return WalkResult::advance();
    });
    finished.insert(function);
    return failure(result.wasInterrupted());
  }

  ModuleOp module;
  SymbolTable symbols;
  bool keepOffloaded;
  DenseSet<Operation *> started, finished;
  SetVector<Operation *> inlined;
};

///   %y = fuse.composite "dense" %x, %w, %bias {decomposition = @dense}
///
/// becomes
///
///   %p = fuse.matmul %x, %w
///   %y = fuse.add %p, %bias
struct InlineCompositesPass
    : fuse::impl::InlineCompositesBase<InlineCompositesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(Inliner(getOperation(), keepOffloaded).run()))
      signalPassFailure();
  }
};
} // namespace
