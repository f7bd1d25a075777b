//===- Decoding.h - What a decoder computes -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_DECODING_H
#define FUSE_LIB_ANALYSIS_DECODING_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {

/// Copies and folds the ops of `body` that compute `scalar`. `mapping` must
/// hold the arguments that they use.
Value cloneScalar(OpBuilder &builder, Block &body, Value scalar,
                  IRMapping &mapping);

/// What `decoder` yields for `elements`, the stored one and the parameters.
Value cloneDecoder(OpBuilder &builder, Block &decoder, ValueRange elements);

/// A decoder seen as `(stored - zero) * scales...`, where only the first
/// depends on the stored integer. That lets a sum take the integers themselves.
/// It does not say in which float types the decoder rounds.
class AffineDecoding {
public:
  static std::optional<AffineDecoding> match(Block &decoder);
  /// A factor of integers without a decoder has this form too.
  static std::optional<AffineDecoding> match(GemmOp gemm, unsigned factor);

  bool isUnsigned() const { return storedUnsigned; }
  bool hasZero() const { return zero != nullptr; }
  bool hasScale() const { return !scales.empty(); }
  /// Whether the zero point is sure to be a value of the stored type.
  bool isZeroStorable() const;
  /// The zero point, if it is the same whole number everywhere.
  std::optional<int64_t> getConstantZero() const;
  bool isScalePositive() const;

  /// These take an element of each parameter, and give a scalar of `type`.
  Value createZero(ImplicitLocOpBuilder &b, ValueRange parameters,
                   Type type) const;
  Value createScale(ImplicitLocOpBuilder &b, ValueRange parameters,
                    Type type) const;

private:
  Value clone(ImplicitLocOpBuilder &b, Value scalar, ValueRange parameters,
              Type type) const;

  Block *decoder = nullptr;
  bool storedUnsigned = false;
  Value zero;
  SmallVector<Value> scales;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_DECODING_H
