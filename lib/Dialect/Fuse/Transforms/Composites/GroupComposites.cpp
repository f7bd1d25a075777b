//===- GroupComposites.cpp - Joins the composites of one back end ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_GROUPCOMPOSITES
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// What stands before the first dot of a composite's name; empty for any other
/// op.
static StringRef getBackEnd(Operation *op) {
  auto composite = dyn_cast<CompositeOp>(op);
  return composite && composite.getName().contains('.')
             ? composite.getName().split('.').first
             : "";
}

namespace {
/// Groups the composites of one back end in one block.
///
/// Each op has a stage, which never falls along a use and rises on each use
/// that leaves the back end. No path between two composites of one stage can
/// then pass through another op, so joining them closes no cycle.
class Partition {
public:
  Partition(Block &block, StringRef backEnd) : block(block), backEnd(backEnd) {}

  SmallVector<SmallVector<Operation *>> findGroups() {
    assignEarliestStages();
    // From the last stage, so that a group still stands alone when its turn
    // comes.
    SmallVector<SmallVector<Operation *>> early = collectGroups();
    llvm::sort(early,
               [&](ArrayRef<Operation *> lhs, ArrayRef<Operation *> rhs) {
                 return stages.lookup(lhs.front()) > stages.lookup(rhs.front());
               });
    for (ArrayRef<Operation *> members : early)
      joinLaterUsers(members);
    return collectGroups();
  }

private:
  bool belongs(Operation *op) const { return getBackEnd(op) == backEnd; }

  SmallVector<Operation *> getUsers(Operation *op) const {
    SmallVector<Operation *> users;
    for (Operation *nested : op->getUsers())
      if (Operation *user = block.findAncestorOpInBlock(*nested);
          user && !user->hasTrait<OpTrait::IsTerminator>())
        users.push_back(user);
    return users;
  }

  void joinUsersOfSameStage(Operation *op) {
    groups.insert(op);
    for (Operation *user : getUsers(op))
      if (belongs(user) && stages[user] == stages.lookup(op))
        groups.unionSets(op, user);
  }

  void assignEarliestStages() {
    for (Operation &op : block) {
      unsigned stage = stages[&op];
      for (Operation *user : getUsers(&op))
        stages[user] = std::max(stages.lookup(user),
                                stage + (belongs(&op) && !belongs(user)));
    }
    for (Operation &op : block)
      if (belongs(&op))
        joinUsersOfSameStage(&op);
  }

  /// Delays a group as far as its users allow, where that brings it to one of
  /// the back end.
  void joinLaterUsers(ArrayRef<Operation *> members) {
    unsigned latest = std::numeric_limits<unsigned>::max(), nearest = latest;
    for (Operation *member : members) {
      for (Operation *user : getUsers(member)) {
        if (!belongs(user))
          latest = std::min(latest, stages[user] - 1);
        else if (!groups.isEquivalent(member, user))
          nearest = std::min(nearest, stages[user]);
      }
    }
    if (nearest > latest || nearest == std::numeric_limits<unsigned>::max())
      return;
    for (Operation *member : members)
      stages[member] = nearest;
    for (Operation *member : members)
      joinUsersOfSameStage(member);
  }

  SmallVector<SmallVector<Operation *>> collectGroups() const {
    llvm::MapVector<Operation *, SmallVector<Operation *>> members;
    for (Operation &op : block)
      if (belongs(&op))
        members[groups.getLeaderValue(&op)].push_back(&op);
    return llvm::to_vector(llvm::make_second_range(members));
  }

  Block &block;
  StringRef backEnd;
  DenseMap<Operation *, unsigned> stages;
  llvm::EquivalenceClasses<Operation *> groups;
};
} // namespace

static void outlineGroup(Decompositions &decompositions, const Subgraph &group,
                         StringRef backEnd) {
  DenseSet<Operation *> members(llvm::from_range, group.getOps());
  SetVector<Value> inputs;
  SmallVector<Value> results;
  for (Operation *op : group.getOps()) {
    for (Value operand : op->getOperands())
      if (!members.contains(operand.getDefiningOp()))
        inputs.insert(operand);
    for (Value result : op->getResults())
      if (!llvm::all_of(result.getUsers(), [&](Operation *user) {
            return members.contains(user);
          }))
        results.push_back(result);
  }
  IRRewriter rewriter(group.getOps().front()->getContext());
  decompositions.outline(
      rewriter, group, rewriter.getStringAttr(backEnd), inputs.getArrayRef(),
      results, [&](OpBuilder &builder, ValueRange arguments) {
        IRMapping mapping;
        mapping.map(inputs, arguments);
        for (Operation *op : group.getOps())
          builder.clone(*op, mapping);
        return llvm::map_to_vector(
            results, [&](Value result) { return mapping.lookup(result); });
      });
}

namespace {
///   %a = fuse.composite "lib.dense" %x ...
///   %y = fuse.composite "lib.gelu" %a ...
///
/// becomes
///
///   %y = fuse.composite "lib" %x ...  // its decomposition holds both
struct GroupCompositesPass
    : fuse::impl::GroupCompositesBase<GroupCompositesPass> {
  using Base::Base;

  void groupBlock(Block &block, Decompositions &decompositions) {
    SetVector<StringRef> present;
    for (Operation &op : block)
      if (StringRef backEnd = getBackEnd(&op);
          !backEnd.empty() &&
          (backEnds.empty() || llvm::is_contained(backEnds, backEnd)))
        present.insert(backEnd);
    for (StringRef backEnd : present) {
      for (ArrayRef<Operation *> members :
           Partition(block, backEnd).findGroups()) {
        StringRef obstacle;
        if (std::optional<Subgraph> group =
                Subgraph::get(members, /*hasOneSink=*/false, obstacle))
          outlineGroup(decompositions, *group, backEnd);
        else
          emitRemark(members.back()->getLoc())
              << "did not group the composites of '" << backEnd
              << "': " << obstacle;
      }
    }
  }

  void runOnOperation() override {
    Decompositions decompositions(getOperation());
    for (func::FuncOp function : decompositions.getGraphs())
      function.walk([&](Block *block) { groupBlock(*block, decompositions); });
  }
};
} // namespace
