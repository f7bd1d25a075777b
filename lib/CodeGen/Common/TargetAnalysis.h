//===- TargetAnalysis.h - Finds the target of an op -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H
#define FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H

#include "fuse/Target/Target.h"
#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// The target of the nearest module that names one, or this machine. Emits an
/// error if it is not valid.
FailureOr<Target> lookupTarget(Operation *op);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_TARGETANALYSIS_H
