//===- Expr.h - Formulas that build arith ops -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_MATH_EXPR_H
#define FUSE_LIB_CODEGEN_COMMON_MATH_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

#include <cstdint>
#include <variant>

namespace mlir::fuse {

/// Where a formula's ops go, and whether they may include `math.fma`.
struct ExprContext {
  OpBuilder &builder;
  Location loc;
  bool hasFma;
};

/// A scalar or vector value whose operators build ops, so that numerical code
/// reads as it would in C. Integers are unsigned and wrap.
class Expr {
public:
  Expr(const ExprContext &context, Value value)
      : context(&context), value(value) {}

  Value getValue() const { return value; }
  Type getElementType() const;
  bool hasFma() const { return context->hasFma; }
  bool isFloat() const { return isa<FloatType>(getElementType()); }
  bool isF32() const { return getElementType().isF32(); }

  /// The stored bits of this float's significand, and its exponent's bias.
  unsigned getFractionWidth() const;
  int getExponentBias() const;

  /// A constant of this value's type.
  Expr floatConstant(double number) const;
  Expr intConstant(uint64_t number) const;

  /// Builds an op with this value as its first operand.
  template <typename OpTy, typename... Rest>
  Expr apply(Rest... rest) const {
    return create<OpTy>(value, rest.getValue()...);
  }
  /// Builds a cast to the same shape of another element type.
  template <typename OpTy>
  Expr cast(Type elementType) const {
    return create<OpTy>(withElementType(elementType), value);
  }
  /// Builds any op in this value's context.
  template <typename OpTy, typename... Args>
  Expr create(Args... args) const {
    return {*context, OpTy::create(context->builder, context->loc, args...)};
  }

  /// The same bits as an integer, and as an f32 or f64.
  Expr asBits() const;
  Expr asFloat() const;
  /// This number as a float or an integer of `width` bits, 32 or 64 for floats.
  Expr toFloat(unsigned width) const;
  Expr toInt(unsigned width) const;

private:
  Type withElementType(Type elementType) const;

  const ExprContext *context;
  Value value;
};

/// An operand that may also be a literal, which takes the other operand's type.
class Term {
public:
  Term(Expr expr) : content(expr) {}
  Term(double number) : content(number) {}
  Term(int number) : content(static_cast<uint64_t>(number)) {}
  Term(uint64_t number) : content(number) {}

  Expr like(Expr other) const;

private:
  std::variant<Expr, double, uint64_t> content;
};

Expr operator+(Expr a, Term b);
Expr operator-(Expr a, Term b);
Expr operator*(Expr a, Term b);
Expr operator/(Expr a, Term b);
Expr operator-(double a, Expr b);
Expr operator/(double a, Expr b);
Expr operator-(Expr a);

Expr operator&(Expr a, Term b);
Expr operator|(Expr a, Term b);
Expr operator^(Expr a, Term b);
Expr operator<<(Expr a, unsigned count);
Expr operator>>(Expr a, unsigned count);

/// As in C, only `!=` holds for NaN. Integers compare as signed, which every
/// instruction set can do.
Expr operator==(Expr a, Term b);
Expr operator!=(Expr a, Term b);
Expr operator<(Expr a, Term b);
Expr operator>(Expr a, Term b);
Expr isNaN(Expr x);

Expr select(Expr condition, Term ifTrue, Expr ifFalse);
Expr abs(Expr x);
Expr copySign(Expr magnitude, Expr sign);

/// These keep NaN.
Expr atLeast(Expr x, double low);
Expr atMost(Expr x, double high);
Expr clamp(Expr x, double low, double high);

/// a * b + c, rounded once if the target can.
Expr mulAdd(Expr a, Term b, Term c);

/// Evaluates a polynomial whose coefficients start with the constant term.
Expr polynomial(Expr x, ArrayRef<double> coefficients);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_MATH_EXPR_H
