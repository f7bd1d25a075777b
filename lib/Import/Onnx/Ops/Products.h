//===- Products.h - What quantized ops share with plain ones --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_OPS_PRODUCTS_H
#define FUSE_LIB_IMPORT_ONNX_OPS_PRODUCTS_H

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Window.h"

namespace mlir::fuse::importer {

// Like the methods of `Builder`, these functions pass a null tensor on.

/// As MatMul.
Tensor multiply(Builder &builder, const Tensor &lhs, const Tensor &rhs,
                Type elementType);

/// A factor of a Gemm, transposed if `node` has that attribute.
Tensor getGemmFactor(Builder &builder, Node &node, const Tensor &factor,
                     StringRef transposeAttr);

/// As Conv, with the attributes of `node`. `bias` is optional.
Tensor convolve(Builder &builder, Node &node, const Tensor &image,
                const Tensor &weights, const Tensor &bias);

/// Likewise, by a `window` that has been checked, and without a bias.
Tensor convolve(Builder &builder, const Tensor &image, const Tensor &weights,
                const Window &window, int64_t groups);

/// As Gather, along a normalized axis.
Tensor gather(Builder &builder, const Tensor &data, const Tensor &indices,
              int64_t axis);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_OPS_PRODUCTS_H
