//===- CpuCheck.h - Asks whether the CPU can run the code -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_ENTRY_CPUCHECK_H
#define FUSE_LIB_CODEGEN_COMMON_ENTRY_CPUCHECK_H

#include "Target/Architecture.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::fuse {

/// Adds a function that returns whether the machine passes `probes`. It makes
/// them on its first call, and then costs one load.
FailureOr<func::FuncOp> createCpuCheck(ArrayRef<CpuProbe> probes,
                                       SymbolTable &symbols);

/// The probes that ask the system for the units that `module` uses.
SmallVector<CpuProbe> findRequests(Operation *module, const Target &target);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_ENTRY_CPUCHECK_H
