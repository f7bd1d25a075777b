//===- CountFlops.cpp - Counts a model's multiply-adds --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/Entry.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Pipelines/Graph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::fuse;

/// Tells a contraction from the reductions of a softmax or a norm.
static bool sumsProducts(linalg::LinalgOp op) {
  Operation *sum =
      op.getNumReductionLoops() != 0
          ? op.getBlock()->getTerminator()->getOperand(0).getDefiningOp()
          : nullptr;
  return sum && llvm::any_of(sum->getOperands(), [](Value term) {
           Operation *product = term.getDefiningOp();
           return isa_and_present<arith::MulFOp, arith::MulIOp>(product) &&
                  !llvm::all_equal(product->getOperands());
         });
}

static std::optional<double> countContractionFlops(func::FuncOp entry) {
  double total = 0;
  WalkResult result = entry.walk([&](linalg::LinalgOp op) {
    if (!sumsProducts(op))
      return WalkResult::advance();
    SmallVector<int64_t> ranges = op.getStaticLoopRanges();
    if (ShapedType::isDynamicShape(ranges) ||
        op->getParentOfType<LoopLikeOpInterface>())
      return WalkResult::interrupt();
    total += llvm::product_of(ranges, 2.0);
    return WalkResult::advance();
  });
  if (result.wasInterrupted())
    return std::nullopt;
  return total;
}

std::optional<double> fuse::countFlops(ModuleOp model, StringRef entry,
                                       ArrayRef<int64_t> sizes) {
  OwningOpRef<ModuleOp> copy = model.clone();
  std::optional<func::FuncOp> function =
      llvm::expectedToOptional(selectEntry(*copy, entry));
  if (!function)
    return std::nullopt;
  MLIRContext *context = model.getContext();

  llvm::StringMap<int64_t> pinned;
  for (auto [size, value] : llvm::zip(getInputSizes(*function), sizes))
    pinned[size.name] = value;
  if (llvm::errorToBool(pinSizes(*copy, entry, pinned)))
    return std::nullopt;

  PassManager pm(context);
  pm.addPass(createInlinerPass());
  pm.addPass(createInlineComposites());
  buildReferencePipeline(pm);
  pm.addPass(createCanonicalizerPass());
  if (failed(pm.run(*copy)))
    return std::nullopt;
  return countContractionFlops(*function);
}
