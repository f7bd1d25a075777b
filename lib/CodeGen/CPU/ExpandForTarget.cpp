//===- ExpandForTarget.cpp - Picks the expansions for a target ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"
#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/Math/Rewriting.h"
#include "Target/Architecture.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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
/// and LLVM does not know that a mode's state must be saved around a call.
static LogicalResult checkLibraryCalls(Operation *root,
                                       const Machine &machine) {
  DenseMap<Operation *, const Unit *> entered;
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    for (const Unit *unit : machine.units)
      if (unit->mode && unit->mode->isEnteredBy(op))
        entered[op->getParentOfType<func::FuncOp>()] = unit;
    if (!isLibraryCall(op))
      return WalkResult::advance();
    auto refuse = [&] {
      return emitError(op->getLoc())
             << "'" << op->getName() << "' calls a library, so it cannot ";
    };
    if (llvm::any_of(op->getOperandTypes(), isScalableVector))
      return refuse() << "take a scalable vector";
    if (const Unit *unit = entered.lookup(op->getParentOfType<func::FuncOp>()))
      return refuse() << "run in a function that uses " << unit->name;
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

///   arith.fptosi (math.roundeven %x) : vector<16xf32> to vector<16xi32>
///
/// becomes
///
///   llvm.call_intrinsic "llvm.lrint"(%x)
static void roundInConversion(arith::FPToSIOp conversion) {
  auto rounding = conversion.getIn().getDefiningOp<math::RoundEvenOp>();
  auto type = dyn_cast<VectorType>(conversion.getType());
  if (!rounding || !rounding->hasOneUse() || !type || type.getRank() != 1 ||
      !type.getElementType().isInteger(32) ||
      !getElementTypeOrSelf(rounding.getType()).isF32())
    return;
  IRRewriter rewriter(conversion);
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      conversion, type, rewriter.getStringAttr("llvm.lrint"),
      rounding.getOperand());
  rewriter.eraseOp(rounding);
}

namespace {
///   %y = math.exp %x : vector<8xbf16>
///
/// becomes
///
///   <widen %x by shifts, a polynomial in f32, round by integer ops>
struct ExpandForTargetPass
    : TargetPass<fuse::impl::ExpandForTargetBase<ExpandForTargetPass>> {
  using TargetPass::TargetPass;

  void runFor(const TargetAnalysis &analysis) override {
    const Target &target = analysis.target;
    const Architecture &architecture = Architecture::of(target);

    OpPassManager pipeline(getOperation()->getName());
    if (approximate) {
      ApproximateMathOptions math;
      math.fma = target.has(architecture.fmaFeature);
      math.round = target.has(architecture.roundFeature);
      math.x86MinMax = architecture.hasSelectingMinMax;
      if (architecture.needsLrint)
        getOperation()->walk(roundInConversion);
      pipeline.addPass(createApproximateMath(math));
    }
    pipeline.addPass(createExpandNarrowFloats(
        {/*nativeF16=*/target.has(architecture.halfFeature)}));
    if (failed(decomposeMath(getOperation(), /*keepFPowI=*/approximate)) ||
        failed(runPipeline(pipeline, getOperation())) ||
        failed(checkLibraryCalls(getOperation(), Machine(analysis))))
      signalPassFailure();
  }
};
} // namespace
