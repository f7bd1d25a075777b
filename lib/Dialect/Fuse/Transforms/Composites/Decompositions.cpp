//===- Decompositions.cpp - The functions behind composites ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;

Decompositions::Decompositions(ModuleOp module) : pool(module) {
  DenseSet<StringAttr> used;
  module.walk([&](CompositeOp composite) {
    used.insert(composite.getDecompositionAttr().getAttr());
  });
  for (func::FuncOp function : module.getOps<func::FuncOp>()) {
    if (used.contains(function.getSymNameAttr()))
      pool.offer(function);
    else if (!function.isPrivate() ||
             !function->hasAttr(CompositeOp::kNameAttrName))
      graphs.push_back(function);
  }
}

CompositeOp Decompositions::outline(
    RewriterBase &rewriter, const Subgraph &subgraph, StringAttr name,
    ValueRange inputs, ValueRange results,
    function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> buildBody) {
  Location loc = subgraph.getLoc();
  OpBuilder builder(rewriter.getContext());
  auto function = func::FuncOp::create(
      loc, name,
      builder.getFunctionType(inputs.getTypes(), results.getTypes()));
  function->setAttr(CompositeOp::kNameAttrName, name);
  builder.setInsertionPointToStart(function.addEntryBlock());
  func::ReturnOp::create(builder, loc,
                         buildBody(builder, function.getArguments()));

  rewriter.setInsertionPoint(subgraph.getOps().back());
  auto composite = CompositeOp::create(
      rewriter, loc, results.getTypes(), inputs, name,
      FlatSymbolRefAttr::get(pool.add<func::FuncOp>(function).getSymNameAttr()),
      /*symbol=*/nullptr);
  subgraph.replace(rewriter, results, composite);
  return composite;
}

SmallVector<Value> mlir::fuse::cloneDecomposition(OpBuilder &builder,
                                                  CompositeOp composite,
                                                  func::FuncOp decomposition) {
  IRMapping mapping;
  mapping.map(decomposition.getArguments(), composite.getInputs());
  // Shared decompositions hold the lines of their first match, so a remark
  // would point to the wrong one.
  bool isFirstMatch = composite.getLoc() == decomposition.getLoc() ||
                      !isa<FusedLoc>(decomposition.getLoc());
  for (Operation &op : decomposition.front().without_terminator()) {
    Operation *copy = builder.clone(op, mapping);
    if (!isFirstMatch)
      copy->setLoc(composite.getLoc());
  }
  return llvm::map_to_vector(
      decomposition.front().getTerminator()->getOperands(),
      [&](Value result) { return mapping.lookup(result); });
}
