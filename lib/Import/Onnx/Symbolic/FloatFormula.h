//===- FloatFormula.h - Floats in terms of a model's named sizes ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FLOATFORMULA_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FLOATFORMULA_H

#include "Import/Onnx/Symbolic/Size.h"
#include "mlir/IR/Builders.h"

namespace mlir::fuse::importer {

// A float that is known at import is held in a `Size`. A constant is the bits
// of its value as a double. Any other is an f32 or f64, and is one atom with a
// `FloatFormula`, which the compiled code evaluates with the model's roundings.

APFloat roundFloat(Type type, double value);
/// The constant that stands for `value`, rounded to the float `type`.
Size encodeFloat(Type type, double value);
double decodeFloat(const Size &constant);

/// Whether floats of `type` can depend on sizes.
inline bool holdsFormulas(Type type) { return type.isF32() || type.isF64(); }

enum class FloatOp {
  // From floats to a float.
  Abs,
  Add,
  Ceil,
  Div,
  Exp,
  Floor,
  Log,
  Max,
  Min,
  Mul,
  Pow,
  Rem,
  Round,
  Sqrt,
  Sub,
  // From floats to 0 or 1.
  Equal,
  Less,
  /// From 0 or 1 and two floats.
  Select,
  /// From the other one of f32 and f64.
  Convert,
  FromInteger,
  /// Truncates. NaN gives 0.
  ToInteger
};

struct FloatFormula {
  /// A quotient of integers, with a positive denominator.
  struct Fraction {
    Size numerator, denominator = 1;
  };

  FloatOp op;
  /// The type of the result if that is a float, and else of the operands.
  Type type;
  Shape operands;
  /// A fraction that rounds up and down to the same integers as the result. It
  /// lets `ceil(n / 2.0)` become an integer formula, which can be reasoned
  /// about.
  std::optional<Fraction> fraction;
};

/// Applies `op`, with `type` as in `FloatFormula`. The conversions are only for
/// operands that are not constant.
Size applyFloatOp(FloatOp op, Type type, ArrayRef<Size> operands);

/// Creates the scalar ops of `formula`, with an `index` for any integer.
/// `getIndex` gives the value of an operand that is an integer or a formula.
Value createFloatOp(ImplicitLocOpBuilder &builder, const FloatFormula &formula,
                    function_ref<Value(const Size &)> getIndex);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FLOATFORMULA_H
