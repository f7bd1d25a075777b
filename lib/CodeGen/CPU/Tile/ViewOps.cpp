//===- ViewOps.cpp - Linalg ops on strided views --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/ViewOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::fuse;

void mlir::fuse::emitElementwise(ImplicitLocOpBuilder &b,
                                 ArrayRef<StridedView> inputs,
                                 ArrayRef<StridedView> outputs,
                                 function_ref<Values(ValueRange)> body) {
  unsigned rank = outputs.front().dims.size();
  if (llvm::any_of(outputs.front().getSizes(),
                   [](Index size) { return size.is(0); }))
    return;
  Values ins, outs;
  SmallVector<AffineMap> maps;
  for (const StridedView &input : inputs) {
    SmallVector<unsigned> varying =
        llvm::filter_to_vector(llvm::seq(rank), [&](unsigned dim) {
          return !input.dims[dim].stride.is(0);
        });
    ins.push_back(input.select(varying).materialize(b));
    maps.push_back(
        AffineMap::getMultiDimMapWithTargets(rank, varying, b.getContext()));
  }
  for (const StridedView &output : outputs) {
    outs.push_back(output.materialize(b));
    maps.push_back(b.getMultiDimIdentityMap(rank));
  }
  linalg::GenericOp::create(
      b, ins, outs, maps, SmallVector(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(b, body(elements.take_front(inputs.size())));
      });
}

void mlir::fuse::emitZeroFill(ImplicitLocOpBuilder &b,
                              const StridedView &view) {
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(view.getElementType()));
  linalg::FillOp::create(b, zero, view.materialize(b));
}

void mlir::fuse::emitEpilogueOn(ImplicitLocOpBuilder &b, Block &epilogue,
                                ArrayRef<StridedView> views) {
  unsigned numInputs = epilogue.getNumArguments();
  emitElementwise(
      b, views.take_front(numInputs), views.drop_front(numInputs),
      [&](ValueRange elements) {
        IRMapping mapping;
        mapping.map(epilogue.getArguments(), elements);
        for (Operation &op : epilogue.without_terminator())
          b.clone(op, mapping);
        return llvm::map_to_vector(
            epilogue.getTerminator()->getOperands(),
            [&](Value value) { return mapping.lookupOrDefault(value); });
      });
}
