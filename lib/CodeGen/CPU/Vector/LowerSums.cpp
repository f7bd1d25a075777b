//===- LowerSums.cpp - Float sums as accurate scalar loops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Upstream's loops add each term to the result in memory, so a long sum stalls
// once its terms fall below the result's last bit. Here
//
//   linalg.reduce { arith.addf } ins(%x) outs(%y) dimensions = [1]
//
// becomes
//
//   scf.for %i
//     %init = memref.load %y[%i]
//     %sum = <the loops of PairwiseSums over %j, from %init>
//     memref.store %sum, %y[%i]

#include "CodeGen/Common/Combiner.h"
#include "CodeGen/Common/PairwiseSums.h"
#include "fuse/CodeGen/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWERSUMS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Shorter than the blocks of vector code, which these loops are to judge.
constexpr int64_t kBlockSteps = 16;

/// The inits of `op` that are float sums over all its reduction loops.
static SmallVector<OpOperand *> findSums(linalg::LinalgOp op) {
  SmallVector<unsigned> reduced;
  op.getReductionDims(reduced);
  if (reduced.empty() || !op.hasPureBufferSemantics())
    return {};
  SmallVector<OpOperand *> sums;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    AffineMap map = op.getMatchingIndexingMap(&init);
    bool moves = llvm::any_of(
        reduced, [&](unsigned loop) { return map.isFunctionOfDim(loop); });
    // A body that reads the buffer itself would miss the sum so far.
    bool isShared = llvm::any_of(init.get().getUsers(), [&](Operation *user) {
      return op->isProperAncestor(user);
    });
    if (moves || isShared ||
        !isa<FloatType>(op.getMatchingBlockArgument(&init).getType()))
      continue;
    if (std::optional<Combiner> combiner = Combiner::match(op, init);
        combiner && combiner->isFloatSum())
      sums.push_back(&init);
  }
  return sums;
}

namespace {
class SumEmitter {
public:
  SumEmitter(linalg::LinalgOp op, ArrayRef<OpOperand *> sums)
      : b(op.getLoc(), op), op(op), sums(sums), point(op.getNumLoops()) {}

  void run();

private:
  Values getIndices(OpOperand &operand);
  Values emitStep(ValueRange partials);

  ImplicitLocOpBuilder b;
  linalg::LinalgOp op;
  ArrayRef<OpOperand *> sums;
  /// The position along each loop; 0 outside that loop.
  SmallVector<Index> point;
};
} // namespace

Values SumEmitter::getIndices(OpOperand &operand) {
  SmallVector<OpFoldResult> positions = llvm::map_to_vector(
      point, [&](Index position) { return position.getFoldResult(b); });
  return llvm::map_to_vector(
      affine::makeComposedFoldedMultiResultAffineApply(
          b, b.getLoc(), op.getMatchingIndexingMap(&operand), positions),
      [&](OpFoldResult index) { return Index(b, index).getValue(b); });
}

/// Runs the body once, stores the results that are no sums, and returns the
/// sums.
Values SumEmitter::emitStep(ValueRange partials) {
  IRMapping mapping;
  for (auto [sum, partial] : llvm::zip_equal(sums, partials))
    mapping.map(op.getMatchingBlockArgument(sum), partial);
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    Value argument = op.getMatchingBlockArgument(operand);
    if (op.isScalar(operand))
      mapping.map(argument, operand->get());
    else if (!argument.use_empty() && !mapping.contains(argument))
      mapping.map(argument, memref::LoadOp::create(b, operand->get(),
                                                   getIndices(*operand)));
  }
  for (Operation &inner : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(inner))
      mapping.map(index.getResult(), point[index.getDim()].getValue(b));
    else
      b.clone(inner, mapping);
  }

  Values next;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Value result =
        mapping.lookupOrDefault(op.getMatchingYieldValue(&init)->get());
    if (llvm::is_contained(sums, &init))
      next.push_back(result);
    else
      memref::StoreOp::create(b, result, init.get(), getIndices(init));
  }
  return next;
}

void SumEmitter::run() {
  SmallVector<Range, 4> ranges = op.createLoopRanges(b, b.getLoc());
  auto getSizes = [&](ArrayRef<unsigned> loops) {
    return llvm::map_to_vector(
        loops, [&](unsigned loop) { return Index(b, ranges[loop].size); });
  };
  auto moveTo = [&](ArrayRef<unsigned> loops, ArrayRef<Index> positions) {
    for (auto [loop, position] : llvm::zip_equal(loops, positions))
      point[loop] = position;
  };
  SmallVector<unsigned> parallel, reduced;
  op.getParallelDims(parallel);
  op.getReductionDims(reduced);

  PairwiseSums pairwise(b, SmallVector<bool>(sums.size(), true), kBlockSteps);
  emitLoopNest(b, getSizes(parallel), [&](ArrayRef<Index> outer) {
    moveTo(parallel, outer);
    SmallVector<Values> places;
    Values inits;
    for (OpOperand *sum : sums) {
      places.push_back(getIndices(*sum));
      inits.push_back(memref::LoadOp::create(b, sum->get(), places.back()));
    }
    Values totals =
        pairwise.emitLoopNest(getSizes(reduced), inits,
                              [&](ArrayRef<Index> inner, ValueRange partials) {
                                moveTo(reduced, inner);
                                return emitStep(partials);
                              });
    for (auto [total, sum, place] : llvm::zip_equal(totals, sums, places))
      memref::StoreOp::create(b, total, sum->get(), place);
  });
}

namespace {
struct LowerSumsPass : fuse::impl::LowerSumsBase<LowerSumsPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::LinalgOp op) {
      SmallVector<OpOperand *> sums = findSums(op);
      if (sums.empty())
        return;
      SumEmitter(op, sums).run();
      op->erase();
    });
  }
};
} // namespace
