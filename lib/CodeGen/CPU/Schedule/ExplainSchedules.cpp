//===- ExplainSchedules.cpp - Says how each kernel will run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/CostModel.h"
#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_EXPLAINSCHEDULES
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

static std::string describeSize(int64_t size) {
  return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
}

/// What the sizes of the main loops leave out.
static std::string describeLoops(const GemmShape &shape) {
  std::string text;
  if (shape.k.repeats != 1)
    text += " for each step of the sum's other loops";
  if (shape.hasLanes)
    text += ", where N counts independent products, one in each lane";
  return text;
}

static StringRef describePacking(const Factor &factor, Packing packing) {
  if (packing == Packing::InPlace)
    return "read in place";
  return factor.isConstant && packing == Packing::Panels
             ? "packed at compile time"
             : "packed at run time";
}

/// Which of Arm's vector units runs the kernel, and why no better one does.
static std::string describeUnit(const GemmShape &shape, ScheduleAttr schedule,
                                const Machine &machine) {
  const Instruction *instruction =
      machine.findInstruction(schedule.getInstruction());
  if (instruction && instruction->unit == Unit::Matrix)
    return "SME, which has outer products for these types";
  auto has = [&](Unit unit, bool mustSuit) {
    return llvm::any_of(machine.instructions, [&](const Instruction &other) {
      return other.unit == unit && (!mustSuit || shape.suits(other));
    });
  };
  std::string matrices =
      !has(Unit::Matrix, false) ? "the target has no SME"
      : shape.callsLibrary ? "the epilogue calls a library, which SME cannot"
      : !has(Unit::Matrix, true)
          ? "the target's SME has no outer product for these types"
      : isTooNarrowForMatrices(shape)
          ? "the product is too narrow for SME's tiles"
          : "the schedule does not ask for SME";
  if (instruction && instruction->unit == Unit::Scalable)
    return "SVE, since " + matrices;
  return "NEON, since " + matrices + ", and " +
         (has(Unit::Scalable, false) ? "SVE would be no faster for this shape"
                                     : "there is no SVE");
}

static void explain(GemmOp gemm, const Target &target) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  if (!schedule)
    return;
  GemmShape shape(gemm, schedule);
  if (target.getTriple().isAArch64())
    emitRemark(gemm.getLoc())
        << "runs on " << describeUnit(shape, schedule, Machine::get(target));
  emitRemark(gemm.getLoc())
      << "tuned kernel, M x N x K = " << describeSize(shape.m.size) << " x "
      << describeSize(shape.n.size) << " x " << describeSize(shape.k.size)
      << describeLoops(shape) << ": rows from the "
      << (shape.swap ? "right" : "left") << " operand, "
      << describePacking(shape.rows, schedule.getPackM()) << "; columns "
      << describePacking(shape.columns, schedule.getPackN()) << "; "
      << schedule;
}

static void explain(linalg::LinalgOp op) {
  // A fill is no kernel to speak of, and a loop over blocks has its own remark.
  if (!findVectorObstacle(op) &&
      (isa<linalg::FillOp>(op) ||
       op->getParentOp()->hasAttr(kRowBlocksAttrName)))
    return;
  InFlightDiagnostic remark = emitRemark(op.getLoc());
  if (std::optional<std::string> obstacle = findVectorObstacle(op))
    remark << "'" << op->getName()
           << "' misses the tuned path and runs as scalar loops: " << *obstacle;
  else if (op.getNumReductionLoops() != 0)
    remark << "'" << op->getName()
           << "' is no matmul, so it runs as a vector loop that reduces in "
              "registers";
  else
    remark << "'" << op->getName() << "' runs as a vector loop of its own";
}

namespace {
struct ExplainSchedulesPass
    : fuse::impl::ExplainSchedulesBase<ExplainSchedulesPass> {
  void runOnOperation() override {
    FailureOr<Target> target = lookupTarget(getOperation());
    if (failed(target))
      return signalPassFailure();
    getOperation()->walk([&](Operation *op) {
      if (auto gemm = dyn_cast<GemmOp>(op))
        explain(gemm, *target);
      else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
        explain(linalgOp);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
