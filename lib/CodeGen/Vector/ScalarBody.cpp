//===- ScalarBody.cpp - Runs a scalar body on vectors ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Vector/ScalarBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

bool mlir::fuse::isVectorizable(Operation &op) {
  auto isNumber = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return (isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp,
              cf::AssertOp>(op) ||
          op.hasTrait<OpTrait::Vectorizable>()) &&
         llvm::all_of(op.getOperandTypes(), isNumber) &&
         llvm::all_of(op.getResultTypes(), isNumber);
}

int64_t mlir::fuse::estimateCost(Block &body) {
  constexpr int64_t kFunctionCost = 16;
  int64_t cost = 0;
  for (Operation &op : body)
    cost += isa_and_present<math::MathDialect>(op.getDialect()) &&
                    !isa<math::AbsFOp, math::FmaOp>(op)
                ? kFunctionCost
                : 1;
  return cost;
}

/// Gives the inactive lanes of `vector` the value 1.
static Value padWithOnes(ImplicitLocOpBuilder &b, Value vector,
                         const Lanes &lanes) {
  if (!lanes.active)
    return vector;
  Value ones = arith::ConstantOp::create(b, b.getOneAttr(vector.getType()));
  return arith::SelectOp::create(b, lanes.createMask(b), vector, ones);
}

static void vectorizeOp(ImplicitLocOpBuilder &b, Operation &op,
                        IRMapping &mapping, const Lanes &lanes) {
  Values operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
    return mapping.lookupOrDefault(operand);
  });
  if (llvm::none_of(ValueRange(operands).getTypes(),
                    llvm::IsaPred<VectorType>)) {
    b.clone(op, mapping);
    return;
  }
  for (Value &operand : operands)
    operand = lanes.spread(b, operand);

  if (auto check = dyn_cast<cf::AssertOp>(op)) {
    Value all = vector::ReductionOp::create(
        b, vector::CombiningKind::AND, padWithOnes(b, operands.front(), lanes));
    cf::AssertOp::create(b, op.getLoc(), all, check.getMsg());
    return;
  }
  // An inactive lane holds zero, and dividing by it would trap.
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    operands.back() = padWithOnes(b, operands.back(), lanes);

  Operation *copy = b.clone(op, mapping);
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    result.setType(lanes.getType(result.getType()));
}

Values mlir::fuse::vectorizeBody(ImplicitLocOpBuilder &b, Block &body,
                                 IRMapping &mapping, const Lanes &lanes) {
  for (Operation &op : body.without_terminator())
    if (!isa<linalg::IndexOp>(op))
      vectorizeOp(b, op, mapping, lanes);
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(), [&](Value result) {
        return lanes.spread(b, mapping.lookupOrDefault(result));
      });
}
