//===- VetoTest.cpp - A veto stops one rewrite, and no other --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Usage: fuse-veto-test FILE
//
// Each module in FILE is named after a set of patterns, and holds a function
// that they rewrite. The set runs on two copies of it, with a veto on the
// first.

#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/Transforms/Fusion.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Driver/Registration.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::fuse;

static RewritePatternSet getPatterns(ModuleOp module, const ControlOpFn &op) {
  ControlOperandFn edge;
  if (op)
    edge = [op](OpOperand *operand) { return op(operand->getOwner()); };
  RewritePatternSet patterns(module.getContext());
  auto offer = [&](StringRef name, auto populate, const auto &control) {
    if (module.getName() == name)
      populate(patterns, control);
  };
  offer("combine_matmul", populateCombineMatmulPatterns, op);
  offer("flatten", populateFlattenPatterns, op);
  offer("fold_constants", populateFoldConstantsPatterns, op);
  offer("fold_log_of_softmax", populateFoldLogOfSoftmaxPatterns, op);
  offer("fold_reshape", populateFoldReshapePatterns, edge);
  offer("hoist_invariant", populateHoistInvariantPatterns, op);
  offer("fold_transpose", populateFoldTransposePatterns, edge);
  offer("fuse_elementwise", populateFuseElementwisePatterns, edge);
  offer("fuse_epilogue", populateFuseEpiloguePatterns, edge);
  offer("fuse_to_linalg", populateFuseToLinalgPatterns, op);
  offer("gemm_to_linalg", populateGemmToLinalgPatterns, op);
  offer("linalg_to_fuse", populateLinalgToFusePatterns, op);
  offer("normalize_kernel", populateNormalizeKernelPatterns, op);
  offer("simplify_kernel", populateSimplifyKernelPatterns, op);
  return patterns;
}

static LogicalResult apply(ModuleOp module, RewritePatternSet patterns) {
  return applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig().enableFolding(false).enableConstantCSE(false));
}

/// Runs the passes that the module asks for, and drops dead code.
static LogicalResult prepare(ModuleOp module) {
  auto pm = PassManager::on<ModuleOp>(module.getContext());
  if (auto passes = module->getAttrOfType<StringAttr>("test.prepare"))
    if (failed(parsePassPipeline(passes, pm)) || failed(pm.run(module)))
      return failure();
  return apply(module, RewritePatternSet(module.getContext()));
}

static bool areEqual(func::FuncOp lhs, func::FuncOp rhs) {
  return OperationEquivalence::isRegionEquivalentTo(
      &lhs.getBody(), &rhs.getBody(), OperationEquivalence::IgnoreLocations);
}

static func::FuncOp getFunction(ModuleOp module) {
  return *module.getOps<func::FuncOp>().begin();
}

static LogicalResult check(ModuleOp original) {
  if (failed(prepare(original)))
    return failure();
  OwningOpRef<ModuleOp> free = original.clone(), mixed = original.clone();
  func::FuncOp vetoed = getFunction(*mixed), allowed = vetoed.clone();
  allowed.setName("allowed");
  mixed->push_back(allowed);
  auto control = [&](Operation *op) { return !vetoed->isAncestor(op); };
  if (failed(apply(*free, getPatterns(*free, nullptr))) ||
      failed(apply(*mixed, getPatterns(*mixed, control))))
    return emitError(original.getLoc(), "the patterns did not converge");

  if (areEqual(getFunction(*free), getFunction(original)))
    return emitError(original.getLoc(), "there is no rewrite to veto");
  if (!areEqual(vetoed, getFunction(original)))
    return emitError(original.getLoc(), "the veto was ignored");
  if (!areEqual(allowed, getFunction(*free)))
    return emitError(original.getLoc(), "the veto blocked something else");
  return success();
}

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: fuse-veto-test FILE\n";
    return EXIT_FAILURE;
  }
  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  auto file = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!file)
    return EXIT_FAILURE;
  unsigned passed = 0, total = 0;
  for (ModuleOp module : file->getOps<ModuleOp>()) {
    passed += succeeded(check(module));
    ++total;
  }
  llvm::outs() << passed << " of " << total << " vetoes hold\n";
  return passed == total ? EXIT_SUCCESS : EXIT_FAILURE;
}
