//===- SharedModes.cpp - One stay in a mode for a whole loop --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/SharedModes.h"

#include "CodeGen/CPU/Vector/LoopNest.h"
#include "CodeGen/Common/Kernels.h"
#include "CodeGen/Common/Math/Library.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fuse;

/// Adds the ops in `loop` that `op` needs, and then `op`, to `ops`. Fails
/// unless they could all run before the loop.
static LogicalResult collectInvariant(Operation *op, Operation *loop,
                                      SetVector<Operation *> &ops) {
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (!loop->isAncestor(operand.getParentBlock()->getParentOp()) ||
        ops.contains(source))
      continue;
    if (!source || source->getNumRegions() != 0 ||
        !isMemoryEffectFree(source) ||
        failed(collectInvariant(source, loop, ops)))
      return failure();
  }
  ops.insert(op);
  return success();
}

/// A kernel has its buffers from outside, so those must move to `allocations`.
static bool canShareMode(Operation *loop, const Machine &machine,
                         SetVector<Operation *> &allocations) {
  bool hasMode = false;
  auto isAllowed = [&](Operation *op) {
    if (auto tile = dyn_cast<TileOp>(op))
      return hasMode =
                 machine.findMicrokernel(tile.getSchedule().getInstruction())
                     ->unit->mode != nullptr;
    if (auto kernel = dyn_cast<linalg::LinalgOp>(op))
      return !findVectorObstacle(kernel) &&
             kernel.getBlock()->getOps<memref::LoadOp>().empty();
    if (isa<memref::AllocOp>(op))
      return succeeded(collectInvariant(op, loop, allocations));
    return !isa<CallOpInterface, cf::AssertOp, scf::ForallOp, GemmOp, OffloadOp,
                ThreadCountOp>(op);
  };
  return llvm::all_of(loop->getResults(), std::mem_fn(&Value::use_empty)) &&
         !loop->walk([&](Operation *op) {
                return WalkResult(success(isAllowed(op)));
              })
              .wasInterrupted() &&
         hasMode && !needsLibrary(loop);
}

/// The last op of `block` that may use `buffer`, or `last` if that is later.
static Operation *findLastUse(Value buffer, Block &block, Operation *last) {
  for (Operation *user : buffer.getUsers()) {
    if (user->hasTrait<OpTrait::IsTerminator>())
      return &block.back();
    if (Operation *op = block.findAncestorOpInBlock(*user);
        last->isBeforeInBlock(op))
      last = op;
    for (Value view : user->getResults())
      if (isa<MemRefType>(view.getType()))
        last = findLastUse(view, block, last);
  }
  return last;
}

/// The memory plan cannot see inside a kernel, so equal buffers that are needed
/// one after the other become one first.
static void reuseBuffers(ArrayRef<Operation *> allocations) {
  SmallVector<std::pair<Operation *, Operation *>> lives;
  for (Operation *op :
       llvm::make_filter_range(allocations, llvm::IsaPred<memref::AllocOp>)) {
    Operation *last = findLastUse(op->getResult(0), *op->getBlock(), op);
    auto *idle =
        llvm::find_if(lives, [&](std::pair<Operation *, Operation *> life) {
          auto [earlier, end] = life;
          return earlier->getBlock() == op->getBlock() &&
                 end->isBeforeInBlock(op) &&
                 llvm::equal(earlier->getResultTypes(), op->getResultTypes()) &&
                 llvm::equal(earlier->getOperands(), op->getOperands());
        });
    if (idle == lives.end()) {
      lives.emplace_back(op, last);
    } else {
      op->replaceAllUsesWith(idle->first);
      idle->second = last;
    }
  }
}

static void makeKernel(Operation *loop) {
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  Block *body = beginKernel(b).getBody();
  loop->moveBefore(body, body->end());
  IRRewriter rewriter(b);
  loop->walk([&](KernelOp inner) {
    for (memref::AllocaOp alloca : llvm::make_early_inc_range(
             inner.getBody()->getOps<memref::AllocaOp>()))
      alloca->moveBefore(loop);
    rewriter.inlineBlockBefore(inner.getBody(), inner);
    inner.erase();
  });
}

void fuse::shareModes(Operation *root, const Machine &machine) {
  if (llvm::none_of(machine.microkernels, [](const Microkernel &instruction) {
        return instruction.unit->mode;
      }))
    return;
  SmallVector<Operation *> loops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    SetVector<Operation *> allocations;
    if (!isa<scf::ForOp, scf::WhileOp>(op) ||
        !canShareMode(op, machine, allocations))
      return isa<KernelOp>(op) ? WalkResult::skip() : WalkResult::advance();
    reuseBuffers(allocations.getArrayRef());
    for (Operation *invariant : allocations) {
      if (invariant->use_empty())
        invariant->erase();
      else
        invariant->moveBefore(op);
    }
    loops.push_back(op);
    return WalkResult::skip();
  });
  llvm::for_each(loops, makeKernel);
}
