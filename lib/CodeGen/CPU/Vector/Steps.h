//===- Steps.h - How the values of a body change from lane to lane --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_STEPS_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_STEPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::fuse {

/// Knows the values of a linalg body that grow by a constant with each trip of
/// one loop. Those that stay the same have a step of 0.
class Steps {
public:
  /// `stillArguments` are the body's arguments that the loop does not change.
  Steps(linalg::LinalgOp op, unsigned loop, ValueRange stillArguments);

  std::optional<int64_t> lookUp(Value value) const;
  bool isStill(Value value) const { return lookUp(value) == 0; }

private:
  std::optional<int64_t> deduce(Operation &op, unsigned loop) const;

  Block *body;
  DenseMap<Value, int64_t> steps;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_STEPS_H
