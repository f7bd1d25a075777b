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
#include "mlir/IR/Matchers.h"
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

using Ops = iterator_range<Block::iterator>;

/// Whether all threads of a team take part in `op`: a loop over parts, or a
/// branch between such loops.
static bool isTeamwork(Operation &op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  if (!branch || branch.getNumResults() != 0)
    return getMaxParts(&op).has_value();
  bool hasLoop = false;
  for (Region &region : op.getRegions()) {
    for (Operation &inner : region.getOps()) {
      if (isTeamwork(inner))
        hasLoop = true;
      else if (!isa<scf::YieldOp>(inner) && !fitsBetweenLoops(inner))
        return false;
    }
  }
  return hasLoop;
}

/// The last op that can share a parallel region with `first`.
static Operation *findEndOfRun(Operation *first) {
  Operation *last = first;
  for (Operation *op = first; op; op = op->getNextNode()) {
    if (isTeamwork(*op))
      last = op;
    else if (!fitsBetweenLoops(*op))
      break;
  }
  return last;
}

/// Whether `loop` has a second part.
static Value emitIsDivided(ImplicitLocOpBuilder &b, scf::ForallOp loop,
                           const IRMapping &mapping) {
  OpFoldResult count = loop.getMixedUpperBound().front();
  if (auto value = dyn_cast<Value>(count))
    count = mapping.lookupOrDefault(value);
  return b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sgt,
                                       Index(b, count).getValue(b),
                                       Index(1).getValue(b));
}

/// Emits a copy of `branch` in which `emitOps` replaces each side by ops that
/// give a flag, and returns that flag.
static Value emitBranch(ImplicitLocOpBuilder &b, scf::IfOp branch,
                        const IRMapping &mapping,
                        function_ref<Value(Ops)> emitOps) {
  OpBuilder::InsertionGuard guard(b);
  auto copy = scf::IfOp::create(b, b.getI1Type(),
                                mapping.lookupOrDefault(branch.getCondition()),
                                /*withElseRegion=*/true);
  for (auto [from, to] :
       llvm::zip_equal(branch->getRegions(), copy->getRegions())) {
    b.setInsertionPointToEnd(&to.front());
    scf::YieldOp::create(
        b, emitOps(from.empty() ? Ops(to.front().end(), to.front().end())
                                : from.front().without_terminator()));
  }
  return copy.getResult(0);
}

/// Whether any loop among `ops` will have a second part.
static Value emitNeedsTeam(ImplicitLocOpBuilder &b, Ops ops, IRMapping &mapping,
                           bool areInBranch) {
  Value needsTeam = arith::ConstantIntOp::create(b, 0, 1);
  for (Operation &op : ops) {
    if (!isTeamwork(op)) {
      if (areInBranch && isMemoryEffectFree(&op))
        b.clone(op, mapping);
      continue;
    }
    auto loop = dyn_cast<scf::ForallOp>(op);
    needsTeam = b.createOrFold<arith::OrIOp>(
        needsTeam,
        loop ? emitIsDivided(b, loop, mapping)
             : emitBranch(b, cast<scf::IfOp>(op), mapping, [&](Ops side) {
                 return emitNeedsTeam(b, side, mapping, true);
               }));
  }
  return needsTeam;
}

/// Creates a region for a team that is large enough for each loop of `run`. It
/// starts no threads if no loop has a second part.
static void createTeam(ImplicitLocOpBuilder &b, Ops run, Threads threads) {
  Index size = 1;
  for (Operation &op : run)
    op.walk([&](scf::ForallOp loop) {
      size = max(size, getMaxParts(loop).value_or(1));
    });
  if (threads.isAuto)
    size = min(Index(b, ThreadCountOp::create(b).getResult()), size);

  // An `if` clause would call __kmpc_fork_call_if, which libomp 14 lacks.
  IRMapping mapping;
  Value needsTeam = emitNeedsTeam(b, run, mapping, /*areInBranch=*/false),
        all = size.getValue(b), one = Index(1).getValue(b);
  omp::ParallelOperands clauses;
  clauses.numThreads = b.createOrFold<arith::IndexCastOp>(
      b.getI32Type(), b.createOrFold<arith::SelectOp>(needsTeam, all, one));
  auto team = omp::ParallelOp::create(b, clauses);
  b.createBlock(&team.getRegion());
  b.setInsertionPoint(omp::TerminatorOp::create(b));
}

namespace {
/// Emits the body of a parallel region. Its steps are loops over parts, and
/// what the first thread runs between them.
class TeamEmitter {
public:
  explicit TeamEmitter(ImplicitLocOpBuilder &b) : b(b) {}

  void emit(Ops ops);

private:
  void beginStep(Value isDivided);
  void emitLoop(scf::ForallOp loop);
  void emitOnFirstThread(ArrayRef<Operation *> ops);

  ImplicitLocOpBuilder &b;
  IRMapping mapping;
  /// Whether other threads than the first had parts of the last step. Null
  /// before the first step.
  Value wasDivided;
};
} // namespace

/// The first thread takes the first part, so it needs no barrier between two
/// steps that it runs alone.
void TeamEmitter::beginStep(Value isDivided) {
  Value last = std::exchange(wasDivided, isDivided);
  if (!last)
    return;
  Value waits = b.createOrFold<arith::OrIOp>(last, isDivided);
  if (matchPattern(waits, m_Zero()))
    return;
  OpBuilder::InsertionGuard guard(b);
  if (!matchPattern(waits, m_One()))
    b.setInsertionPointToStart(scf::IfOp::create(b, waits).thenBlock());
  omp::BarrierOp::create(b);
}

/// A static schedule gives a part to the same thread in each loop and each
/// call, whose cache then holds its weights.
void TeamEmitter::emitLoop(scf::ForallOp loop) {
  beginStep(emitIsDivided(b, loop, mapping));
  OpBuilder::InsertionGuard guard(b);
  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {Index(0).getValue(b)};
  bounds.loopUpperBounds = {mapping.lookupOrDefault(
      Index(b, loop.getMixedUpperBound().front()).getValue(b))};
  bounds.loopSteps = {Index(1).getValue(b)};
  omp::WsloopOperands clauses;
  clauses.nowait = b.getUnitAttr();
  b.createBlock(&omp::WsloopOp::create(b, clauses).getRegion());
  Block *body = b.createBlock(&omp::LoopNestOp::create(b, bounds).getRegion(),
                              {}, b.getIndexType(), b.getLoc());
  mapping.map(loop.getInductionVar(0), body->getArgument(0));
  for (Operation &op : loop.getBody()->without_terminator())
    b.clone(op, mapping);
  omp::YieldOp::create(b, ValueRange());
}

void TeamEmitter::emitOnFirstThread(ArrayRef<Operation *> ops) {
  if (ops.empty())
    return;
  beginStep(arith::ConstantIntOp::create(b, 0, 1));
  OpBuilder::InsertionGuard guard(b);
  b.createBlock(&omp::MasterOp::create(b).getRegion());
  for (Operation *op : ops)
    b.clone(*op, mapping);
  omp::TerminatorOp::create(b);
}

void TeamEmitter::emit(Ops ops) {
  SmallVector<Operation *> serial;
  for (Operation &op : ops) {
    if (!isTeamwork(op)) {
      if (isMemoryEffectFree(&op))
        b.clone(op, mapping);
      else
        serial.push_back(&op);
      continue;
    }
    emitOnFirstThread(std::exchange(serial, {}));
    if (auto loop = dyn_cast<scf::ForallOp>(op)) {
      emitLoop(loop);
      continue;
    }
    Value before = wasDivided;
    wasDivided = emitBranch(b, cast<scf::IfOp>(op), mapping, [&](Ops side) {
      wasDivided = before;
      emit(side);
      return wasDivided ? wasDivided : arith::ConstantIntOp::create(b, 0, 1);
    });
  }
  emitOnFirstThread(serial);
}

/// Ops without effects also stay where they are, for those behind the region.
static void lowerRun(Operation *first, Operation *last, Threads threads) {
  // What is emitted comes after this, and so not into the run.
  ImplicitLocOpBuilder b(first->getLoc(), last->getNextNode());
  Operation *end = arith::ConstantIndexOp::create(b, 0);
  Ops run(first->getIterator(), end->getIterator());
  createTeam(b, run, threads);
  TeamEmitter(b).emit(run);
  for (Operation &op : llvm::make_early_inc_range(run))
    if (isTeamwork(op) || !isMemoryEffectFree(&op))
      op.erase();
  end->erase();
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
///     omp.wsloop nowait { call @first }
///     omp.barrier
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
    SmallVector<std::pair<Operation *, Operation *>> runs;
    module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (!isTeamwork(*op))
        return WalkResult::advance();
      if (runs.empty() || runs.back().second->getBlock() != op->getBlock() ||
          runs.back().second->isBeforeInBlock(op))
        runs.emplace_back(op, findEndOfRun(op));
      return WalkResult::skip();
    });
    for (auto [first, last] : runs)
      lowerRun(first, last, analysis.threads);

    WalkResult result = module.walk([&](ThreadCountOp op) {
      return WalkResult(lowerThreadCount(op, module));
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
