//===- Table.cpp - Loads at indices that a body computes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Table.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

Table::Table(ImplicitLocOpBuilder &b, memref::LoadOp op, const Machine &machine)
    : b(b), indices(op.getIndices()), view(StridedView::of(b, op.getMemRef())),
      access(b, view, machine) {}

std::optional<Index> Table::getStride(const Steps &steps) const {
  SmallVector<Index> moves;
  for (Value index : indices) {
    std::optional<int64_t> step = steps.lookUp(index);
    if (!step)
      return std::nullopt;
    moves.push_back(*step);
  }
  return view.getDistance(moves);
}

/// Repeats on scalars the arithmetic that leads to a value with a step, so that
/// its vectors are left unused.
Value Table::createFirstLane(Value value, const IRMapping &mapping) const {
  Value mapped = mapping.lookupOrDefault(value);
  if (!isa<VectorType>(mapped.getType()))
    return mapped;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumOperands() == 0)
    return b.createOrFold<vector::ExtractOp>(mapped, 0);
  IRMapping firsts;
  for (Value operand : op->getOperands())
    if (!firsts.contains(operand))
      firsts.map(operand, createFirstLane(operand, mapping));
  return b.clone(*op, firsts)
      ->getResult(cast<OpResult>(value).getResultNumber());
}

Value Table::load(const IRMapping &mapping, const Steps &steps,
                  const Lanes &lanes) const {
  Index at = 0;
  if (std::optional<Index> stride = getStride(steps)) {
    for (auto [index, dim] : llvm::zip_equal(indices, view.dims))
      at = at + Index(b, createFirstLane(index, mapping)) * dim.stride;
    return stride->is(0) ? access.loadScalar(at)
                         : access.load(at, *stride, lanes);
  }

  Value offsets = lanes.spread(b, at.getValue(b));
  for (auto [index, dim] : llvm::zip_equal(indices, view.dims)) {
    Value position = mapping.lookupOrDefault(index);
    if (!isa<VectorType>(position.getType())) {
      at = at + Index(b, position) * dim.stride;
      continue;
    }
    Value distance = b.createOrFold<arith::MulIOp>(
        position, lanes.spread(b, dim.stride.getValue(b)));
    offsets = b.createOrFold<arith::AddIOp>(distance, offsets);
  }
  return access.gather(at, offsets, lanes);
}
