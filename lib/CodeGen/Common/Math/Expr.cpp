//===- Expr.cpp - Formulas that build arith ops ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Math/Expr.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::fuse {

static TypedAttr splat(Type type, TypedAttr element) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return DenseElementsAttr::get(shaped, element);
  return element;
}

static Type getFloatType(MLIRContext *context, unsigned width) {
  if (width == 32)
    return Float32Type::get(context);
  return Float64Type::get(context);
}

Type Expr::getElementType() const { return getElementTypeOrSelf(value); }

Type Expr::withElementType(Type elementType) const {
  if (auto shaped = dyn_cast<ShapedType>(value.getType()))
    return shaped.clone(elementType);
  return elementType;
}

unsigned Expr::getFractionWidth() const {
  return llvm::cast<FloatType>(getElementType()).getFPMantissaWidth() - 1;
}

int Expr::getExponentBias() const {
  return APFloat::semanticsMaxExponent(
      llvm::cast<FloatType>(getElementType()).getFloatSemantics());
}

Expr Expr::floatConstant(double number) const {
  return create<arith::ConstantOp>(
      splat(value.getType(), FloatAttr::get(getElementType(), number)));
}

Expr Expr::intConstant(uint64_t number) const {
  Type type = getElementType();
  APInt bits = APInt(64, number).zextOrTrunc(type.getIntOrFloatBitWidth());
  return create<arith::ConstantOp>(
      splat(value.getType(), IntegerAttr::get(type, bits)));
}

Expr Expr::asBits() const {
  return cast<arith::BitcastOp>(context->builder.getIntegerType(
      getElementType().getIntOrFloatBitWidth()));
}

Expr Expr::asFloat() const {
  return cast<arith::BitcastOp>(getFloatType(
      value.getContext(), getElementType().getIntOrFloatBitWidth()));
}

Expr Expr::toFloat(unsigned width) const {
  Type type = getFloatType(value.getContext(), width);
  if (!isFloat())
    return cast<arith::SIToFPOp>(type);
  if (type == getElementType())
    return *this;
  if (width > getElementType().getIntOrFloatBitWidth())
    return cast<arith::ExtFOp>(type);
  return cast<arith::TruncFOp>(type);
}

Expr Expr::toInt(unsigned width) const {
  Type type = context->builder.getIntegerType(width);
  if (width > getElementType().getIntOrFloatBitWidth())
    return cast<arith::ExtUIOp>(type);
  return cast<arith::TruncIOp>(type);
}

Expr Term::like(Expr other) const {
  if (const auto *number = std::get_if<double>(&content))
    return other.floatConstant(*number);
  if (const auto *number = std::get_if<uint64_t>(&content))
    return other.intConstant(*number);
  return std::get<Expr>(content);
}

template <typename FloatOp, typename IntOp>
static Expr applyByType(Expr a, Term b) {
  if (a.isFloat())
    return a.apply<FloatOp>(b.like(a));
  return a.apply<IntOp>(b.like(a));
}

Expr operator+(Expr a, Term b) {
  return applyByType<arith::AddFOp, arith::AddIOp>(a, b);
}
Expr operator-(Expr a, Term b) {
  return applyByType<arith::SubFOp, arith::SubIOp>(a, b);
}
Expr operator*(Expr a, Term b) {
  return applyByType<arith::MulFOp, arith::MulIOp>(a, b);
}
Expr operator/(Expr a, Term b) { return a.apply<arith::DivFOp>(b.like(a)); }
Expr operator-(double a, Expr b) { return b.floatConstant(a) - b; }
Expr operator/(double a, Expr b) { return b.floatConstant(a) / b; }
Expr operator-(Expr a) { return a.apply<arith::NegFOp>(); }

Expr operator&(Expr a, Term b) { return a.apply<arith::AndIOp>(b.like(a)); }
Expr operator|(Expr a, Term b) { return a.apply<arith::OrIOp>(b.like(a)); }
Expr operator^(Expr a, Term b) { return a.apply<arith::XOrIOp>(b.like(a)); }
Expr operator<<(Expr a, unsigned count) {
  return a.apply<arith::ShLIOp>(a.intConstant(count));
}
Expr operator>>(Expr a, unsigned count) {
  return a.apply<arith::ShRUIOp>(a.intConstant(count));
}

static Expr compare(Expr a, Term b, arith::CmpFPredicate floatPredicate,
                    arith::CmpIPredicate intPredicate) {
  Value rhs = b.like(a).getValue();
  if (a.isFloat())
    return a.create<arith::CmpFOp>(floatPredicate, a.getValue(), rhs);
  return a.create<arith::CmpIOp>(intPredicate, a.getValue(), rhs);
}

Expr operator==(Expr a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OEQ, arith::CmpIPredicate::eq);
}
Expr operator!=(Expr a, Term b) {
  return compare(a, b, arith::CmpFPredicate::UNE, arith::CmpIPredicate::ne);
}
Expr operator<(Expr a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OLT, arith::CmpIPredicate::slt);
}
Expr operator>(Expr a, Term b) {
  return compare(a, b, arith::CmpFPredicate::OGT, arith::CmpIPredicate::sgt);
}

Expr isNaN(Expr x) {
  return x.create<arith::CmpFOp>(arith::CmpFPredicate::UNO, x.getValue(),
                                 x.getValue());
}

Expr select(Expr condition, Term ifTrue, Expr ifFalse) {
  return condition.apply<arith::SelectOp>(ifTrue.like(ifFalse), ifFalse);
}

Expr abs(Expr x) { return x.apply<math::AbsFOp>(); }

Expr copySign(Expr magnitude, Expr sign) {
  return magnitude.apply<math::CopySignOp>(sign);
}

Expr atLeast(Expr x, double low) {
  return x.apply<arith::MaximumFOp>(x.floatConstant(low));
}

Expr atMost(Expr x, double high) {
  return x.apply<arith::MinimumFOp>(x.floatConstant(high));
}

Expr clamp(Expr x, double low, double high) {
  return atMost(atLeast(x, low), high);
}

Expr mulAdd(Expr a, Term b, Term c) {
  if (!a.hasFma())
    return a * b + c;
  Expr factor = b.like(a);
  return a.apply<math::FmaOp>(factor, c.like(a));
}

Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  Expr sum = x.floatConstant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = mulAdd(sum, x, coefficient);
  return sum;
}

} // namespace mlir::fuse
