//===- Combiner.h - How a reduction joins its elements --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_COMBINER_H
#define FUSE_LIB_CODEGEN_COMMON_COMBINER_H

#include "CodeGen/Common/Lanes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::fuse {

/// The associative op by which a linalg op folds values into one of its inits.
class Combiner {
public:
  /// Succeeds if the body uses `init` for nothing else, so that lanes can
  /// reduce on their own.
  static std::optional<Combiner> match(linalg::LinalgOp op, OpOperand &init);

  bool worksOnScalableVectors() const {
    return kind != vector::CombiningKind::MUL;
  }

  bool isFloatSum() const {
    return kind == vector::CombiningKind::ADD &&
           isa<FloatType>(neutral.getType());
  }

  TypedAttr getNeutral() const { return neutral; }
  /// A vector that changes nothing that it is combined with.
  Value createNeutral(ImplicitLocOpBuilder &b, const Lanes &lanes) const;
  Value combine(ImplicitLocOpBuilder &b, Value lhs, Value rhs) const;
  /// Combines the parts of a fixed vector into one of `count` lanes.
  Value narrow(ImplicitLocOpBuilder &b, Value vector, int64_t count) const;
  Value reduceLanes(ImplicitLocOpBuilder &b, Value vector) const;

  /// The combiner of a sum of this type.
  static Combiner getSum(Type type);

private:
  Combiner(vector::CombiningKind kind, TypedAttr neutral)
      : kind(kind), neutral(neutral) {}

  vector::CombiningKind kind;
  TypedAttr neutral;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_COMBINER_H
