//===- RowChain.cpp - Kernels that go through a row together --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/RowChain.h"

#include "CodeGen/GPU/Kernels/DeviceView.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

static Value getRoot(Value memref) {
  return memref::skipViewLikeOps(cast<MemrefValue>(memref));
}

/// Adds the ops that reach the elements of `buffer`, in any shape.
static void collectUsers(Value buffer, SmallVectorImpl<Operation *> &users) {
  for (Operation *user : buffer.getUsers()) {
    if (isa<ViewLikeOpInterface, memref::ExtractStridedMetadataOp>(user))
      collectUsers(user->getResult(0), users);
    else if (!isa<memref::DimOp>(user))
      users.push_back(user);
  }
}

static linalg::FillOp findFill(const RowStep &step, OpOperand &init) {
  Value buffer = stripReshapes(init.get());
  if (step.isWide(init) || !buffer.getDefiningOp<memref::AllocOp>() ||
      buffer.getParentBlock() != step->getBlock())
    return nullptr;
  SmallVector<Operation *> earlier;
  collectUsers(buffer, earlier);
  llvm::erase_if(earlier, [&](Operation *user) {
    return !step->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(
        step.getOp());
  });
  auto fill = dyn_cast_if_present<linalg::FillOp>(
      earlier.size() == 1 ? earlier.front() : nullptr);
  return fill && fill->getBlock() == step->getBlock() &&
                 stripReshapes(fill.output()) == buffer &&
                 fill.value().getType() == getElementTypeOrSelf(buffer)
             ? fill
             : nullptr;
}

RowStep::RowStep(const RowKernel &kernel, ArrayRef<unsigned> columnLoops)
    : RowKernel(kernel), columnLoops(columnLoops) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  for (OpOperand &init : getInits()) {
    fills.push_back(findFill(*this, init));
    if (isCarried(init)) {
      combiners.push_back(linalgOp &&
                                  linalgOp.payloadUsesValueFromOperand(&init)
                              ? Combiner::match(linalgOp, init)
                              : std::nullopt);
      canReorder &= combiners.back().has_value();
    } else {
      canReorder &= llvm::all_of(columnLoops, [&](unsigned loop) {
        return getMap(init)
            .getResultPosition(getAffineDimExpr(loop, op->getContext()))
            .has_value();
      });
    }
    getBody().walk([&](memref::LoadOp load) {
      canReorder &= getRoot(load.getMemRef()) != getRoot(init.get());
    });
  }
}

bool RowStep::isWide(OpOperand &operand) const {
  return llvm::any_of(columnLoops, [&](unsigned loop) {
    return getMap(operand).isFunctionOfDim(loop);
  });
}

RowChain RowChain::of(linalg::LinalgOp op) {
  RowKernel kernel(op);
  SmallVector<unsigned> parallel, reduced;
  for (auto [loop, size, kind] :
       llvm::enumerate(kernel.getLoopSizes(), kernel.getLoopKinds())) {
    AffineExpr expr = getAffineDimExpr(loop, op.getContext());
    bool isParallel =
        kind == utils::IteratorType::parallel &&
        llvm::all_of(kernel.getInits(), [&](OpOperand &init) {
          return kernel.getMap(init).getResultPosition(expr).has_value();
        });
    if (size != 1)
      (isParallel ? parallel : reduced).push_back(loop);
  }
  if (!kernel.getInits().empty())
    sortByStride(parallel, kernel, kernel.getInits().front());

  // An elementwise op is one long row.
  RowChain chain;
  if (!reduced.empty())
    kernel.rowLoops = parallel;
  RowStep &step =
      chain.steps.emplace_back(kernel, reduced.empty() ? parallel : reduced);
  if (!reduced.empty() && step.canReorder && !step.getInputs().empty())
    sortByStride(step.columnLoops, step, step.getInputs().front());
  return chain;
}

std::pair<const RowStep *, OpOperand *>
RowChain::findSource(OpOperand &operand) const {
  Value buffer = stripReshapes(operand.get());
  for (const RowStep &step : steps) {
    if (step.getOp() == operand.getOwner())
      break;
    for (OpOperand &init : step.getInits())
      if (stripReshapes(init.get()) == buffer)
        return {&step, &init};
  }
  return {};
}

/// Whether the rows, and then any columns, count the elements of `operand` in
/// order.
static bool isRowMajor(const RowStep &step, OpOperand &operand) {
  SmallVector<unsigned> loops(step.rowLoops), own;
  if (step.isWide(operand))
    loops.append(step.columnLoops);
  for (auto [expr, size] : llvm::zip_equal(step.getMap(operand).getResults(),
                                           getShapeOf(operand.get()))) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (size != 1)
      own.push_back(loop ? loop.getPosition() : ~0U);
  }
  return own == loops;
}

bool RowChain::canFeed(const RowStep &reader) const {
  return llvm::all_of(reader->getOpOperands(), [&](OpOperand &operand) {
    auto [source, init] = findSource(operand);
    return !source ||
           (operand.getOperandNumber() < reader.getReads().size() &&
            isRowMajor(reader, operand) && isRowMajor(*source, *init) &&
            reader.isWide(operand) == source->isWide(*init));
  });
}

bool RowChain::tryToAdd(const RowKernel &kernel) {
  SmallVector<unsigned> columnLoops;
  for (auto [loop, size, kind] :
       llvm::enumerate(kernel.getLoopSizes(), kernel.getLoopKinds()))
    if (size != 1 && !llvm::is_contained(kernel.rowLoops, loop) &&
        !(kernel.isGemm() && kind == utils::IteratorType::reduction))
      columnLoops.push_back(loop);
  RowStep step(kernel, columnLoops);
  // An element that is updated in place could not be computed again.
  auto linalgOp = dyn_cast<linalg::LinalgOp>(kernel.getOp());
  bool updates =
      linalgOp && llvm::any_of(step.getInits(), [&](OpOperand &init) {
        return !step.isCarried(init) &&
               linalgOp.payloadUsesValueFromOperand(&init) &&
               !step.getFill(init);
      });
  if (!step.canReorder || updates || !canFeed(step))
    return false;
  steps.push_back(std::move(step));
  return true;
}

bool RowChain::reduces() const {
  return llvm::any_of(steps, std::mem_fn(&RowStep::reduces));
}

bool RowChain::isKept(OpOperand &init, Operation *ignored) const {
  Value buffer = stripReshapes(init.get());
  if (!buffer.getDefiningOp<memref::AllocOp>())
    return true;
  SmallVector<Operation *> users;
  collectUsers(buffer, users);
  llvm::erase(users, ignored);
  for (const RowStep &step : steps) {
    llvm::erase(users, step.getOp());
    if (step.getOp() == init.getOwner())
      llvm::erase(users, step.getFill(init).getOperation());
  }
  return !users.empty();
}

void RowChain::erase() {
  SmallVector<Operation *> dead;
  for (const RowStep &step : steps) {
    dead.push_back(step.getOp());
    for (OpOperand &init : step.getInits())
      if (linalg::FillOp fill = step.getFill(init))
        dead.push_back(fill);
  }
  for (Operation *op : dead)
    op->erase();
  steps.clear();
}
