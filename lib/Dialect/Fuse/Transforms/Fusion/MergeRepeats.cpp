//===- MergeRepeats.cpp - Runs a repeated check only once -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_MERGEREPEATS
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Whether running `op` again, with the same operands, would do nothing new.
static bool isIdempotent(Operation &op) {
  auto kernel = dyn_cast<linalg::GenericOp>(op);
  if (kernel && kernel.hasPureTensorSemantics())
    return llvm::all_of(*kernel.getBody(), isIdempotent);
  return isa<cf::AssertOp>(op) || isMemoryEffectFree(&op);
}

static void mergeRepeats(Block *block) {
  // The first value that each is known to equal.
  IRMapping firsts;
  auto areEqual = [&](Operation *first, Operation *op) {
    IRMapping inner;
    return OperationEquivalence::isEquivalentTo(
        op, first,
        [&](Value own, Value other) {
          return success(firsts.lookupOrDefault(inner.lookupOrDefault(own)) ==
                         firsts.lookupOrDefault(other));
        },
        [&](Value own, Value other) { inner.map(own, other); },
        OperationEquivalence::IgnoreLocations);
  };
  DenseMap<size_t, SmallVector<Operation *, 1>> known;
  DenseSet<Value> merged;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    if (op.hasTrait<OpTrait::IsTerminator>() || !isIdempotent(op))
      continue;
    size_t hash = OperationEquivalence::computeHash(
        &op,
        [&](Value value) { return hash_value(firsts.lookupOrDefault(value)); },
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
    // DenseMap reserves the largest keys.
    SmallVector<Operation *, 1> &alike = known[hash >> 1];
    auto *first = llvm::find_if(
        alike, [&](Operation *earlier) { return areEqual(earlier, &op); });
    if (first == alike.end()) {
      constexpr size_t kMaxAlike = 16;
      if (alike.size() < kMaxAlike)
        alike.push_back(&op);
      continue;
    }
    // Any other repeat stays, since each copy may fuse with its own reader.
    if (isMemoryEffectFree(&op) &&
        llvm::none_of(op.getOperands(), [&](Value operand) {
          return merged.contains(operand);
        })) {
      firsts.map(op.getResults(), (*first)->getResults());
      continue;
    }
    merged.insert_range((*first)->getResults());
    op.replaceAllUsesWith(*first);
    op.erase();
  }
}

namespace {
/// CSE leaves an op that asserts, as each layer's look-up of rotary angles
/// does.
///
///   %a = linalg.generic ins(%positions) { cf.assert ...; tensor.extract ... }
///   %b = linalg.generic ins(%positions) { cf.assert ...; tensor.extract ... }
///   use(%b)
///
/// becomes
///
///   %a = linalg.generic ins(%positions) { cf.assert ...; tensor.extract ... }
///   use(%a)
struct MergeRepeatsPass : fuse::impl::MergeRepeatsBase<MergeRepeatsPass> {
  void runOnOperation() override {
    getOperation()->walk([](Block *block) {
      if (isa<FunctionOpInterface>(block->getParentOp()))
        mergeRepeats(block);
    });
  }
};
} // namespace
