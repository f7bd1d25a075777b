//===- ExplainSchedules.cpp - Says how each kernel will run ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Schedule/GemmShape.h"
#include "CodeGen/Vector/LoopNest.h"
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

static StringRef describePacking(const Factor &factor, Packing packing) {
  if (packing == Packing::InPlace)
    return "read in place";
  return factor.isConstant && packing == Packing::Panels
             ? "packed at compile time"
             : "packed at run time";
}

static void explain(GemmOp gemm) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  if (!schedule)
    return;
  GemmShape shape(gemm, schedule.getSwap());
  emitRemark(gemm.getLoc())
      << "tuned kernel, M x N x K = " << describeSize(shape.m.size) << " x "
      << describeSize(shape.n.size) << " x " << describeSize(shape.k.size)
      << ": rows from the " << (shape.swap ? "right" : "left") << " operand, "
      << describePacking(shape.rows, schedule.getPackM()) << "; columns "
      << describePacking(shape.columns, schedule.getPackN()) << "; "
      << schedule;
}

static void explain(linalg::LinalgOp op) {
  InFlightDiagnostic remark = emitRemark(op.getLoc());
  if (std::optional<std::string> obstacle = findVectorObstacle(op))
    remark << "'" << op->getName()
           << "' misses the tuned path and runs as scalar loops: " << *obstacle;
  else if (op.getNumReductionLoops() != 0)
    remark << "'" << op->getName()
           << "' misses the tuned path, since it is not a matmul; it runs as a "
              "vector loop";
  else
    remark << "'" << op->getName() << "' runs as a vector loop of its own";
}

namespace {
struct ExplainSchedulesPass
    : fuse::impl::ExplainSchedulesBase<ExplainSchedulesPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (auto gemm = dyn_cast<GemmOp>(op))
        explain(gemm);
      else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
        explain(linalgOp);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
