//===- RowBuilder.h - Builds passes over the rows of a tensor -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_ROWBUILDER_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_ROWBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Creates `linalg.generic`s over one shape, whose rows run along one axis.
/// Bodies compute in f32 where the elements are narrower floats. A value for
/// each row keeps the shape's rank, with size 1 along the axis.
class RowBuilder {
public:
  /// A tensor, and the map from the shape's dimensions to its own.
  struct Operand {
    Value tensor;
    AffineMap map;
  };
  /// Computes a scalar, with the builder that the constructor took, from one
  /// element of each operand. Null stands for the only operand's element.
  using Body = function_ref<Value(ValueRange)>;

  /// `axis` counts from the end if it is negative.
  RowBuilder(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
             int64_t axis, Type elementType);
  /// Takes the shape and the element type of `tensor`.
  RowBuilder(ImplicitLocOpBuilder &b, Value tensor, int64_t axis);

  /// Makes reductions write to `tensor`, so that those in a loop allocate
  /// nothing.
  void setRowStorage(Value tensor) { rowStorage = tensor; }

  Type getComputeType() const { return computeType; }
  Value createConstant(double value) const;
  /// The number of elements in a row, as a float.
  Value createRowLength() const;
  /// An operand that has the whole shape.
  Operand whole(Value tensor) const;

  /// Combines the values of `body` along each row.
  Operand reduce(arith::AtomicRMWKind kind, ArrayRef<Operand> inputs,
                 Body body = nullptr) const;
  /// Returns the values of `body`, and the sum of each row of them.
  std::pair<Operand, Operand> mapAndSum(ArrayRef<Operand> inputs,
                                        Body body) const;
  /// Returns the sum of each row of the values of `body`, and that of their
  /// squares.
  std::pair<Operand, Operand> sumWithSquares(ArrayRef<Operand> inputs,
                                             Body body) const;
  /// Applies `body` to each element, and rounds to `type`.
  Value map(Type type, ArrayRef<Operand> inputs, Body body = nullptr) const;
  /// Applies `body` once for each row of `inputs`, and rounds to `type`.
  Operand mapRows(Type type, ArrayRef<Operand> inputs,
                  Body body = nullptr) const;

private:
  AffineMap getRowMap() const;
  SmallVector<OpFoldResult> getRowSizes() const;
  Operand createRowInit(arith::AtomicRMWKind kind) const;
  Value resize(Value scalar, Type type) const;
  /// Gives the new element of each init, from a value of the body and their old
  /// elements.
  using Update = function_ref<SmallVector<Value>(Value, ValueRange)>;
  /// The loop along the rows has the kind `alongRows`.
  ValueRange createGeneric(ArrayRef<Operand> inputs, ArrayRef<Operand> inits,
                           utils::IteratorType alongRows, Body body,
                           Update update) const;

  ImplicitLocOpBuilder &b;
  SmallVector<OpFoldResult> sizes;
  unsigned axis;
  Type computeType;
  Value rowStorage;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_ROWBUILDER_H
