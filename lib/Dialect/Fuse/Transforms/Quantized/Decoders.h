//===- Decoders.h - The decoders of a gemm --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODERS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODERS_H

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// A factor as it is stored, and then its decoder's parameters.
SmallVector<IndexedValue> getFactorReads(GemmOp gemm, unsigned factor);

/// Computes the value to multiply from an element of each read.
using DecodeFn = function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>;

/// Replaces `gemm` by one in which a factor has these reads, and a decoder if
/// there is a `decode`.
GemmOp replaceFactor(RewriterBase &rewriter, GemmOp gemm, unsigned factor,
                     ArrayRef<IndexedValue> reads, DecodeFn decode,
                     bool isUnsigned);

/// The decoder of a signed integer and a scale, to f32.
Value scaleInteger(ImplicitLocOpBuilder &b, ValueRange elements);

/// Appends zeros to a static `loop` of `access`, up to `size`.
Value padLoop(ImplicitLocOpBuilder &b, IndexedValue access, unsigned loop,
              int64_t size);

/// Whether `operand` belongs to a gemm's factor, and but for reshapes could be
/// decoded there.
bool wantsDecoder(OpOperand &operand);

/// The three steps of `--fuse-decoders`, of which each must finish before the
/// next starts.
void populateAbsorbDecoderPatterns(RewritePatternSet &patterns);
void populateIntegerProductPatterns(RewritePatternSet &patterns);
void populateNarrowReaderPatterns(RewritePatternSet &patterns);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_QUANTIZED_DECODERS_H
