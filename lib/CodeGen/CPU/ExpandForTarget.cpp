//===- ExpandForTarget.cpp - Picks the expansions for a target ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Streaming.h"
#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_EXPANDFORTARGET
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static bool isScalableVector(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.isScalable();
}

/// Upstream would compute only the first lanes of a scalable vector, or crash,
/// and LLVM does not know that ZA must be saved around a call.
static LogicalResult checkLibraryCalls(Operation *root) {
  SmallPtrSet<Operation *, 4> usersOfZA;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    if (sme::enablesZA(op))
      usersOfZA.insert(op->getParentOfType<func::FuncOp>());
    if (!isLibraryCall(op))
      return WalkResult::advance();
    auto refuse = [&] {
      return emitError(op->getLoc())
             << "'" << op->getName() << "' calls a library, so it cannot ";
    };
    if (llvm::any_of(op->getOperandTypes(), isScalableVector))
      return refuse() << "take a scalable vector";
    if (usersOfZA.contains(op->getParentOfType<func::FuncOp>()))
      return refuse() << "run in a function that uses SME's ZA tiles";
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {
struct ExpandForTargetPass
    : fuse::impl::ExpandForTargetBase<ExpandForTargetPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    bool isX86 = target->getTriple().isX86();

    OpPassManager pipeline(getOperation()->getName());
    if (approximate) {
      ApproximateMathOptions math;
      math.fma = !isX86 || target->has("fma");
      math.round = !isX86 || target->has("sse4.1");
      math.x86MinMax = isX86;
      pipeline.addPass(createApproximateMath(math));
    }
    pipeline.addPass(createExpandNarrowFloats(
        {/*nativeF16=*/!isX86 || target->has("f16c")}));
    if (failed(decomposeMath(getOperation(), /*keepFPowI=*/approximate)) ||
        failed(runPipeline(pipeline, getOperation())) ||
        failed(checkLibraryCalls(getOperation())))
      signalPassFailure();
  }
};
} // namespace
