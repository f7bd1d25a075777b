//===- TypeCodes.h - Element types, as offloaded calls see them -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_OFFLOAD_TYPECODES_H
#define FUSE_LIB_CODEGEN_COMMON_OFFLOAD_TYPECODES_H

#include "fuse/CodeGen/Runtime.h"
#include "mlir/IR/Types.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::fuse {

inline std::optional<int32_t> getOffloadTypeCode(Type type) {
  const StringLiteral *found = llvm::find(kOffloadTypes, llvm::to_string(type));
  return found == std::end(kOffloadTypes)
             ? std::nullopt
             : std::optional<int32_t>(found - kOffloadTypes);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_OFFLOAD_TYPECODES_H
