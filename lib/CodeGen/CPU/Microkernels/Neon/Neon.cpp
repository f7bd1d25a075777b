//===- Neon.cpp - AArch64's cores and NEON's instructions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Neon/Neon.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

Value neon::call(ImplicitLocOpBuilder &b, const Twine &name,
                 const MultiplyAddOperands &operands) {
  auto type = cast<VectorType>(operands.sum.getType());
  return LLVM::CallIntrinsicOp::create(
             b, type,
             b.getStringAttr(Twine("llvm.aarch64.") +
                             (type.isScalable() ? "sve." : "neon.") + name),
             ValueRange{operands.sum, operands.rows, operands.columns})
      .getResult(0);
}

/// Calls the signed, unsigned or mixed form of `stem`, which takes an unsigned
/// operand first.
static Value callIntrinsic(ImplicitLocOpBuilder &b, StringRef stem,
                           const MultiplyAddOperands &operands) {
  StringRef signs = operands.rowsUnsigned != operands.columnsUnsigned ? "us"
                    : operands.rowsUnsigned                           ? "u"
                                                                      : "s";
  return neon::call(b, signs + stem, operands);
}

/// It reads the low halves of its operands' registers.
static Value emitLongFma(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands) {
  auto fill = [&](Value half) -> Value {
    return vector::ShuffleOp::create(b, half, half, {0, 1, 2, 3, 0, 1, 2, 3});
  };
  return neon::call(b, "fmlal",
                    {operands.sum, fill(operands.columns), fill(operands.rows),
                     false, false});
}

Value neon::emitBrainDot(ImplicitLocOpBuilder &b,
                         const MultiplyAddOperands &operands) {
  return call(b, "bfdot",
              {operands.sum, operands.columns, operands.rows, false, false});
}

/// Each 128 bits of a scalable vector take the same two rows.
static MultiplyAddOperands repeatRows(ImplicitLocOpBuilder &b,
                                      MultiplyAddOperands operands) {
  auto type = cast<VectorType>(operands.columns.getType());
  if (!type.isScalable())
    return operands;
  Value first = vector::ScalableInsertOp::create(
      b, operands.rows, LLVM::PoisonOp::create(b, type), 0);
  operands.rows = LLVM::CallIntrinsicOp::create(
                      b, type, b.getStringAttr("llvm.aarch64.sve.dupq.lane"),
                      ValueRange{first, arith::ConstantIntOp::create(b, 0, 64)})
                      .getResult(0);
  return operands;
}

Value neon::emitBrainMatrixMultiply(ImplicitLocOpBuilder &b,
                                    const MultiplyAddOperands &operands) {
  return call(b, "bfmmla", repeatRows(b, operands));
}

/// Only the second operand can be one lane of a register, so the rows go there
/// where their signedness allows.
Value neon::emitDot(ImplicitLocOpBuilder &b,
                    const MultiplyAddOperands &operands) {
  if (operands.rowsUnsigned && !operands.columnsUnsigned)
    return callIntrinsic(b, "dot", operands);
  return callIntrinsic(b, "dot",
                       {operands.sum, operands.columns, operands.rows,
                        operands.columnsUnsigned, operands.rowsUnsigned});
}

Value neon::emitOffsetDot(ImplicitLocOpBuilder &b,
                          const MultiplyAddOperands &operands) {
  return emitDot(b, {operands.sum, operands.rows, flipSign(b, operands.columns),
                     operands.rowsUnsigned, operands.rowsUnsigned});
}

/// An unsigned byte is its low seven bits, minus its top bit read as signed.
static Value emitSplitDot(ImplicitLocOpBuilder &b,
                          const MultiplyAddOperands &operands) {
  Value unsignedBytes =
      operands.rowsUnsigned ? operands.rows : operands.columns;
  Value signedBytes = operands.rowsUnsigned ? operands.columns : operands.rows;
  auto multiplyBits = [&](Value sum, int8_t bits) {
    Value mask = arith::ConstantOp::create(
        b, DenseElementsAttr::get(cast<VectorType>(unsignedBytes.getType()),
                                  bits));
    return callIntrinsic(b, "dot",
                         {sum, arith::AndIOp::create(b, unsignedBytes, mask),
                          signedBytes, false, false});
  };
  Value low = multiplyBits(operands.sum, INT8_MAX);
  Value zero =
      arith::ConstantOp::create(b, b.getZeroAttr(operands.sum.getType()));
  return arith::SubIOp::create(b, low, multiplyBits(zero, INT8_MIN));
}

Value neon::emitMatrixMultiply(ImplicitLocOpBuilder &b,
                               const MultiplyAddOperands &operands) {
  return callIntrinsic(b, "mmla", repeatRows(b, operands));
}

bool neon::areOrderedBytes(const Products &products) {
  return areBytes(products) &&
         (products.rowsUnsigned || !products.columnsUnsigned);
}

static constexpr Unit kNeon = {"NEON"};

// clang-format off
static constexpr Core kCores[] = {
    // name          L1    L2  multiply load  SVE
    {"a64fx",        64, 2048, 256, 256, 1024},
    {"apple-m",     128, 4096, 512, 384},
    {"cortex-a7",    32,  256, 256, 256,  256},
    {"cortex-x",     64, 1024, 512, 384,  512},
    {"grace",        64, 1024, 512, 384,  512},
    {"neoverse-n",   64, 1024, 256, 256,  256},
    {"neoverse-v",   64, 1024, 512, 384,  512}};

void fuse::addNeon(Machine &machine) {
  const Target &target = machine.target;
  if (!target.getTriple().isAArch64())
    return;
  machine.hasLaneOperands = true;
  machine.hasInterleavingStores = true;
  machine.widensInMultipliers = true;
  machine.setCore(kCores, /*ports=*/4);
  // A load of two vectors takes three of the slots that feed four pipes.
  if (machine.multipliesPerCycle == 4 && target.has("sve2"))
    machine.tuningFeatures = "+slow-paired-128";
  machine.units.push_back(machine.loopUnit = &kNeon);

  // name, unit, types, bits, group, cost, temporaries, emitter
  if (target.has("neon"))
    machine.add({"fma",       &kNeon, areFloats,       0, 1, 1.0, 1, emitFma});
  if (target.has("fp16fml"))
    // Its lanes come from half of the registers, which costs some moves.
    machine.add({"fmlal",     &kNeon, areHalves,      16, 1, 1.1, 1, emitLongFma});
  if (target.has("bf16")) {
    machine.add({"bfdot",     &kNeon, areBrainHalves, 16, 2, 1.0, 1, neon::emitBrainDot});
    machine.add({"bfmmla",    &kNeon, areBrainHalves, 16, 4, 1.0, 1, neon::emitBrainMatrixMultiply, /*rowsPerVector=*/2});
  }
  if (target.has("dotprod")) {
    machine.add({"dot",       &kNeon, areLikeBytes,    8, 4, 1.0, 1, neon::emitDot});
    // The next one is always faster, but stored schedules name this one.
    machine.add({"split_dot", &kNeon, areMixedBytes,   8, 4, 3.0, 6, emitSplitDot});
    machine.add({"offset_dot", &kNeon, areMixedBytes,  8, 4, 1.2, 2, neon::emitOffsetDot,
                 /*rowsPerVector=*/1, /*offsetsColumns=*/true});
  }
  if (target.has("i8mm")) {
    machine.add({"usdot",     &kNeon, areMixedBytes,   8, 4, 1.0, 1, neon::emitDot});
    machine.add({"mmla",      &kNeon, neon::areOrderedBytes, 8, 8, 1.0, 1, neon::emitMatrixMultiply, /*rowsPerVector=*/2});
  }
}
// clang-format on
