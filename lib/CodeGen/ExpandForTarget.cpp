//===- ExpandForTarget.cpp - Picks the expansions for a target ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Support/TargetLookup.h"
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
    if (failed(runPipeline(pipeline, getOperation())))
      signalPassFailure();
  }
};
} // namespace
