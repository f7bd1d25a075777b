//===- Builder.h - Builds IR for tensors of symbolic shapes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_BUILDER_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_BUILDER_H

#include "Import/Onnx/Symbolic/Tensor.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::fuse::importer {

class Symbols;

/// An error that has been recorded, as whichever type a function returns.
struct Failure {
  operator LogicalResult() const { return failure(); }
  operator Tensor() const { return {}; }
  template <typename T>
  operator FailureOr<T>() const {
    return failure();
  }
};

/// Appends ops to the imported function, at the location of the current node.
///
/// A null `Tensor` stands for an error that has been recorded. The methods that
/// return a tensor pass a null operand on, so only the end of a chain of calls
/// needs a check. The ops of each node are verified, and a verifier's message
/// becomes the node's error: importers need not repeat those checks.
class Builder : public ImplicitLocOpBuilder {
public:
  /// Appends to `body`, whose arguments are the inputs, and starts with checks
  /// of what is known about `symbols`.
  Builder(Location loc, Block &body, Symbols &symbols);

  /// Records an error, unless there is one already. The importer adds the names
  /// of the file and the node. Sizes and types can be printed.
  template <typename... Values>
  Failure fail(const char *format, Values &&...values) {
    if (error.empty())
      error = llvm::formatv(format, std::forward<Values>(values)...).str();
    return {};
  }
  StringRef getError() const { return error; }
  std::string takeError() { return std::exchange(error, {}); }

  //===--------------------------------------------------------------------===//
  // Sizes
  //===--------------------------------------------------------------------===//

  /// An `index`, or a float for the formula of one. Equal sizes give the same
  /// value.
  Value getIndex(const Size &size);
  /// An attribute for a constant, and `getIndex` otherwise.
  OpFoldResult getMixed(const Size &size);
  SmallVector<OpFoldResult> getMixed(ArrayRef<Size> sizes);

  /// The size that both must be. Fails, with `what` ("the inner sizes") as the
  /// subject, if they cannot be equal, and leaves to run time what is open.
  FailureOr<Size> unify(const Size &lhs, const Size &rhs, const Twine &what);
  /// Likewise requires that `lhs <= rhs`, which `message` says in words.
  LogicalResult requireAtMost(const Size &lhs, const Size &rhs,
                              const Twine &message);
  /// Likewise requires that `size` is `target` or 1.
  LogicalResult requireBroadcastsTo(const Size &size, const Size &target,
                                    const Twine &what);
  /// NumPy's broadcasting, in which a dynamic size stretches too if it is 1.
  FailureOr<Shape> broadcastShapes(ArrayRef<Size> lhs, ArrayRef<Size> rhs);
  FailureOr<Shape> broadcastShapes(ArrayRef<Tensor> tensors);

  //===--------------------------------------------------------------------===//
  // Values
  //===--------------------------------------------------------------------===//

  /// `tensor`, which is not null, as an SSA value.
  Value getValue(const Tensor &tensor);
  /// The tensor `value`, cast if its type has other static sizes than `shape`.
  Tensor wrap(Value value, ArrayRef<Size> shape);
  Value createEmpty(ArrayRef<Size> shape, Type elementType);

  /// Creates an op with one result, of the given shape and element type.
  template <typename OpTy>
  Tensor createOp(ArrayRef<Size> shape, Type elementType,
                  ArrayRef<Tensor> operands,
                  ArrayRef<NamedAttribute> attributes = {}) {
    return createOp(OpTy::getOperationName(), shape, elementType, operands,
                    attributes);
  }

  /// Creates a graph op that broadcasts its operands, unless its result can be
  /// told at import. The element type defaults to that of the last operand.
  template <typename OpTy>
  Tensor createElementwise(ArrayRef<Tensor> operands, Type elementType = {},
                           ArrayRef<NamedAttribute> attributes = {}) {
    return createElementwise(OpTy::getOperationName(), operands, elementType,
                             attributes);
  }

  /// Computes the scalar to yield from the block's arguments, with the builder
  /// that it is given. It may call `getValue` and `getIndex`, whose ops land
  /// before the generic. `arith` takes no unsigned type: `widen` such tensors.
  using BodyFn = function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

  /// A `linalg.generic` with a parallel loop for each dimension of `shape`.
  /// `maps` index `inputs`, and `body` gets one element of each.
  Tensor createGeneric(ArrayRef<Size> shape, Type elementType,
                       ArrayRef<Tensor> inputs, ArrayRef<AffineMap> maps,
                       BodyFn body);
  /// Likewise, over the shape that `inputs` broadcast to.
  Tensor createMap(Type elementType, ArrayRef<Tensor> inputs, BodyFn body);

  //===--------------------------------------------------------------------===//
  // Data movement, done at import where the elements are known
  //===--------------------------------------------------------------------===//

  /// The tensor of a `shape` with a static size of 0.
  Tensor getEmpty(ArrayRef<Size> shape, Type elementType);
  Tensor reshape(const Tensor &input, ArrayRef<Size> shape);
  /// `input` with rank 0. Fails, with `what` as the subject, unless it has one
  /// element.
  Tensor getScalar(const Tensor &input, StringRef what);
  Tensor transpose(const Tensor &input, ArrayRef<int64_t> permutation);
  Tensor broadcast(const Tensor &input, ArrayRef<Size> shape);
  /// The part of a broadcast to `shape` that graph ops and indexing maps cannot
  /// do: repeats `input` along each dynamic size that turns out to be 1.
  Tensor stretch(const Tensor &input, ArrayRef<Size> shape);
  SmallVector<Tensor> stretchAll(ArrayRef<Tensor> inputs, ArrayRef<Size> shape);
  /// The caller keeps it within bounds. Steps may be negative.
  Tensor slice(const Tensor &input, ArrayRef<Size> starts, ArrayRef<Size> sizes,
               ArrayRef<int64_t> steps);
  /// `size` elements from `start` along one axis.
  Tensor slice(const Tensor &input, int64_t axis, const Size &start,
               const Size &size);
  /// `axis` is one of the first input's.
  Tensor concat(ArrayRef<Tensor> inputs, int64_t axis);

  /// Surrounds `input` with the one element of `filler`. Widths are not
  /// negative.
  Tensor pad(const Tensor &input, ArrayRef<Size> low, ArrayRef<Size> high,
             const Tensor &filler);
  /// The integers from `start` on, along the only dimension that is not 1.
  Tensor count(const Size &start, ArrayRef<Size> shape, Type elementType);
  /// The unsigned elements of `bits` bits that are packed in `bytes`, whose
  /// last dimension grows to hold them.
  Tensor unpack(const Tensor &bytes, unsigned bits);

  /// As `fuse.cast`; nothing if the type is right already.
  Tensor convert(const Tensor &input, Type elementType);

private:
  Tensor createOp(StringRef name, ArrayRef<Size> shape, Type elementType,
                  ArrayRef<Tensor> operands,
                  ArrayRef<NamedAttribute> attributes);
  Tensor createElementwise(StringRef name, ArrayRef<Tensor> operands,
                           Type elementType,
                           ArrayRef<NamedAttribute> attributes);
  /// From `loops` to the dimensions of a `shape` that is stretched to them.
  AffineMap getBroadcastMap(ArrayRef<Size> shape, ArrayRef<Size> loops);
  FailureOr<Size> broadcastSizes(const Size &lhs, const Size &rhs,
                                 const Twine &what);
  void assertSymbols();
  void assertBroadcastsTo(const Size &size, const Size &target,
                          const Twine &what);
  Value replaceOne(const Size &size, Value replacement);
  void assertSizes(arith::CmpIPredicate predicate, Value lhs, Value rhs,
                   const Twine &message);
  Value readSymbol(unsigned index);
  Value createIndex(const Size &size);
  Value createIndex(const Size::Atom &atom);
  Value createKnown(const Tensor &tensor);

  Symbols &symbols;
  /// Sizes and their checks depend only on the inputs. They come first, so that
  /// they stand between no two ops that could be fused.
  ImplicitLocOpBuilder prologue;
  std::string error;
  /// The results of `getIndex`, by their text.
  llvm::StringMap<Value> indices;
  DenseSet<std::tuple<arith::CmpIPredicate, Value, Value>> checks;
  /// The results of `replaceOne`.
  DenseMap<std::pair<Value, Value>, Value> replacedOnes;
};

/// In the body of a generic: turns the integer `position`, which counts from
/// the end if it is negative, into an `index`, and asserts that it is below
/// `size`.
Value createCheckedIndex(ImplicitLocOpBuilder &body, Value position,
                         Value size);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_BUILDER_H
