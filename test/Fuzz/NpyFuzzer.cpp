//===- NpyFuzzer.cpp - Fuzzes the .npy reader -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

/// Any file is refused, or gives a tensor that survives being saved and read.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // A context keeps every type that it has seen, so each serves few inputs.
  constexpr unsigned kInputsPerContext = 1000;
  static unsigned numInputs = 0;
  static std::optional<MLIRContext> context;
  if (numInputs++ % kInputsPerContext == 0)
    context.emplace(MLIRContext::Threading::DISABLED);

  std::optional<Tensor> tensor =
      llvm::expectedToOptional(decodeNpy(StringRef(data, size), *context));
  if (!tensor)
    return 0;
  Tensor copy = llvm::ExitOnError()(decodeNpy(encodeNpy(*tensor), *context));
  llvm::ExitOnError()(compare(copy, *tensor, /*tolerance=*/0));
  return 0;
}
