//===- Index.h - Index arithmetic and loops that fold ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_INDEX_H
#define FUSE_LIB_CODEGEN_COMMON_INDEX_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

#include <optional>

namespace mlir::fuse {

/// A size, stride or position: a constant, or an SSA value of type `index`.
/// Arithmetic folds constants and otherwise inserts ops through the value's
/// builder, so that one piece of code serves static and dynamic shapes.
class Index {
public:
  Index(int64_t constant = 0) : constant(constant) {}
  Index(ImplicitLocOpBuilder &builder, OpFoldResult value);

  bool isConstant() const { return !value; }
  bool is(int64_t other) const { return isConstant() && constant == other; }
  /// The constant, or `ShapedType::kDynamic`.
  int64_t getStatic() const;
  /// The constant of `min(x, constant)`, the bound that `withUpperBound` gave,
  /// or
  /// else this. The size of a block's buffer must not depend on the block.
  Index getUpperBound() const;
  Index withUpperBound(Index bound) const;
  /// Whether both are known to be equal.
  bool isSame(Index other) const {
    return value == other.value && constant == other.constant;
  }

  Value getValue(ImplicitLocOpBuilder &b) const;
  OpFoldResult getFoldResult(Builder &b) const;

  friend Index operator+(Index lhs, Index rhs);
  friend Index operator-(Index lhs, Index rhs);
  friend Index operator*(Index lhs, Index rhs);
  /// Division and remainder take no negative numbers.
  friend Index operator/(Index lhs, Index rhs);
  friend Index operator%(Index lhs, Index rhs);
  friend Index min(Index lhs, Index rhs);
  friend Index max(Index lhs, Index rhs);

private:
  template <typename OpTy>
  static Index create(Index lhs, Index rhs);

  ImplicitLocOpBuilder *builder = nullptr;
  Value value;
  int64_t constant = 0;
};

Index min(Index lhs, Index rhs);
Index max(Index lhs, Index rhs);

inline Index ceilDiv(Index lhs, Index rhs) { return (lhs + (rhs - 1)) / rhs; }
inline Index roundUp(Index lhs, Index rhs) { return ceilDiv(lhs, rhs) * rhs; }
inline Index roundDown(Index lhs, Index rhs) { return lhs / rhs * rhs; }

using Values = SmallVector<Value>;

/// A stretch of a loop.
struct Span {
  Index begin;
  Index size;
};

/// Emits a loop that carries `inits`. One that is known to run once or never
/// leaves no `scf.for`.
Values emitLoop(ImplicitLocOpBuilder &b, Index begin, Index end, Index step,
                ValueRange inits, function_ref<Values(Index, ValueRange)> body);
void emitLoop(ImplicitLocOpBuilder &b, Index begin, Index end, Index step,
              function_ref<void(Index)> body);

/// Emits one loop from 0 for each size, the first outermost.
Values emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                    ValueRange inits,
                    function_ref<Values(ArrayRef<Index>, ValueRange)> body);
void emitLoopNest(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes,
                  function_ref<void(ArrayRef<Index>)> body);

/// Emits one loop over each span of `box`, the first outermost.
void forEachPoint(ImplicitLocOpBuilder &b, ArrayRef<Span> box,
                  function_ref<void(ArrayRef<Index>)> body);

/// Cuts `range` into blocks, of which the last may be short.
void forEachBlock(ImplicitLocOpBuilder &b, Span range, int64_t block,
                  function_ref<void(Span)> body);

/// Emits `body` to run if `lhs < rhs`. Otherwise the result is `fallback`.
Values emitIfLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs,
                  ValueRange fallback, function_ref<Values()> body);
void emitIfLess(ImplicitLocOpBuilder &b, Index lhs, Index rhs,
                function_ref<void()> body);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_INDEX_H
