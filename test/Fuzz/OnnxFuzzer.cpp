//===- OnnxFuzzer.cpp - Fuzzes the ONNX importer --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Import/Onnx.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::fuse;

/// Any file is refused, or gives a module that verifies.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // A context keeps every type that it has seen, so each serves few inputs.
  constexpr unsigned kInputsPerContext = 1000;
  static unsigned numInputs = 0;
  static std::optional<MLIRContext> context;
  if (numInputs++ % kInputsPerContext == 0)
    context.emplace(MLIRContext::Threading::DISABLED);

  auto module = llvm::expectedToOptional(
      importOnnx(StringRef(data, size), "model.onnx", *context));
  if (module && failed(verify(**module)))
    llvm::report_fatal_error("the imported module is not valid");
  return 0;
}
