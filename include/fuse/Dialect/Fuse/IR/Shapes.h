//===- Shapes.h - Shape inference for graph ops ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_IR_SHAPES_H
#define FUSE_DIALECT_FUSE_IR_SHAPES_H

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

namespace mlir::fuse {

/// The loops that compute a graph op: one for each dimension of the result, in
/// order, and then those that are reduced. Verifiers and lowerings share it.
struct IndexSpace {
  /// Each loop's size, or `ShapedType::kDynamic` if no operand fixes it.
  SmallVector<int64_t> sizes;
  /// From the loops to each operand's dimensions; 0 where a size of 1
  /// broadcasts.
  SmallVector<AffineMap> operandMaps;
  unsigned numReductions = 0;

  ArrayRef<int64_t> getResultShape() const {
    return ArrayRef(sizes).drop_back(numReductions);
  }
};

/// Each of these takes an op whose operands are ranked, and emits an error on
/// it if their shapes do not fit together.
FailureOr<IndexSpace> inferElementwiseSpace(Operation *op);
FailureOr<IndexSpace> inferMatmulSpace(Operation *op);
FailureOr<IndexSpace> inferTransposeSpace(Operation *op);

/// Checks that the size in bytes of each tensor of `op` fits in 63 bits.
LogicalResult verifyTensorSizes(Operation *op);

/// Checks the operands of `op` against each other and against its result, as
/// far as they are ranked.
LogicalResult
verifyIndexSpace(Operation *op,
                 function_ref<FailureOr<IndexSpace>(Operation *)> infer);

/// The product of the static sizes in `shape`.
int64_t getStaticProduct(ArrayRef<int64_t> shape);

/// `shape` as it appears in messages, such as `[2, ?, 8]`.
std::string formatShape(ArrayRef<int64_t> shape);

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_IR_SHAPES_H
