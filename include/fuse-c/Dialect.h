//===- Dialect.h - Registers Fuse through MLIR's C API --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_C_DIALECT_H
#define FUSE_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Declares `mlirGetDialectHandle__fuse__`. Inserting the handle into a
/// registry also adds the dialect's interfaces.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Fuse, fuse);

/// Registers every pass and pipeline of Fuse by name.
MLIR_CAPI_EXPORTED void mlirRegisterFusePasses(void);

#ifdef __cplusplus
}
#endif

#endif // FUSE_C_DIALECT_H
