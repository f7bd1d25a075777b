//===- Subgraph.cpp - Ops that can become one -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Subgraph.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

static void sortByPosition(MutableArrayRef<Operation *> ops) {
  llvm::sort(ops, [](Operation *lhs, Operation *rhs) {
    return lhs != rhs && lhs->isBeforeInBlock(rhs);
  });
}

std::optional<Subgraph> Subgraph::get(ArrayRef<Operation *> ops,
                                      bool hasOneSink, StringRef &obstacle) {
  Subgraph subgraph;
  subgraph.ops.assign(ops.begin(), ops.end());
  // Asking for positions may renumber the whole block.
  if (hasOneSink)
    return subgraph;
  sortByPosition(subgraph.ops);

  Operation *last = subgraph.ops.back();
  SetVector<Operation *> reached(ops.begin(), ops.end());
  DenseSet<Operation *> members(ops.begin(), ops.end());
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Operation *nested : reached[next]->getUsers()) {
      Operation *user = last->getBlock()->findAncestorOpInBlock(*nested);
      if (next >= ops.size() && members.contains(user)) {
        obstacle = "it would close a cycle, since one of its inputs depends on "
                   "one of its results";
        return std::nullopt;
      }
      if (user && user != last && user->isBeforeInBlock(last))
        reached.insert(user);
    }
  }
  subgraph.dependents.assign(reached.begin() + ops.size(), reached.end());
  if (!llvm::all_of(subgraph.dependents, isMemoryEffectFree)) {
    obstacle = "an op with side effects needs one of its results before the "
               "others are computed";
    return std::nullopt;
  }
  sortByPosition(subgraph.dependents);
  return subgraph;
}

Location Subgraph::getLoc() const {
  return FusedLoc::get(
      ops.front()->getContext(),
      llvm::map_to_vector(ops, [](Operation *op) { return op->getLoc(); }));
}

void Subgraph::replace(RewriterBase &rewriter, ValueRange results,
                       Operation *replacement) const {
  for (Operation *dependent : llvm::reverse(dependents))
    rewriter.moveOpAfter(dependent, replacement);
  rewriter.replaceAllUsesWith(results, replacement->getResults());
  for (Operation *op : ops)
    op->dropAllReferences();
  for (Operation *op : ops)
    rewriter.eraseOp(op);
}
