//===- Strips.h - The vectors that cover a register tile's columns --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_STRIPS_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_STRIPS_H

#include "CodeGen/CPU/Vector/Access.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"

namespace mlir::fuse {

/// The columns that one vector of a tile's row covers.
struct Columns {
  Index first;
  Lanes lanes;
};

/// Covers the columns of `sums`. Fixed vectors do so at once, and scalable ones
/// may take several strips.
void forEachStrip(ImplicitLocOpBuilder &b, const StridedView &sums,
                  ScheduleAttr schedule, const Machine &machine,
                  function_ref<void(ArrayRef<Columns>)> body);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_STRIPS_H
