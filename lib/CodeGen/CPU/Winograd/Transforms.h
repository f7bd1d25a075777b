//===- Transforms.h - Winograd's matrices ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_WINOGRAD_TRANSFORMS_H
#define FUSE_LIB_CODEGEN_CPU_WINOGRAD_TRANSFORMS_H

#include "CodeGen/Common/Index.h"

namespace mlir::fuse {

/// F(m, 3): m outputs of a filter of three taps, from m + 2 products. With the
/// three matrices, outputs = result * ((filter * taps) . (image * inputs)).
struct WinogradForm {
  int64_t outputs;
  /// Row-major: (m + 2) x (m + 2), (m + 2) x 3, and m x (m + 2).
  ArrayRef<double> image, filter, result;

  int64_t countProducts() const { return outputs + 2; }

  /// Transforms 3 x 3 taps along both sides, and calls `store` with the index
  /// and value of each product's factor.
  void transformFilter(const double (&taps)[3][3],
                       function_ref<void(int64_t, float)> store) const;
};

/// F(2, 3) and F(4, 3).
ArrayRef<WinogradForm> getWinogradForms();

/// Emits `matrix * scalars`.
Values emitProduct(ImplicitLocOpBuilder &b, ArrayRef<double> matrix,
                   ValueRange scalars);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_WINOGRAD_TRANSFORMS_H
