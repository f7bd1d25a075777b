//===- UserSchedule.h - A schedule on an op that becomes a gemm -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CONVERSION_USERSCHEDULE_H
#define FUSE_LIB_CONVERSION_USERSCHEDULE_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// On a matmul, a convolution or a linalg contraction: the `#fuse.schedule` of
/// the gemm that it becomes.
constexpr llvm::StringLiteral kScheduleAttrName = "fuse.schedule";

inline ScheduleAttr getUserSchedule(Operation *op) {
  return op->getAttrOfType<ScheduleAttr>(kScheduleAttrName);
}

} // namespace mlir::fuse

#endif // FUSE_LIB_CONVERSION_USERSCHEDULE_H
