//===- Table.h - Loads at indices that a body computes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_CPU_VECTOR_TABLE_H
#define FUSE_LIB_CODEGEN_CPU_VECTOR_TABLE_H

#include "CodeGen/CPU/Vector/Access.h"
#include "CodeGen/CPU/Vector/Steps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {

/// The buffer that a `memref.load` in a linalg body reads.
class Table {
public:
  Table(ImplicitLocOpBuilder &b, memref::LoadOp op, const Machine &machine);

  /// The distance between the elements of adjacent lanes, if it is regular.
  std::optional<Index> getStride(const Steps &steps) const;

  /// A scalar if all lanes read one element, and otherwise a vector. `mapping`
  /// gives the values of the body.
  Value load(const IRMapping &mapping, const Steps &steps,
             const Lanes &lanes) const;

private:
  Value createFirstLane(Value value, const IRMapping &mapping) const;

  ImplicitLocOpBuilder &b;
  ValueRange indices;
  StridedView view;
  Access access;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_CPU_VECTOR_TABLE_H
