//===- Tensor.h - The values of a graph that is being imported ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_TENSOR_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_TENSOR_H

#include "Import/Onnx/Symbolic/FloatFormula.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

#include <functional>

namespace mlir::fuse::importer {

/// The most elements of a tensor that are computed at import.
constexpr int64_t kMaxKnownElements = 1024;
constexpr int64_t kMaxRank = 16;
/// The length of the longest shape or list of pads. Costly formulas are made
/// only for tensors this short, since a kernel suits the others better.
constexpr int64_t kMaxSizeList = 2 * kMaxRank;

class Builder;

/// A handle to an immutable value of the graph, with its symbolic shape. It is
/// a weight, a small tensor whose elements are known, or the result of an op.
/// The first two reach the IR only when `Builder::getValue` asks for them.
///
/// Its element type is one that graph ops take.
class Tensor {
public:
  Tensor() = default;
  /// `value` has the static sizes that `shape` has; see `Builder::wrap`.
  Tensor(Value value, ArrayRef<Size> shape);
  explicit Tensor(ElementsAttr weight);
  /// `elements` are in row-major order. A boolean is 0 or 1, and a float is as
  /// `FloatFormula.h` describes.
  Tensor(Type elementType, ArrayRef<Size> shape, std::vector<Size> elements);

  static Tensor getScalar(Type elementType, double value);
  /// An i64 tensor of rank 1.
  static Tensor getList(MLIRContext *context, ArrayRef<Size> elements);

  explicit operator bool() const { return storage != nullptr; }

  Type getElementType() const { return storage->elementType; }
  ArrayRef<Size> getShape() const { return storage->shape; }
  const Size &getSize(int64_t dim) const { return storage->shape[dim]; }
  int64_t getRank() const { return llvm::size(getShape()); }
  RankedTensorType getType() const;
  bool isFloat() const { return isa<FloatType>(getElementType()); }

  /// Whether the elements are known at import.
  bool isKnown() const { return storage->elements.has_value(); }
  ArrayRef<Size> getElements() const { return *storage->elements; }
  /// The element that broadcasts to `position`, which may have a higher rank.
  const Size &getElement(ArrayRef<int64_t> position) const;
  /// The only element, if there is just one and it is a constant.
  std::optional<double> getScalarValue() const;

  /// The first element, if the others are known to count up from it by one,
  /// along the only dimension that is not 1.
  const std::optional<Size> &getCountStart() const {
    return storage->countStart;
  }
  void setCountStart(std::optional<Size> start) {
    storage->countStart = std::move(start);
  }

  /// How to compute a tensor again in a stretched shape, from stretched
  /// operands. Only a tensor that is far larger than those has one, as
  /// attention's scores are. Stretching it directly would store it, and keep it
  /// from fusing.
  struct Recipe {
    std::function<Tensor(Builder &, ArrayRef<Size>)> compute;
    /// The length of the chain of ops that it repeats.
    unsigned depth = 1;
  };
  void setRecipe(Recipe recipe) { storage->recipe = std::move(recipe); }

private:
  friend class Builder;

  struct Storage {
    Type elementType;
    Shape shape;
    Value value;
    ElementsAttr weight;
    std::optional<std::vector<Size>> elements;
    std::optional<Size> countStart;
    std::optional<Recipe> recipe;
  };
  std::shared_ptr<Storage> storage;
};

/// Whether `shape` is static and has few enough elements for them to be known.
bool isSmall(ArrayRef<Size> shape);

/// A known tensor of the small `shape`, with an element for each position.
Tensor tabulate(Type elementType, ArrayRef<Size> shape,
                function_ref<Size(ArrayRef<int64_t>)> getElement);

/// The known element that stands for `value`, wrapped to the integer `type`.
Size encodeInteger(Type type, int64_t value);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_TENSOR_H
