//===- ChooseSchedules.cpp - Decides how each gemm runs -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Index.h"
#include "CodeGen/Common/RowBranch.h"
#include "CodeGen/GPU/Kernels/Attention.h"
#include "CodeGen/GPU/Schedule/Schedules.h"
#include "fuse/CodeGen/Passes.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GPUCHOOSESCHEDULES
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// A generating model has one row, and its prompt hundreds. Only large weights
/// repay a kernel for each.
static void branchOnFewRows(GemmOp gemm) {
  constexpr double kManyWeights = 1 << 16;
  GemmLoops loops(gemm, /*swap=*/false);
  ImplicitLocOpBuilder b(gemm.getLoc(), gemm);
  int64_t fewest = 1;
  for (unsigned loop : loops.m)
    fewest = llvm::SaturatingMultiply<uint32_t>(
        fewest, std::min(loops.view.getLoopRange(loop).fewest, kFewRows + 1));
  if (gemm.getScheduleAttr().getForm() == TileForm::Dot ||
      !isWholeConstant(gemm.getRhs()) || fewest > kFewRows ||
      loops.countLikely(loops.m) <= kFewRows || loops.k.size() > 2 ||
      loops.countLikely(loops.n) * loops.countLikely(loops.k) < kManyWeights)
    return;
  branchOnRows(gemm, Axis(b, loops.view, loops.m).size.getValue(b),
               {0, kFewRows}, getDotSchedule(gemm.getContext()));
}

static void explainGemm(GemmOp gemm) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  InFlightDiagnostic remark = emitRemark(gemm.getLoc());
  if (schedule.getForm() == TileForm::Dot)
    remark << "each sum is the work of a thread or a warp, since tiles would "
              "not suit";
  else if (schedule.getInstruction() == kMatrixInstruction)
    remark << "runs on tensor cores";
  else
    remark << "runs on register tiles, since tensor cores would round "
           << gemm.getDecodedType(0) << " by " << gemm.getDecodedType(1)
           << (gemm.getAccumulatorType().isF32()
                   ? "; --activations=bf16 allows that"
                   : "");
  remark << "; " << schedule;
}

namespace {
///   fuse.gemm ins(%a, %b) ...
///
/// becomes
///
///   fuse.gemm ins(%a, %b) ... {schedule = #fuse.schedule<instruction = "mma",
///   ...>}
struct GpuChooseSchedulesPass
    : fuse::impl::GpuChooseSchedulesBase<GpuChooseSchedulesPass> {
  using Base::Base;

  void runOnOperation() override {
    const Device *device = Device::of(getOperation());
    if (!device)
      return signalPassFailure();
    getOperation()->walk([&](GemmOp gemm) {
      if (std::optional<Attention> attention = Attention::match(gemm))
        attention->chooseSchedules();
    });
    getOperation()->walk([&](GemmOp gemm) {
      if (!gemm.getScheduleAttr()) {
        gemm.setScheduleAttr(rankSchedules(gemm, *device).front());
        branchOnFewRows(gemm);
      }
      if (failed(verifySchedule(gemm, gemm.getScheduleAttr(), *device)))
        signalPassFailure();
    });
    if (explain)
      getOperation()->walk(explainGemm);
  }
};
} // namespace
