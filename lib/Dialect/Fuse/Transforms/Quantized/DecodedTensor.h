//===- DecodedTensor.h - Tensors that are cheap to compute again ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODEDTENSOR_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODEDTENSOR_H

#include "Analysis/Decoding.h"
#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse {

/// A tensor that elementwise kernels compute, by plain arithmetic, from
/// narrower integers and a few parameters. A reader had better take those, and
/// decode them itself.
///
/// If one set of parameters serves all elements, reshapes, slices, paddings and
/// windows may follow the kernels.
class DecodedTensor {
public:
  /// A padding counts if its value is 0, or with `isMaximized` minus infinity.
  static std::optional<DecodedTensor> match(Value tensor,
                                            bool isMaximized = false);

  /// Whether `tensor` is the result of the last of such kernels.
  static bool isDecoded(Value tensor);

  /// Takes the stored element and the parameters, and yields the decoded one.
  Block &getDecoder() const { return *decoder; }
  Value getStored() const { return reads.front().value; }
  /// From the last to the first.
  ArrayRef<Operation *> getViews() const { return views; }
  /// Whether elements repeat, or stand between others, in the views.
  bool isImage() const;
  Location getLoc() const { return fuseLocations(locations); }

  /// What to read for the decoder's arguments, instead of reading the tensor
  /// through `map`. Creates the views again, of the stored integers.
  SmallVector<IndexedValue> createReads(ImplicitLocOpBuilder &b,
                                        AffineMap map) const;

private:
  Value append(OpBuilder &builder, IndexedValue access);
  Value createStored(ImplicitLocOpBuilder &b) const;
  Value createPadding(ImplicitLocOpBuilder &b) const;

  /// The result of the kernels, whose dimensions are the loops of `reads`.
  Value source;
  SmallVector<IndexedValue> reads;
  std::unique_ptr<Block> decoder = std::make_unique<Block>();
  SmallVector<Operation *> views;
  SmallVector<Location> locations;
  bool isMaximized = false;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODEDTENSOR_H
