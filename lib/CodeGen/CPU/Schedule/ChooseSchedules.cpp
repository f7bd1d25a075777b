//===- ChooseSchedules.cpp - Decides how each gemm is to run --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/CostModel.h"
#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "fuse/CodeGen/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CHOOSESCHEDULES
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
struct ChooseSchedulesPass
    : fuse::impl::ChooseSchedulesBase<ChooseSchedulesPass> {
  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    Machine machine = Machine::get(*target);
    getOperation()->walk([&](GemmOp gemm) {
      if (!gemm.getScheduleAttr())
        gemm.setScheduleAttr(chooseSchedule(gemm, machine));
      if (failed(verifySchedule(gemm, machine)))
        signalPassFailure();
    });
  }
};
} // namespace
