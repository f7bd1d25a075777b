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
///   fuse.gemm ins(%a, %b) ...
///
/// becomes
///
///   fuse.gemm ins(%a, %b) ... {schedule = #fuse.schedule<instruction = ...>}
struct ChooseSchedulesPass
    : TargetPass<fuse::impl::ChooseSchedulesBase<ChooseSchedulesPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    Machine machine(analysis);
    getOperation()->walk([&](GemmOp gemm) {
      if (!gemm.getScheduleAttr())
        gemm.setScheduleAttr(chooseSchedule(gemm, machine));
      if (failed(verifySchedule(gemm, machine)))
        signalPassFailure();
    });
  }
};
} // namespace
