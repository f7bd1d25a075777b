//===- Lifting.cpp - Other spellings of a computation, as graph ops -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

static void eraseAll(ArrayRef<Operation *> ops) {
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

void Lifting::lift(Operation *root) {
  SmallVector<Operation *> candidates;
  root->walk([&](Operation *op) {
    if (op->getNumResults() == 1 &&
        isa<RankedTensorType>(op->getResult(0).getType()))
      candidates.push_back(op);
  });
  for (Operation *op : candidates) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Operation *before = op->getPrevNode();
    Value result = createGraphOps(b, op);
    SmallVector<Operation *> ops;
    for (Operation *made = before ? before->getNextNode()
                                  : &op->getBlock()->front();
         made != op; made = made->getNextNode())
      ops.push_back(made);

    // The verifiers know which types and shapes graph ops take.
    ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
    if (!result || ops.empty() || result.getDefiningOp() != ops.back() ||
        result.getType() != op->getResult(0).getType() ||
        llvm::any_of(ops,
                     [](Operation *made) { return failed(verify(made)); })) {
      eraseAll(ops);
      continue;
    }
    op->getResult(0).replaceAllUsesWith(result);
    for (Operation *made : ops)
      originals[made] = op;
    positions[op] = lifted.size();
    lifted.emplace_back(op, StandIns{std::move(ops)});
  }
}

void Lifting::keep(Operation *standIn) {
  Operation *original = getOriginal(standIn);
  if (!original)
    return;
  StandIns &standIns = lifted[positions.at(original)].second;
  standIns.isKept = true;
  for (Operation *op : standIns.ops)
    originals.erase(op);
  changed.insert(original->getBlock());
  original->erase();
}

void Lifting::restore() {
  for (auto &[original, standIns] : llvm::reverse(lifted)) {
    if (standIns.isKept)
      continue;
    standIns.ops.back()->replaceAllUsesWith(original);
    // A stand-in that is kept may have seen through to one of these.
    for (Operation *op : llvm::reverse(standIns.ops))
      if (op->use_empty())
        op->erase();
  }
  // Control flow stays, since it may hold another of these blocks.
  for (Block *block : changed)
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (isOpTriviallyDead(&op) && !isa<RegionBranchOpInterface>(op))
        op.erase();
  *this = {};
}
