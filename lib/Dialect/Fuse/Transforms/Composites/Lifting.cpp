//===- Lifting.cpp - Other spellings of a computation, as graph ops -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

void Lifting::lift(Operation *op, Respelling *respell) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Operation *before = op->getPrevNode();
  Value result = respell(b, op);
  SmallVector<Operation *> ops;
  for (Operation *made = before ? before->getNextNode()
                                : &op->getBlock()->front();
       made != op; made = made->getNextNode())
    ops.push_back(made);

  // The verifiers know which types and shapes graph ops take.
  ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
  if (!result || ops.empty() || result.getDefiningOp() != ops.back() ||
      result.getType() != op->getResult(0).getType() ||
      llvm::any_of(ops, [](Operation *made) { return failed(verify(made)); })) {
    for (Operation *made : llvm::reverse(ops))
      made->erase();
    return;
  }
  op->getResult(0).replaceAllUsesWith(result);
  for (Operation *made : ops)
    origins[made] = lifted.size();
  positions[op] = lifted.size();
  lifted.push_back({op, std::move(ops)});
}

void Lifting::lift(Operation *root, ArrayRef<Respelling *> respellings) {
  // Respellings follow operands far back, and need their shapes.
  if (root->walk([](Operation *op) {
            return llvm::any_of(op->getOperandTypes(),
                                llvm::IsaPred<UnrankedTensorType>)
                       ? WalkResult::interrupt()
                       : WalkResult::advance();
          })
          .wasInterrupted())
    return;
  roots.insert(root);
  for (Respelling *respell : respellings) {
    SmallVector<Operation *> candidates;
    root->walk([&](Operation *op) {
      if (!op->use_empty() && !isShadow(op) &&
          isa<RankedTensorType>(op->getResult(0).getType()) &&
          op->getResults().drop_front().use_empty())
        candidates.push_back(op);
    });
    for (Operation *op : candidates)
      lift(op, respell);
    findShadows(root);
  }
}

void Lifting::findShadows(Operation *root) {
  root->walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (op != root &&
        (isShadow(op->getParentOp()) ||
         (llvm::all_of(op->getUsers(),
                       [&](Operation *user) { return isShadow(user); }) &&
          !isa<RegionBranchOpInterface>(op) && wouldOpBeTriviallyDead(op))))
      shadows.insert(op);
  });
}

void Lifting::keep(Operation *op) {
  auto origin = origins.find(op);
  if (origin == origins.end())
    return;
  auto &[original, standIns] = lifted[origin->second];
  for (Operation *standIn : standIns)
    origins.erase(standIn);
  positions.erase(original);
  erase(std::exchange(original, nullptr));
}

void Lifting::erase(Operation *shadow) {
  for (Value result : shadow->getResults())
    release(result);
  if (auto position = positions.find(shadow); position != positions.end())
    return keep(lifted[position->second].standIns.back());
  keep(shadow);
  changed.insert(shadow->getBlock());
  shadow->walk([&](Operation *op) { shadows.erase(op); });
  rewriter.eraseOp(shadow);
}

void Lifting::release(Value value) {
  while (true) {
    auto user = llvm::find_if(value.getUsers(),
                              [&](Operation *op) { return isShadow(op); });
    if (user == value.user_end())
      return;
    erase(value.getParentBlock()->findAncestorOpInBlock(**user));
  }
}

void Lifting::restore(size_t count) {
  for (; lifted.size() > count; lifted.pop_back()) {
    auto &[original, standIns] = lifted.back();
    if (!original)
      continue;
    positions.erase(original);
    standIns.back()->getResult(0).replaceAllUsesWith(original->getResult(0));
    for (Operation *op : llvm::reverse(standIns)) {
      origins.erase(op);
      // A stand-in that is kept may have seen through to this one.
      if (op->use_empty())
        op->erase();
    }
  }
  shadows.clear();
  if (count != 0) {
    for (Operation *root : roots)
      findShadows(root);
    return;
  }
  // Control flow stays, since it may hold another of these blocks.
  for (Block *block : changed.takeVector())
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (isOpTriviallyDead(&op) && !isa<RegionBranchOpInterface>(op))
        op.erase();
}
