//===- LowerThreads.cpp - Runs loops over parts through OpenMP ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWERTHREADS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// No thread can leave a parallel region early, so a failed assertion sets a
/// flag, which is asserted after the loop.
static void deferAssertions(scf::ForallOp loop) {
  SmallVector<cf::AssertOp> checks;
  loop.walk([&](cf::AssertOp check) { checks.push_back(check); });
  if (checks.empty())
    return;
  auto b = ImplicitLocOpBuilder::atBlockBegin(
      loop.getLoc(), &loop->getParentOfType<FunctionOpInterface>().front());
  Value flag = memref::AllocaOp::create(b, MemRefType::get({}, b.getI32Type()));
  b.setInsertionPoint(loop);
  Value zero = arith::ConstantIntOp::create(b, 0, 32);
  memref::StoreOp::create(b, zero, flag);

  b.setInsertionPointAfter(loop);
  Value holds = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                      memref::LoadOp::create(b, flag), zero);
  cf::AssertOp::create(b, holds, checks.front().getMsg());
  for (cf::AssertOp check : checks) {
    b.setInsertionPoint(check);
    auto branch = scf::IfOp::create(b, check.getArg(), /*withElseRegion=*/true);
    b.setInsertionPointToStart(branch.elseBlock());
    memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::assign,
                                arith::ConstantIntOp::create(b, 1, 32), flag,
                                ValueRange());
    check.erase();
  }
}

/// Whether `op` can stand between two loops of one parallel region: each thread
/// repeats it if it has no effect, and otherwise the first one runs it.
static bool fitsBetweenLoops(Operation &op) {
  if (isMemoryEffectFree(&op))
    return !op.hasTrait<OpTrait::IsTerminator>();
  // These may end the function, or start threads of their own.
  auto isObstacle = [](Operation *inner) {
    return isa<cf::AssertOp, OffloadOp>(inner) || getMaxParts(inner)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return op.getNumResults() == 0 && !op.walk(isObstacle).wasInterrupted();
}

/// The loops from `first` on that can share a parallel region.
static SmallVector<scf::ForallOp> findRun(scf::ForallOp first) {
  SmallVector<scf::ForallOp> run;
  for (Operation *op = first; op; op = op->getNextNode()) {
    if (getMaxParts(op))
      run.push_back(cast<scf::ForallOp>(op));
    else if (!fitsBetweenLoops(*op))
      break;
  }
  return run;
}

static Index getPartCount(ImplicitLocOpBuilder &b, scf::ForallOp loop) {
  return Index(b, loop.getMixedUpperBound().front());
}

/// Creates a region for a team that is large enough for each loop of `run`. It
/// starts no threads if no loop has a second part.
static omp::ParallelOp createTeam(ImplicitLocOpBuilder &b,
                                  ArrayRef<scf::ForallOp> run,
                                  Threads threads) {
  Index size = 1, mostParts = 1;
  for (scf::ForallOp loop : run) {
    size = max(size, getMaxParts(loop).value_or(1));
    mostParts = max(mostParts, getPartCount(b, loop));
  }
  if (threads.isAuto)
    size = min(Index(b, ThreadCountOp::create(b).getResult()), size);

  // An `if` clause would call __kmpc_fork_call_if, which libomp 14 lacks.
  Value numThreads = size.getValue(b);
  if (!mostParts.isConstant()) {
    Value one = Index(1).getValue(b);
    Value isDivided = arith::CmpIOp::create(b, arith::CmpIPredicate::sgt,
                                            mostParts.getValue(b), one);
    numThreads = arith::SelectOp::create(b, isDivided, numThreads, one);
  }

  omp::ParallelOperands clauses;
  clauses.numThreads =
      b.createOrFold<arith::IndexCastOp>(b.getI32Type(), numThreads);
  auto team = omp::ParallelOp::create(b, clauses);
  b.createBlock(&team.getRegion());
  b.setInsertionPoint(omp::TerminatorOp::create(b));
  return team;
}

/// A static schedule gives a part to the same thread in each loop and each
/// call, whose cache then holds its weights.
static void emitSharedLoop(ImplicitLocOpBuilder &b, scf::ForallOp loop,
                           bool isLast, IRMapping &mapping) {
  OpBuilder::InsertionGuard guard(b);
  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {Index(0).getValue(b)};
  bounds.loopUpperBounds = {
      mapping.lookupOrDefault(getPartCount(b, loop).getValue(b))};
  bounds.loopSteps = {Index(1).getValue(b)};
  omp::WsloopOperands clauses;
  if (isLast)
    clauses.nowait = b.getUnitAttr();
  b.createBlock(&omp::WsloopOp::create(b, clauses).getRegion());
  Block *body = b.createBlock(&omp::LoopNestOp::create(b, bounds).getRegion(),
                              {}, b.getIndexType(), b.getLoc());
  mapping.map(loop.getInductionVar(0), body->getArgument(0));
  for (Operation &op : loop.getBody()->without_terminator())
    b.clone(op, mapping);
  omp::YieldOp::create(b, ValueRange());
}

static void emitOnFirstThread(ImplicitLocOpBuilder &b,
                              ArrayRef<Operation *> ops, IRMapping &mapping) {
  if (ops.empty())
    return;
  auto first = omp::MasterOp::create(b);
  b.createBlock(&first.getRegion());
  for (Operation *op : ops)
    b.clone(*op, mapping);
  omp::TerminatorOp::create(b);
  b.setInsertionPointAfter(first);
  omp::BarrierOp::create(b);
}

/// Ops without effects also stay where they are, for those behind the region.
static void lowerRun(ArrayRef<scf::ForallOp> run, Threads threads) {
  Operation *last = run.back();
  ImplicitLocOpBuilder b(run.front()->getLoc(), last->getNextNode());
  createTeam(b, run, threads);

  IRMapping mapping;
  SmallVector<Operation *> serial, moved;
  for (Operation &op : llvm::make_range(run.front()->getIterator(),
                                        std::next(last->getIterator()))) {
    if (!getMaxParts(&op) && isMemoryEffectFree(&op)) {
      b.clone(op, mapping);
      continue;
    }
    moved.push_back(&op);
    if (!getMaxParts(&op)) {
      serial.push_back(&op);
      continue;
    }
    emitOnFirstThread(b, std::exchange(serial, {}), mapping);
    emitSharedLoop(b, cast<scf::ForallOp>(op), &op == last, mapping);
  }
  for (Operation *op : moved)
    op->erase();
}

static LogicalResult lowerThreadCount(ThreadCountOp op, ModuleOp module) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
      b, module, "omp_get_max_threads", {}, b.getI32Type());
  if (failed(function))
    return failure();
  Value count = LLVM::CallOp::create(b, *function, ValueRange()).getResult();
  op.replaceAllUsesWith(
      arith::IndexCastOp::create(b, b.getIndexType(), count).getResult());
  op.erase();
  return success();
}

namespace {
///   scf.forall (%part) in (2) { call @first } {fuse.parts = 2}
///   call @small
///   scf.forall (%part) in (2) { call @second } {fuse.parts = 2}
///
/// becomes
///
///   omp.parallel num_threads(2) {
///     omp.wsloop { call @first }
///     omp.master { call @small }
///     omp.barrier
///     omp.wsloop nowait { call @second }
///   }
struct LowerThreadsPass
    : TargetPass<fuse::impl::LowerThreadsBase<LowerThreadsPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    ModuleOp module = getOperation();
    SmallVector<scf::ForallOp> loops;
    module.walk([&](scf::ForallOp loop) {
      if (getMaxParts(loop))
        loops.push_back(loop);
    });
    llvm::for_each(loops, deferAssertions);
    for (size_t next = 0; next < loops.size();) {
      SmallVector<scf::ForallOp> run = findRun(loops[next]);
      next += run.size();
      lowerRun(run, analysis.threads);
    }

    WalkResult result = module.walk([&](ThreadCountOp op) {
      return WalkResult(lowerThreadCount(op, module));
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
