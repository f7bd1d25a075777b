//===- Summand.h - What a linalg op adds to its init ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_LINALGTOFUSE_SUMMAND_H
#define FUSE_LIB_CONVERSION_LINALGTOFUSE_SUMMAND_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse {

/// A product of scalars in the body of a linalg op. It depends on one tensor at
/// most, and on parameters that use no other loops than that does.
struct Term {
  /// Copies the ops that compute the term, with `elements` in the place of the
  /// tensor's and the parameters'.
  Value clone(OpBuilder &builder, ValueRange elements) const;

  linalg::LinalgOp op;
  Value value;
  /// Null if the term is the same everywhere.
  OpOperand *operand;
  SmallVector<OpOperand *> parameters = {};
  /// What else `value` is multiplied by.
  SmallVector<Value> scales = {};
};

/// The body of a linalg op, seen as `init + scales... * lhs * rhs`. The scales
/// do not change along the sum.
struct Summand {
  /// Takes `arith` products, sums and differences in any order, and `math.fma`.
  static std::optional<Summand> match(linalg::LinalgOp op);

  Term lhs, rhs;
  SmallVector<Term> scales;
  bool isNegated = false;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_LINALGTOFUSE_SUMMAND_H
