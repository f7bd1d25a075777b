//===- Yields.cpp - Storage for what loops and branches yield -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Memory/Yields.h"

#include "Dialect/Fuse/IR/SizeResolver.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fuse;

/// The tensor of which `tensor` is an update. Expects that the loops and
/// branches on the way have had their copies.
static Value findStorage(Value tensor) {
  while (auto result = dyn_cast<OpResult>(tensor)) {
    Operation *op = result.getOwner();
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

static void copyInto(OpOperand &yielded, Value destination) {
  OpBuilder builder(yielded.getOwner());
  yielded.set(linalg::CopyOp::create(builder, yielded.getOwner()->getLoc(),
                                     yielded.get(), destination)
                  .getResult(0));
}

namespace {
class YieldCopier {
public:
  explicit YieldCopier(MLIRContext *context)
      : builder(context), resolver(builder) {}

  void visit(scf::ForOp loop, OpResult result) {
    OpOperand &yielded =
        (*loop.getYieldedValuesMutable())[result.getResultNumber()];
    Value carried = loop.getRegionIterArg(result.getResultNumber());
    if (findStorage(yielded.get()) == carried)
      return;
    SmallVector<OpFoldResult> sizes = getSizes(yielded.get());
    if (sizes == getSizes(carried) ||
        sizes == getSizes(loop.getTiedLoopInit(result)->get()))
      copyInto(yielded, carried);
  }

  void visit(scf::IfOp branch, OpResult result) {
    unsigned index = result.getResultNumber();
    OpOperand &first = branch.thenYield()->getOpOperand(index);
    OpOperand &second = branch.elseYield()->getOpOperand(index);
    if (findStorage(first.get()) == findStorage(second.get()))
      return;
    SmallVector<OpFoldResult> sizes = getSizes(first.get());
    if (sizes != getSizes(second.get()))
      return;
    builder.setInsertionPoint(branch);
    auto type = cast<RankedTensorType>(result.getType());
    SmallVector<Value> dynamicSizes;
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (type.isDynamicDim(dim))
        dynamicSizes.push_back(
            getValueOrCreateConstantIndexOp(builder, branch.getLoc(), size));
    Value shared = bufferization::AllocTensorOp::create(
        builder, branch.getLoc(), type, dynamicSizes);
    copyInto(first, shared);
    copyInto(second, shared);
    branchSizes[result] = std::move(sizes);
  }

private:
  SmallVector<OpFoldResult> getSizes(Value tensor) {
    auto known = branchSizes.find(tensor);
    return known != branchSizes.end() ? known->second
                                      : resolver.getSizes(tensor);
  }

  OpBuilder builder;
  SizeResolver resolver;
  DenseMap<Value, SmallVector<OpFoldResult>> branchSizes;
};
} // namespace

void mlir::fuse::copyYieldedTensors(Operation *root) {
  YieldCopier copier(root->getContext());
  root->walk([&](Operation *op) {
    for (OpResult result : op->getResults()) {
      if (!isa<RankedTensorType>(result.getType()))
        continue;
      if (auto loop = dyn_cast<scf::ForOp>(op))
        copier.visit(loop, result);
      else if (auto branch = dyn_cast<scf::IfOp>(op))
        copier.visit(branch, result);
    }
  });
}
