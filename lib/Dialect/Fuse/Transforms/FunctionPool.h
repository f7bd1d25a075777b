//===- FunctionPool.h - Shares equal functions ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUNCTIONPOOL_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUNCTIONPOOL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::fuse {

/// Adds private functions to a module, unless it has an equal one. Functions
/// are equal if their bodies and discardable attributes are.
class FunctionPool {
public:
  explicit FunctionPool(Operation *module) : symbols(module) {}

  /// Makes a function of the module available for sharing.
  void offer(FunctionOpInterface function);
  /// Returns the equal function, or `function` under a name that is free.
  template <typename OpTy>
  OpTy add(OwningOpRef<OpTy> function) {
    return cast<OpTy>(
        addAny(cast<FunctionOpInterface>(function.release().getOperation())));
  }

  SymbolTable &getSymbolTable() { return symbols; }

private:
  Operation *addAny(OwningOpRef<FunctionOpInterface> function);

  SymbolTable symbols;
  DenseMap<unsigned, SmallVector<FunctionOpInterface>> functionsByHash;
  /// The symbol table would count up from 0 for each clash.
  llvm::StringMap<unsigned> nextSuffixes;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUNCTIONPOOL_H
