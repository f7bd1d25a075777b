//===- Runtime.h - Calls of the code in Runtime.c -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_GPU_HOST_RUNTIME_H
#define FUSE_LIB_CODEGEN_GPU_HOST_RUNTIME_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::fuse::cuda {

/// A module's private copy of the runtime.
class Runtime {
public:
  /// The bytes that a caller allocates for a `Call`.
  static constexpr int64_t kCallBytes = 64;

  static FailureOr<Runtime> addTo(SymbolTable &symbols);

  /// Converts each integer to the type that the function takes. Returns its
  /// result, if it has one.
  Value call(ImplicitLocOpBuilder &b, StringRef name,
             ValueRange arguments) const;

  /// A pointer to constant text, with a zero after it.
  Value getText(ImplicitLocOpBuilder &b, StringRef text);

private:
  explicit Runtime(SymbolTable &symbols) : symbols(&symbols) {}

  SymbolTable *symbols;
  DenseMap<StringAttr, LLVM::GlobalOp> texts;
};

} // namespace mlir::fuse::cuda

#endif // FUSE_LIB_CODEGEN_GPU_HOST_RUNTIME_H
