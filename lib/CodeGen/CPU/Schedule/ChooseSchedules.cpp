//===- ChooseSchedules.cpp - Chooses schedules, and explains them ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Schedule/Ranking.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/Common/RowBranch.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CHOOSESCHEDULES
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
  if (factor.keptWidth > 1)
    return "kept packed in the state";
  if (packing == Packing::Joined)
    return "read in place, across the rows of the image";
  if (packing == Packing::Decoded)
    return "packed at compile time, and decoded a few panels at a time";
  if (factor.isDecoded)
    return factor.isConstant
               ? "packed at compile time, and unpacked in registers"
               : "decoded as they are packed";
  return factor.isConstant && packing == Packing::Panels
             ? "packed at compile time"
             : "packed at run time";
}

/// Why a kernel does not run on `unit`.
static std::string describeObstacle(const Unit &unit, const GemmShape &shape,
                                    const Machine &machine) {
  auto own = llvm::make_filter_range(machine.microkernels,
                                     [&](const Microkernel &instruction) {
                                       return instruction.unit == &unit;
                                     });
  auto suits = [&](const Microkernel &other) { return shape.suits(other); };
  const char *format =
      own.empty() ? "the target has no {0}"
      : unit.mode && shape.callsLibrary
          ? "the epilogue calls a library, which {0} cannot"
      : llvm::none_of(own, suits)
          ? "the target's {0} has no instruction for these types"
      : !unit.array ? "{0} would be no faster for this shape"
      : shape.isTooNarrowFor(*unit.array)
          ? "the product is too narrow for {0}'s tiles"
          : "the schedule does not ask for {0}";
  return llvm::formatv(format, unit.name);
}

/// Says which unit runs the kernel, and why no better one does.
static void explainUnit(GemmOp gemm, const Unit &chosen, const GemmShape &shape,
                        const Machine &machine) {
  SmallVector<std::string> obstacles;
  for (const Unit *unit : llvm::reverse(machine.units)) {
    if (unit == &chosen)
      break;
    obstacles.push_back(describeObstacle(*unit, shape, machine));
  }
  emitRemark(gemm.getLoc())
      << "runs on " << chosen.name
      << (obstacles.empty() ? ", which has outer products for these types"
                            : ", since " + llvm::join(obstacles, ", and "));
}

/// Counts the work of the busiest thread as `forEachBox` shares the tiles out.
static void explainThreads(GemmOp gemm, const GemmShape &shape,
                           const Machine &machine) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  KernelView view(gemm);
  int64_t threads = getThreadsAt(gemm, machine.threads).limit;
  if (threads == 1 || machine.threads.isAuto ||
      schedule.getSplit() == Split::None ||
      ShapedType::isDynamicShape(view.getLoopSizes()))
    return;
  int64_t parts = countParts(estimateStaticCycles(view), threads);
  auto tiles = static_cast<int64_t>(
      schedule.getSplitK() * shape.batchRepeats * shape.m.repeats *
      shape.n.repeats *
      (shape.joined ? 1 : llvm::divideCeil(shape.m.size, schedule.getTileM())) *
      llvm::divideCeil(shape.n.size, schedule.getTileN()));
  int64_t most = llvm::divideCeil(tiles, parts);
  if (tiles != 0)
    emitRemark(gemm.getLoc(),
               llvm::formatv("{0} of {1} threads take part, with {2} to {3} "
                             "tiles each: by that count they are {4:P0} busy",
                             parts, threads, tiles / parts, most,
                             double(tiles) / double(most * parts)));
}

static void explain(GemmOp gemm, const Machine &machine) {
  ScheduleAttr schedule = gemm.getScheduleAttr();
  if (!schedule)
    return;
  GemmShape shape(gemm, schedule);
  const Microkernel *instruction =
      machine.findMicrokernel(schedule.getInstruction());
  if (instruction)
    shape = shape.withBytesFor(*instruction);
  if (instruction && machine.units.size() > 1)
    explainUnit(gemm, *instruction->unit, shape, machine);
  emitRemark(gemm.getLoc())
      << "tuned kernel, M x N x K = " << describeSize(shape.m.size) << " x "
      << describeSize(shape.n.size) << " x " << describeSize(shape.k.size)
      << describeLoops(shape) << ": rows from the "
      << (shape.swap ? "right" : "left") << " operand, "
      << describePacking(shape.rows, schedule.getPackM()) << "; columns "
      << describePacking(shape.columns, schedule.getPackN()) << "; "
      << schedule;
  explainThreads(gemm, shape, machine);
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
  else if (op.getNumReductionLoops() != 0 && op.getNumDpsInputs() > 1 &&
           linalg::isaContractionOpInterface(op))
    remark << "'" << op->getName()
           << "' misses the tuned path and runs as a vector loop: it is a "
              "matmul, but with a type, a layout or an indexing map that "
              "fuse.gemm lacks";
  else if (op.getNumReductionLoops() != 0)
    remark << "'" << op->getName()
           << "' is no matmul, so it runs as a vector loop that reduces in "
              "registers";
  else
    remark << "'" << op->getName() << "' runs as a vector loop of its own";
}

/// Decoding whole panels pays only for many rows, and the fewest rows may wait
/// for memory. If there may be few, those get a schedule of their own that
/// reads the same panels.
static void branchOnFewRows(GemmOp gemm, const Machine &machine) {
  constexpr int64_t kFewRows = 8;
  ScheduleAttr many = gemm.getScheduleAttr();
  GemmShape shape(gemm, many);
  bool isDecoded = many.getPackN() == Packing::Decoded;
  if ((!isDecoded && !shape.areColumnsFar(machine)) ||
      shape.m.range.isKnown() ||
      shape.m.repeats * shape.m.range.fewest > kFewRows)
    return;
  int64_t usual =
      isDecoded && !shape.isStep ? kFewRows / 2 : shape.m.range.fewest;
  SmallVector<ScheduleAttr> ranked =
      rankSchedules(gemm, machine, SizeHint{shape.m.main, usual});
  const ScheduleAttr *few = llvm::find_if(ranked, [&](ScheduleAttr other) {
    if (other.getSwap() != many.getSwap() ||
        (!isDecoded && other.getStages() == 1))
      return false;
    // Rows that are read in place are best read whole, in one pass.
    if (!shape.columns.isConstant)
      return other.getTileM() == usual &&
             (other.getPackN() == Packing::Panels ||
              shape.n.size == other.getTileN() * other.getStages());
    return other.getPackN() == Packing::Panels &&
           other.getTileN() == many.getTileN() &&
           machine.findMicrokernel(other.getInstruction())->group ==
               machine.findMicrokernel(many.getInstruction())->group;
  });
  if (few == ranked.end())
    return;
  OpBuilder builder(gemm);
  OpFoldResult rows = KernelView(gemm)
                          .getLoopSize(shape.m.main)
                          .materialize(builder, gemm.getLoc());
  branchOnRows(gemm,
               getValueOrCreateConstantIndexOp(builder, gemm.getLoc(), rows),
               {0, isDecoded ? kFewRows : std::max<int64_t>(usual, 2)}, *few);
}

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
      if (!gemm.getScheduleAttr()) {
        gemm.setScheduleAttr(rankSchedules(gemm, machine).front());
        branchOnFewRows(gemm, machine);
      }
      if (failed(verifySchedule(gemm, gemm.getScheduleAttr(), machine)))
        signalPassFailure();
    });
  }
};

/// Changes no IR.
struct ExplainSchedulesPass
    : TargetPass<fuse::impl::ExplainSchedulesBase<ExplainSchedulesPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    Machine machine(analysis);
    getOperation()->walk([&](Operation *op) {
      if (auto gemm = dyn_cast<GemmOp>(op))
        explain(gemm, machine);
      else if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
        explain(linalgOp);
    });
    markAllAnalysesPreserved();
  }
};
} // namespace
