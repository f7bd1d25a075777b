//===- Weights.h - How constant weights are stored ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_CODEGEN_WEIGHTS_H
#define FUSE_CODEGEN_WEIGHTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace mlir::fuse {

enum class WeightType {
  /// f16 or bf16, where that is exact and faster.
  Auto,
  /// As the model has them.
  F32,
  F16,
  BF16,
  /// With an f32 scale for each column.
  Int8,
  /// With a bf16 scale for each column and block of 32.
  Int4,
};

/// Reads a value of `--weights`.
llvm::Expected<WeightType> parseWeightType(llvm::StringRef name);

enum class ActivationType {
  /// As the model has them.
  F32,
  /// With an f32 scale for each row and block.
  Int8,
  /// Where the target multiplies it faster than f32.
  BF16,
};

/// Reads a value of `--activations`, which must go with that of `--weights`.
llvm::Expected<ActivationType>
parseActivationType(llvm::StringRef name, llvm::StringRef weights = "auto");

} // namespace mlir::fuse

#endif // FUSE_CODEGEN_WEIGHTS_H
