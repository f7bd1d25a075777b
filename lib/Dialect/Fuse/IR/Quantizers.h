//===- Quantizers.h - IR that importers and passes both build -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_IR_QUANTIZERS_H
#define FUSE_LIB_DIALECT_FUSE_IR_QUANTIZERS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Integers, and what each is to be multiplied by.
struct Rounded {
  Value elements, scales;
};

/// Graph ops that round the floats in `tensor` to i8. Each run along `axis`
/// shares an f32 scale, which takes its largest magnitude to 127.
Rounded createRounding(ImplicitLocOpBuilder &b, Value tensor, int64_t axis);

/// The elements of 2 or 4 bits that are packed in the 8-bit `bytes`, along a
/// new last dimension.
Value createUnpacking(ImplicitLocOpBuilder &b, Value bytes, Type element);

/// The reverse, to i8.
Value createPacking(ImplicitLocOpBuilder &b, Value elements);

/// The bits of `tensor` as elements of another signedness.
Value createBitcast(ImplicitLocOpBuilder &b, Value tensor, Type element);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_IR_QUANTIZERS_H
