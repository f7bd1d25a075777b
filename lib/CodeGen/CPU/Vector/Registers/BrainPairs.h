//===- BrainPairs.h - Widens bf16 without shuffles ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_BRAINPAIRS_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_BRAINPAIRS_H

#include "mlir/IR/Builders.h"

namespace mlir::fuse {

/// The even or the odd lanes of a vector of bf16, as f32. A bf16 is the top
/// half of an f32, so this takes one instruction.
Value widenAlternateLanes(ImplicitLocOpBuilder &b, Value pairs, bool isOdd);

/// Moves the even lanes of two vectors into the first, and the odd ones into
/// the second.
void separateLanes(ImplicitLocOpBuilder &b, Value &first, Value &second);

/// Undoes `separateLanes`.
void interleaveLanes(ImplicitLocOpBuilder &b, Value &first, Value &second);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_REGISTERS_BRAINPAIRS_H
