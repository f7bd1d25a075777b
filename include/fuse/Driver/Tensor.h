//===- Tensor.h - Tensors in memory and in .npy files ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_TENSOR_H
#define FUSE_DRIVER_TENSOR_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>

namespace mlir::fuse {

/// A dense, row-major tensor of one of the C interface's element types.
/// Those of 2 and 4 bits are packed.
class Tensor {
public:
  /// Allocates a tensor of a static type, with unspecified contents.
  static llvm::Expected<Tensor> allocate(RankedTensorType type);

  RankedTensorType getType() const { return type; }
  int64_t getNumElements() const { return numElements; }
  MutableArrayRef<char> getBytes() { return buffer->getBuffer(); }
  ArrayRef<char> getBytes() const { return buffer->getBuffer(); }

  /// The element at a row-major position.
  double get(int64_t index) const;
  /// The element as text: an integer in full, a float to this many digits.
  std::string format(int64_t index, int digits) const;
  /// Sets an element. A float is rounded; an integer must fit.
  void set(int64_t index, double value);

  /// Fills the tensor with values that depend only on `seed`: floats from -1
  /// to 1, narrow integers of any value, and wide ones from 0 to 7. If they may
  /// be indices or masks, integers are 0 or 1.
  void fillRandomly(uint64_t seed, bool mayBeIndices = false);

  /// Returns a copy with another floating-point element type.
  llvm::Expected<Tensor> convert(FloatType elementType) const;
  /// Likewise between integers, unless one does not fit.
  llvm::Expected<Tensor> convertIntegers(IntegerType elementType) const;

private:
  Tensor() = default;

  RankedTensorType type;
  int64_t numElements = 0;
  std::unique_ptr<llvm::WritableMemoryBuffer> buffer;
};

/// The error that rounding may explain in results of this type: 0 for integers.
double getTolerance(Type elementType);

/// Returns the largest error of an element, relative to its wanted magnitude
/// plus the mean one. Fails if an error exceeds `tolerance`, or if the types,
/// NaNs or infinities differ.
llvm::Expected<double> compare(const Tensor &got, const Tensor &wanted,
                               double tolerance);

/// Reads a .npy file of any version, byte order and memory order.
llvm::Expected<Tensor> readNpy(StringRef path, MLIRContext &context);

/// Likewise, from the contents of a file.
llvm::Expected<Tensor> decodeNpy(StringRef file, MLIRContext &context);

/// Returns the contents of a .npy file, in which packed integers are bytes.
std::string encodeNpy(const Tensor &tensor);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_TENSOR_H
