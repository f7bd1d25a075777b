//===- ChainEmitter.cpp - A thread's part of a chain of row steps ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/ChainEmitter.h"

#include "CodeGen/GPU/Kernels/BlockProduct.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// Whether the body uses the elements of an input or an init.
static bool isRead(const RowStep &step, OpOperand &operand) {
  unsigned position =
      operand.getOperandNumber() - step.getFactors().size() + step.isGemm();
  return position < step.getBody().getNumArguments() &&
         !step.getBody().getArgument(position).use_empty();
}

ChainEmitter::ChainEmitter(ImplicitLocOpBuilder &b, const RowChain &chain,
                           DeviceViews &views, Operation *reader)
    : b(b), chain(chain) {
  for (const RowStep &step : chain.getSteps()) {
    Plan &plan = plans.emplace_back();
    plan.rows = Axis(b, step, step.rowLoops);
    plan.columns = Axis(b, step, step.columnLoops);
    for (OpOperand &init : step.getInits()) {
      if (linalg::FillOp fill = step.getFill(init))
        plan.firsts[&init] = fill.value();
      if (chain.isKept(init, reader))
        plan.kept.insert(&init);
    }
  }
  // Only now, since a view counts as a user of its buffer.
  for (auto [step, plan] : llvm::zip_equal(chain.getSteps(), plans))
    for (OpOperand &operand :
         step->getOpOperands().drop_front(step.getFactors().size()))
      if (isa<MemRefType>(operand.get().getType()) &&
          (plan.kept.contains(&operand) ||
           (isRead(step, operand) && !plan.firsts.contains(&operand) &&
            !chain.findSource(operand).first)))
        plan.views[&operand] = views.get(b, step, operand);
}

Run ChainEmitter::getRun(const RowStep &step, const Piece &piece) const {
  const Plan &plan = getPlan(step);
  // Only a gemm's pieces can start past the end.
  Index first =
      piece.sums.empty()
          ? piece.first
          : min(piece.first, roundDown(plan.columns.size - 1, piece.count));
  return {plan.columns,
          plan.rows.moveTo(Point(step.getNumLoops()), piece.row.index), first,
          piece.count};
}

/// Null if the column is sure to be.
Value ChainEmitter::isInRow(const RowStep &step, const Piece &piece,
                            int64_t index) const {
  Index size = getPlan(step).columns.size;
  if (piece.sums.empty() &&
      (index == 0 ||
       (size.isConstant() && size.getStatic() % piece.count == 0)))
    return nullptr;
  return isLess(b, piece.first + index, size);
}

Values ChainEmitter::read(const RowStep &step, OpOperand &operand,
                          const Piece &piece, Cache &cache) {
  const Plan &plan = getPlan(step);
  auto repeat = [&](Value scalar) { return Values(piece.count, scalar); };
  if (!isa<MemRefType>(operand.get().getType()))
    return repeat(operand.get());
  if (Value first = plan.firsts.lookup(&operand))
    return repeat(first);
  auto [source, init] = chain.findSource(operand);
  if (!source) {
    auto view = plan.views.find(&operand);
    return view == plan.views.end() ? repeat(nullptr)
                                    : getRun(step, piece).load(b, view->second);
  }
  if (!source->isWide(*init))
    return repeat(piece.row.scalars.at(init));
  if (!cache.contains(init))
    evaluate(*source, piece,
             llvm::map_to_vector(
                 source->combiners,
                 [&](const std::optional<Combiner> &combiner) -> Value {
                   return arith::ConstantOp::create(b, combiner->getNeutral());
                 }),
             cache);
  return cache.at(init);
}

/// Runs the body on each column of a piece. Returns what is then carried, and
/// puts the other results in `cache`.
Values ChainEmitter::evaluate(const RowStep &step, const Piece &piece,
                              Values carried, Cache &cache) {
  SmallVector<Values> operands;
  if (step.isGemm())
    operands.emplace_back(piece.sums);
  MutableArrayRef<OpOperand> inits = step.getInits();
  for (OpOperand &operand :
       step->getOpOperands().drop_front(step.getFactors().size())) {
    bool isCarried = &operand >= inits.begin() && step.isCarried(operand);
    operands.push_back(isRead(step, operand) && !isCarried
                           ? read(step, operand, piece, cache)
                           : Values(piece.count));
  }

  Run run = getRun(step, piece);
  for (int64_t index : llvm::seq(piece.count)) {
    Values elements = llvm::map_to_vector(
        operands, [&](const Values &all) { return all[index]; });
    Value *next = carried.begin();
    for (auto [init, element] : llvm::zip_equal(
             inits, MutableArrayRef(elements).take_back(inits.size())))
      if (step.isCarried(init))
        element = *next++;
    Values results = cloneBody(b, step.getBody(), elements,
                               step.getBody().getOps<linalg::IndexOp>().empty()
                                   ? Point()
                                   : run.getPoint(index));
    Value counts = carried.empty() ? nullptr : isInRow(step, piece, index);
    next = carried.begin();
    for (auto [init, result] : llvm::zip_equal(inits, results)) {
      if (!step.isCarried(init)) {
        cache[&init].push_back(result);
        continue;
      }
      *next = counts ? b.createOrFold<arith::SelectOp>(counts, result, *next)
                     : result;
      ++next;
    }
  }
  return carried;
}

Values ChainEmitter::compute(OpOperand &operand, const Piece &piece,
                             Value fallback) {
  auto [source, init] = chain.findSource(operand);
  assert(source && source->isWide(*init) && "expected a result with columns");
  Cache cache;
  Values elements = read(*source, operand, piece, cache);
  for (auto [index, element] : llvm::enumerate(elements))
    if (Value counts = isInRow(*source, piece, index))
      element = arith::SelectOp::create(b, counts, element, fallback);
  return elements;
}

void ChainEmitter::finishRow(const RowStep &step, Team &team, Row &row,
                             OpOperand &init, Value value) {
  row.scalars[&init] = value;
  if (getPlan(step).kept.contains(&init))
    emitIfLess(b, team.member, 1, [&] {
      getRun(step, {row, 0, 1}).store(b, getPlan(step).views.at(&init), value);
    });
}

void ChainEmitter::emitPass(const RowStep &step, Team &team) {
  const Plan &plan = getPlan(step);
  SmallVector<OpOperand *> carried, stored;
  for (OpOperand &init : step.getInits()) {
    if (step.isCarried(init))
      carried.push_back(&init);
    else if (plan.kept.contains(&init))
      stored.push_back(&init);
  }
  if (carried.empty() && stored.empty() &&
      step.getBody().getOps<cf::AssertOp>().empty())
    return;

  // Where threads share a row, its first value counts only once.
  SmallVector<Values> firsts, inits;
  for (Row &row : team.rows) {
    Cache cache;
    Values &own = firsts.emplace_back(), &start = inits.emplace_back();
    for (auto [init, combiner] : llvm::zip_equal(carried, step.combiners)) {
      own.push_back(read(step, *init, {row, 0, 1}, cache).front());
      start.push_back(step.canReorder
                          ? arith::ConstantOp::create(b, combiner->getNeutral())
                          : own.back());
    }
  }
  SmallVector<Values> totals = team.forEachPiece(
      step, plan.columns, inits, [&](const Piece &piece, ValueRange partials) {
        Cache cache;
        Values next = evaluate(step, piece, partials, cache);
        for (OpOperand *init : stored)
          getRun(step, piece).store(b, plan.views.at(init), cache.at(init));
        return next;
      });
  for (auto [row, own, all] : llvm::zip_equal(team.rows, firsts, totals))
    for (auto [init, combiner, first, total] :
         llvm::zip_equal(carried, step.combiners, own, all))
      finishRow(step, team, row, *init,
                step.canReorder ? combiner->combine(
                                      b, first, team.combine(total, *combiner))
                                : total);
}

void ChainEmitter::emitSteps(Team &team) {
  for (const RowStep &step : chain.getSteps()) {
    if (!step.columnLoops.empty()) {
      emitPass(step, team);
      continue;
    }
    for (Row &row : team.rows) {
      Cache cache;
      evaluate(step, {row, 0, 1}, {}, cache);
      for (OpOperand &init : step.getInits())
        finishRow(step, team, row, init, cache.at(&init).front());
    }
  }
}
