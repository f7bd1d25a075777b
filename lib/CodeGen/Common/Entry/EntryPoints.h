//===- EntryPoints.h - Which functions C can call -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTS_H
#define FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTS_H

#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Whether a function on tensors is to become an entry point.
inline bool isEntryPoint(func::FuncOp function) {
  // One that is marked already may take scalars too.
  auto isInput = [&](Type type) {
    return isa<TensorType>(type) ||
           (function->hasAttr(kEntryAttrName) && type.isIntOrIndexOrFloat());
  };
  return function.isPublic() && !function.isExternal() &&
         function.getNumResults() > 0 &&
         llvm::all_of(function.getArgumentTypes(), isInput) &&
         llvm::all_of(function.getResultTypes(), llvm::IsaPred<TensorType>);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTS_H
