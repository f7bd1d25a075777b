//===- Decoding.cpp - What a decoder computes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Decoding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

Value fuse::cloneScalar(OpBuilder &builder, Block &body, Value scalar,
                        IRMapping &mapping) {
  if (scalar.getParentBlock() != &body || mapping.contains(scalar))
    return mapping.lookupOrDefault(scalar);
  Operation *op = scalar.getDefiningOp();
  assert(op && "the mapping holds the arguments");
  for (Value operand : op->getOperands())
    cloneScalar(builder, body, operand, mapping);
  Operation *copy = builder.clone(*op, mapping);
  // The copy stays, since the builder's listener has heard of it.
  if (SmallVector<Value> folded;
      succeeded(builder.tryFold(copy, folded)) && !folded.empty())
    mapping.map(op->getResults(), folded);
  return mapping.lookup(scalar);
}

Value fuse::cloneDecoder(OpBuilder &builder, Block &decoder,
                         ValueRange elements) {
  IRMapping mapping;
  mapping.map(decoder.getArguments(), elements);
  return cloneScalar(builder, decoder, decoder.back().getOperand(0), mapping);
}

namespace {
/// An integer, and how a chain of casts that keep its value reads it.
struct Widening {
  Value source;
  bool isUnsigned;
};
} // namespace

static std::optional<Widening> matchWidening(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::ExtFOp>(op))
    return matchWidening(op->getOperand(0));
  if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp, arith::SIToFPOp,
                       arith::UIToFPOp>(op))
    return std::nullopt;
  bool isUnsigned = isa<arith::ExtUIOp, arith::UIToFPOp>(op);
  std::optional<Widening> inner = matchWidening(op->getOperand(0));
  if (inner && (inner->isUnsigned || !isUnsigned))
    return inner;
  return Widening{op->getOperand(0), isUnsigned};
}

std::optional<AffineDecoding> AffineDecoding::match(Block &decoder) {
  Value stored = decoder.getArgument(0);
  DenseSet<Value> varying = {stored};
  for (Operation &op : decoder)
    if (llvm::any_of(op.getOperands(),
                     [&](Value operand) { return varying.contains(operand); }))
      varying.insert_range(op.getResults());

  AffineDecoding affine;
  affine.decoder = &decoder;
  for (Value value = decoder.back().getOperand(0); varying.contains(value);) {
    if (std::optional<Widening> widening = matchWidening(value);
        widening && widening->source == stored) {
      affine.storedUnsigned = widening->isUnsigned;
      // A difference in fewer bits than a sum has must not wrap.
      auto type = dyn_cast_if_present<IntegerType>(
          affine.zero ? affine.zero.getType() : Type());
      if (type && type.getWidth() < 32 && !affine.isZeroStorable())
        break;
      return affine;
    }
    Operation *op = value.getDefiningOp();
    if (isa_and_present<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp,
                        arith::SIToFPOp>(op)) {
      value = op->getOperand(0);
    } else if (isa_and_present<arith::MulFOp>(op) && !affine.zero) {
      unsigned side = varying.contains(op->getOperand(1));
      if (varying.contains(op->getOperand(1 - side)))
        break;
      affine.scales.push_back(op->getOperand(1 - side));
      value = op->getOperand(side);
    } else if (isa_and_present<arith::SubFOp, arith::SubIOp>(op) &&
               !affine.zero && !varying.contains(op->getOperand(1))) {
      affine.zero = op->getOperand(1);
      value = op->getOperand(0);
    } else {
      break;
    }
  }
  return std::nullopt;
}

std::optional<AffineDecoding> AffineDecoding::match(GemmOp gemm,
                                                    unsigned factor) {
  if (Block *decoder = gemm.getDecoder(factor))
    return gemm.isUnsigned(factor) ? std::nullopt : match(*decoder);
  if (!gemm.getDecodedType(factor).isInteger())
    return std::nullopt;
  AffineDecoding affine;
  affine.storedUnsigned = gemm.isUnsigned(factor);
  return affine;
}

std::optional<int64_t> AffineDecoding::getConstantZero() const {
  if (!zero)
    return 0;
  if (APInt integer;
      matchPattern(zero, m_ConstantInt(&integer)) && integer.isSignedIntN(24))
    return integer.getSExtValue();
  if (FloatAttr real; matchPattern(zero, m_Constant(&real)))
    if (double number = real.getValueAsDouble();
        number == std::trunc(number) && std::abs(number) < 0x1p23)
      return static_cast<int64_t>(number);
  return std::nullopt;
}

bool AffineDecoding::isZeroStorable() const {
  if (!zero)
    return true;
  Type stored = decoder->getArgument(0).getType();
  unsigned bits = stored.getIntOrFloatBitWidth();
  if (std::optional<int64_t> number = getConstantZero())
    return storedUnsigned ? llvm::isUIntN(bits, *number)
                          : llvm::isIntN(bits, *number);
  std::optional<Widening> widening = matchWidening(zero);
  return widening && widening->source.getType() == stored &&
         widening->isUnsigned == storedUnsigned;
}

bool AffineDecoding::isScalePositive() const {
  return llvm::all_of(scales, [](Value scale) {
    APFloat number(0.0);
    return matchPattern(scale, m_ConstantFloat(&number)) &&
           number.isFiniteNonZero() && !number.isNegative();
  });
}

Value AffineDecoding::clone(ImplicitLocOpBuilder &b, Value scalar,
                            ValueRange parameters, Type type) const {
  IRMapping mapping;
  mapping.map(decoder->getArguments().drop_front(), parameters);
  // An integer need not go through a float to become an integer.
  std::optional<Widening> widening = matchWidening(scalar);
  Widening start =
      widening && type.isInteger() ? *widening : Widening{scalar, false};
  return convertScalarToDtype(b, b.getLoc(),
                              cloneScalar(b, *decoder, start.source, mapping),
                              type, start.isUnsigned);
}

Value AffineDecoding::createZero(ImplicitLocOpBuilder &b, ValueRange parameters,
                                 Type type) const {
  std::optional<int64_t> number = getConstantZero();
  if (!number)
    return clone(b, zero, parameters, type);
  if (type.isInteger())
    return arith::ConstantOp::create(
        b, b.getIntegerAttr(type, APInt(64, *number, /*isSigned=*/true)
                                      .trunc(type.getIntOrFloatBitWidth())));
  return arith::ConstantOp::create(
      b, b.getFloatAttr(type, static_cast<double>(*number)));
}

Value AffineDecoding::createScale(ImplicitLocOpBuilder &b,
                                  ValueRange parameters, Type type) const {
  Value product;
  for (Value scale : scales) {
    Value factor = clone(b, scale, parameters, type);
    product = product ? b.createOrFold<arith::MulFOp>(product, factor) : factor;
  }
  return product ? product : arith::ConstantOp::create(b, b.getOneAttr(type));
}
