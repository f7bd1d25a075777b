//===- Generic.cpp - Instructions that LLVM finds by itself ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Machine.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

bool fuse::areAny(const Products &) { return true; }

bool fuse::areFloats(const Products &products) {
  return isa<FloatType>(products.sum);
}

bool fuse::areHalves(const Products &products) {
  return products.sum.isF32() && products.rows.isF16() &&
         products.columns.isF16();
}

bool fuse::areBrainHalves(const Products &products) {
  return products.sum.isF32() && products.rows.isBF16() &&
         products.columns.isBF16();
}

bool fuse::areBytes(const Products &products) {
  return products.sum.isInteger(32) && products.rows.isInteger(8) &&
         products.columns.isInteger(8);
}

bool fuse::areLikeBytes(const Products &products) {
  return areBytes(products) &&
         products.rowsUnsigned == products.columnsUnsigned;
}

bool fuse::areMixedBytes(const Products &products) {
  return areBytes(products) && !areLikeBytes(products);
}

Value fuse::flipSign(ImplicitLocOpBuilder &b, Value bytes) {
  Value topBits = arith::ConstantOp::create(
      b, DenseElementsAttr::get(cast<VectorType>(bytes.getType()),
                                int8_t(INT8_MIN)));
  return arith::XOrIOp::create(b, bytes, topBits);
}

Value fuse::emitFma(ImplicitLocOpBuilder &b,
                    const MultiplyAddOperands &operands) {
  return vector::FMAOp::create(b, operands.rows, operands.columns,
                               operands.sum);
}

Value fuse::emitMulAdd(ImplicitLocOpBuilder &b,
                       const MultiplyAddOperands &operands) {
  if (isa<FloatType>(getElementTypeOrSelf(operands.sum)))
    return arith::AddFOp::create(
        b, operands.sum,
        arith::MulFOp::create(b, operands.rows, operands.columns));
  return arith::AddIOp::create(
      b, operands.sum,
      arith::MulIOp::create(b, operands.rows, operands.columns));
}

void fuse::addGeneric(Machine &machine) {
  assert(!machine.units.empty() && "an architecture has described its vectors");
  machine.add(
      {"mul_add", machine.units.front(), areAny, 0, 1, 2.0, 1, emitMulAdd});
}
