//===- Convolution.h - Lowering of fuse.conv2d ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_FUSETOLINALG_CONVOLUTION_H
#define FUSE_LIB_CONVERSION_FUSETOLINALG_CONVOLUTION_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// Creates the gemm that sums the products of a graph op, from its factors,
/// its init, its maps and its reduction loops.
using CreateGemmFn = function_ref<Value(ValueRange, Value, ArrayRef<AffineMap>,
                                        ArrayRef<int64_t>)>;

/// Computes `op` from the signless forms of its operands, and asserts what is
/// not known to hold of the sizes. The result's type may differ from that of
/// `op` in which sizes are static.
Value createConvolution(ImplicitLocOpBuilder &builder, Conv2DOp op, Value input,
                        Value weights, CreateGemmFn createGemm);

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_FUSETOLINALG_CONVOLUTION_H
