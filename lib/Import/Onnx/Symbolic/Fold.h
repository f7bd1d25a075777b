//===- Fold.h - Evaluates arithmetic on known tensors ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FOLD_H
#define FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FOLD_H

#include "Import/Onnx/Symbolic/Builder.h"

namespace mlir::fuse::importer {

// These give null if the result cannot be told at import.

/// The result of the elementwise op `name` on `operands`, which broadcast. It
/// is a graph op, or a scalar op for a function that has none. Every importer
/// builds its arithmetic through this, so all of them can compute sizes.
Tensor foldElementwise(Builder &builder, StringRef name,
                       ArrayRef<Tensor> operands,
                       ArrayRef<NamedAttribute> attributes = {});

/// Applies `compute` to the broadcast elements of `operands`. An integer result
/// wraps to `type`.
Tensor mapElements(Builder &builder, Type type, ArrayRef<Tensor> operands,
                   function_ref<Size(ArrayRef<Size>)> compute);

/// As `fuse.cast`.
Tensor foldCast(const Tensor &input, Type type);

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_SYMBOLIC_FOLD_H
