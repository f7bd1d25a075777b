//===- ScalarBody.cpp - Runs a scalar body on vectors ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/ScalarBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::fuse;

bool mlir::fuse::isVectorizable(Operation &op) {
  if (auto dim = dyn_cast<memref::DimOp>(op))
    return dim.getConstantIndex().has_value();
  if (isa<memref::LoadOp>(op))
    return true;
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

static Value isTrueInAllLanes(ImplicitLocOpBuilder &b, Value condition,
                              const Lanes &lanes) {
  if (!isa<VectorType>(condition.getType()))
    return condition;
  return vector::ReductionOp::create(b, vector::CombiningKind::AND,
                                     padWithOnes(b, condition, lanes));
}

static void setFlag(ImplicitLocOpBuilder &b, Value flag, bool value) {
  memref::StoreOp::create(b, arith::ConstantOp::create(b, b.getBoolAttr(value)),
                          flag);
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

  // An inactive lane holds zero, and dividing by it would trap.
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
          arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    operands.back() = padWithOnes(b, operands.back(), lanes);

  Operation *copy = b.clone(op, mapping);
  copy->setOperands(operands);
  for (Value result : copy->getResults())
    result.setType(lanes.getType(result.getType()));
}

ScalarBody::ScalarBody(ImplicitLocOpBuilder &b, Block &body,
                       const Machine &machine)
    : b(b), body(body) {
  for (Operation &op : body.without_terminator()) {
    if (!isa<linalg::IndexOp>(op))
      pending.push_back(&op);
    if (auto load = dyn_cast<memref::LoadOp>(op))
      tables.insert({load, Table(b, load, machine)});
    if (!isa<cf::AssertOp>(op))
      continue;
    auto atEntry = ImplicitLocOpBuilder::atBlockBegin(
        op.getLoc(), &op.getParentOfType<FunctionOpInterface>().front());
    Value flag =
        memref::AllocaOp::create(atEntry, MemRefType::get({}, b.getI1Type()));
    setFlag(b, flag, true);
    flags[&op] = flag;
  }
}

SmallVector<std::optional<Index>>
ScalarBody::getLoadStrides(const Steps &steps) const {
  return llvm::map_to_vector(
      llvm::make_second_range(tables),
      [&](const Table &table) { return table.getStride(steps); });
}

Values ScalarBody::emitGuarded(cf::AssertOp check, Value holds, TypeRange types,
                               function_ref<Values()> rest) {
  auto branch = scf::IfOp::create(b, types, holds, /*addThenBlock=*/true,
                                  /*addElseBlock=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, rest());
  b.setInsertionPointToStart(branch.elseBlock());
  setFlag(b, flags.lookup(check), false);
  scf::YieldOp::create(b, llvm::map_to_vector(types, [&](Type type) -> Value {
                         return arith::ConstantOp::create(b,
                                                          b.getZeroAttr(type));
                       }));
  return branch.getResults();
}

/// Emits `ops` and then `finish`, which returns values of `types`.
Values ScalarBody::emitOps(ArrayRef<Operation *> ops, IRMapping &mapping,
                           const Steps &steps, const Lanes &lanes,
                           TypeRange types, function_ref<Values()> finish) {
  while (!ops.empty()) {
    Operation *op = ops.consume_front();
    if (auto check = dyn_cast<cf::AssertOp>(op))
      return emitGuarded(
          check,
          isTrueInAllLanes(b, mapping.lookupOrDefault(check.getArg()), lanes),
          types,
          [&] { return emitOps(ops, mapping, steps, lanes, types, finish); });
    if (isa<memref::LoadOp>(op))
      mapping.map(op->getResult(0),
                  tables.find(op)->second.load(mapping, steps, lanes));
    else
      vectorizeOp(b, *op, mapping, lanes);
  }
  return finish();
}

Values ScalarBody::emit(IRMapping &mapping, const Steps &steps,
                        const Lanes &lanes) {
  ValueRange yielded = body.getTerminator()->getOperands();
  SmallVector<Type> types =
      llvm::map_to_vector(yielded, [&](Value value) -> Type {
        return lanes.getType(value.getType());
      });
  return emitOps(pending, mapping, steps, lanes, types, [&] {
    return llvm::map_to_vector(yielded, [&](Value value) {
      return lanes.spread(b, mapping.lookupOrDefault(value));
    });
  });
}

void ScalarBody::hoist(IRMapping &mapping, const Steps &steps,
                       function_ref<void()> row) {
  llvm::SetVector<Operation *> hoisted;
  SmallVector<Operation *> others;
  auto isKnown = [&](Value value) {
    return value.getParentBlock() != &body || mapping.contains(value) ||
           hoisted.contains(value.getDefiningOp());
  };
  // What may trap must stay behind the assertions that guard it.
  bool isGuarded = false;
  for (Operation *op : pending) {
    if (llvm::all_of(op->getOperands(), isKnown) &&
        (!isGuarded || isPure(op))) {
      hoisted.insert(op);
      continue;
    }
    others.push_back(op);
    isGuarded |= isa<cf::AssertOp>(op);
  }
  llvm::SaveAndRestore inRow(pending, others);
  emitOps(hoisted.getArrayRef(), mapping, steps, Lanes(1), {}, [&] {
    row();
    return Values();
  });
}

void ScalarBody::emitVerdict() {
  for (auto [check, flag] : flags)
    cf::AssertOp::create(b, check->getLoc(), memref::LoadOp::create(b, flag),
                         cast<cf::AssertOp>(check).getMsg());
}
