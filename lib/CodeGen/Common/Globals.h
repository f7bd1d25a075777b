//===- Globals.h - Constants, stored as flat bytes ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_GLOBALS_H
#define FUSE_LIB_CODEGEN_COMMON_GLOBALS_H

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include <optional>

namespace mlir::fuse {

/// Adds constants to a module. Each is a global of bytes behind a typed view,
/// since LLVM is slow to build a nested array element by element.
class GlobalPool {
public:
  explicit GlobalPool(ModuleOp module) : module(module), symbols(module) {}

  /// Adds a global that holds `bytes`, an elements attribute of i8, and returns
  /// its name.
  StringAttr add(StringRef name, ElementsAttr bytes, Location loc);
  /// Likewise, but blobs of equal bytes share one global.
  StringAttr add(StringRef name, AsmResourceBlob bytes, Location loc);

  /// Views the global as a memref of `type`.
  Value createView(ImplicitLocOpBuilder &b, StringAttr name, MemRefType type);

  /// The bytes of a memref that is a whole constant, reshaped or not.
  std::optional<ArrayRef<char>> getBytes(Value memref);

private:
  ModuleOp module;
  SymbolTable symbols;
  /// By the bytes of each blob, which the context owns.
  DenseMap<StringRef, StringAttr> names;
};

/// Looks through the ops that change a value's shape, but not its elements'
/// order.
Value stripReshapes(Value value);

/// Whether a tensor or memref is a whole constant, reshaped or not.
bool isWholeConstant(Value value);

/// The bytes that an element takes in memory; one for a boolean.
int64_t getElementBytes(Type type);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_GLOBALS_H
