//===- Yields.cpp - Storage for what loops and branches yield -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Memory/Yields.h"

#include "Analysis/SizeResolver.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::fuse;

/// The tensor from outside `scope`, or its argument, of which `tensor` is an
/// update. Expects that the loops and branches on the way have had their
/// copies.
static Value findStorage(Value tensor, Operation *scope) {
  while (auto result = dyn_cast<OpResult>(tensor)) {
    Operation *op = result.getOwner();
    if (!scope->isProperAncestor(op))
      break;
    if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
      tensor = update.getTiedOpOperand(result)->get();
    else if (auto loop = dyn_cast<scf::ForOp>(op))
      tensor = loop.getTiedLoopInit(result)->get();
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      tensor = branch.thenYield().getOperand(result.getResultNumber());
    else
      break;
  }
  return tensor;
}

/// Whether `branch` may overwrite `tensor`, since nothing needs it afterwards.
static bool endsIn(Value tensor, scf::IfOp branch) {
  Block *block = branch->getBlock();
  bool isWritable = isa<BlockArgument>(tensor)
                        ? isa<scf::ForOp>(block->getParentOp())
                        : !tensor.getDefiningOp<arith::ConstantOp>();
  return isWritable && tensor.getParentBlock() == block &&
         llvm::none_of(tensor.getUsers(), [&](Operation *user) {
           return branch->isBeforeInBlock(block->findAncestorOpInBlock(*user));
         });
}

namespace {
class SizeClasses {
public:
  void unite(OpFoldResult lhs, OpFoldResult rhs) {
    classes.unionSets(lhs.getOpaqueValue(), rhs.getOpaqueValue());
  }
  bool areEqual(ArrayRef<OpFoldResult> lhs, ArrayRef<OpFoldResult> rhs) const {
    return llvm::equal(lhs, rhs, [&](OpFoldResult a, OpFoldResult b) {
      return classes.isEquivalent(a.getOpaqueValue(), b.getOpaqueValue());
    });
  }

private:
  llvm::EquivalenceClasses<void *> classes;
};

class YieldCopier {
public:
  explicit YieldCopier(MLIRContext *context)
      : b(UnknownLoc::get(context), context), resolver(b) {}

  void visit(scf::ForOp loop);
  void visit(scf::IfOp branch, OpResult result);

private:
  using Shape = SmallVector<OpFoldResult>;

  Shape getShape(Value tensor) {
    auto known = branchShapes.find(tensor);
    return known != branchShapes.end() ? known->second
                                       : resolver.getSizes(tensor);
  }
  SizeClasses getAssertedSizes(Block &block);
  Value allocate(Type type, const Shape &shape);
  void copyInto(OpOperand &yielded, Value destination);

  ImplicitLocOpBuilder b;
  SizeResolver resolver;
  DenseMap<Value, Shape> branchShapes;
};
} // namespace

/// The sizes that are equal once `block` has run.
SizeClasses YieldCopier::getAssertedSizes(Block &block) {
  SizeClasses classes;
  for (cf::AssertOp assertion : block.getOps<cf::AssertOp>())
    if (auto compare = assertion.getArg().getDefiningOp<arith::CmpIOp>();
        compare && compare.getPredicate() == arith::CmpIPredicate::eq)
      classes.unite(resolver.resolve(compare.getLhs()),
                    resolver.resolve(compare.getRhs()));
  return classes;
}

Value YieldCopier::allocate(Type type, const Shape &shape) {
  auto tensorType = cast<RankedTensorType>(type);
  SmallVector<Value> dynamicSizes;
  for (auto [dim, size] : llvm::enumerate(shape))
    if (tensorType.isDynamicDim(dim))
      dynamicSizes.push_back(
          getValueOrCreateConstantIndexOp(b, b.getLoc(), size));
  return bufferization::AllocTensorOp::create(b, tensorType, dynamicSizes);
}

void YieldCopier::copyInto(OpOperand &yielded, Value destination) {
  b.setInsertionPoint(yielded.getOwner());
  yielded.set(
      linalg::CopyOp::create(b, yielded.get(), destination).getResult(0));
}

///   scf.for ... iter_args(%p = ..., %q = ...) {
///     scf.yield %new, %p
///
/// becomes
///
///     %old = linalg.copy ins(%p) outs(%spare)
///     %0 = linalg.copy ins(%new) outs(%p)
///     %1 = linalg.copy ins(%old) outs(%q)
///     scf.yield %0, %1
///
/// An update of `%p` is copied too, as another use of `%p` may keep it from
/// happening in place. If it does happen in place, the copy goes away.
void YieldCopier::visit(scf::ForOp loop) {
  b.setLoc(loop.getLoc());
  auto getTensors = [&] {
    return llvm::make_filter_range(loop.getRegionIterArgs(), [](Value value) {
      return isa<RankedTensorType>(value.getType());
    });
  };
  // By induction: if each tensor starts a trip with its first size, it ends so.
  SizeClasses classes = getAssertedSizes(*loop.getBody());
  for (BlockArgument carried : getTensors())
    for (auto [size, first] : llvm::zip_equal(
             getShape(carried), getShape(loop.getTiedLoopInit(carried)->get())))
      classes.unite(size, first);
  if (!llvm::all_of(getTensors(), [&](BlockArgument carried) {
        Value yielded = loop.getTiedLoopYieldedValue(carried)->get();
        return findStorage(yielded, loop) == carried ||
               classes.areEqual(getShape(yielded), getShape(carried));
      }))
    return;

  for (BlockArgument carried : getTensors()) {
    OpOperand &yielded = *loop.getTiedLoopYieldedValue(carried);
    if (yielded.get() == carried ||
        !llvm::is_contained(loop.getRegionIterArgs(), yielded.get()))
      continue;
    b.setInsertionPoint(yielded.getOwner());
    copyInto(yielded, allocate(carried.getType(), getShape(carried)));
  }
  for (BlockArgument carried : getTensors())
    if (OpOperand &yielded = *loop.getTiedLoopYieldedValue(carried);
        yielded.get() != carried)
      copyInto(yielded, carried);
}

/// Makes both sides of `branch` copy `result` into one tensor from before it.
void YieldCopier::visit(scf::IfOp branch, OpResult result) {
  unsigned index = result.getResultNumber();
  OpOperand &first = branch.thenYield()->getOpOperand(index);
  OpOperand &second = branch.elseYield()->getOpOperand(index);
  if (Value storage = findStorage(first.get(), branch);
      storage == findStorage(second.get(), branch) && endsIn(storage, branch))
    return;

  for (auto [own, other] : {std::pair(&first, &second), {&second, &first}}) {
    Shape shape = getShape(own->get());
    bool isKnownBefore = llvm::none_of(shape, [&](OpFoldResult size) {
      return isa<Value>(size) &&
             branch->isAncestor(
                 cast<Value>(size).getParentBlock()->getParentOp());
    });
    if (!isKnownBefore || !getAssertedSizes(*other->getOwner()->getBlock())
                               .areEqual(shape, getShape(other->get())))
      continue;
    b.setLoc(branch.getLoc());
    b.setInsertionPoint(branch);
    Value shared = allocate(result.getType(), shape);
    copyInto(first, shared);
    copyInto(second, shared);
    branchShapes[result] = std::move(shape);
    return;
  }
}

void mlir::fuse::copyYieldedTensors(Operation *root) {
  YieldCopier copier(root->getContext());
  root->walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      copier.visit(loop);
    else if (auto branch = dyn_cast<scf::IfOp>(op))
      for (OpResult result : op->getResults())
        if (isa<RankedTensorType>(result.getType()))
          copier.visit(branch, result);
  });
}
