//===- ConstantKernel.h - Kernels that read only constants ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTKERNEL_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTKERNEL_H

#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Constants/ScalarProgram.h"

namespace mlir::fuse {

/// A tensor as a kernel's loops see it.
struct ElementView {
  Type elementType;
  /// How many elements each loop advances by.
  SmallVector<int64_t> strides;
};

struct ConstantInput : ElementView {
  /// Absent for a `linalg.index`, whose value is the offset itself.
  std::optional<ConstantData> data;
  bool isUnsigned = false;
  /// For an init, the output that takes its place after a reduction's first
  /// step.
  std::optional<unsigned> carriedFrom = std::nullopt;
  /// Whether that output is this float plus a term, and stays in place.
  bool isSum = false;
};

/// A linalg op or a gemm with static loops, and its operands' data.
struct ConstantKernel {
  /// The parallel loops' sizes, with 1 for each reduction loop.
  SmallVector<int64_t> parallelSizes;
  /// The reduction loops' sizes, with 1 for each parallel loop.
  SmallVector<int64_t> reductionSizes;

  /// For a gemm, the two operands whose products are summed, in `sumType`, to
  /// give the first input of the body.
  SmallVector<ConstantInput, 2> factors;
  Type sumType;
  /// The other inputs of the body, in order.
  SmallVector<ConstantInput> inputs;
  SmallVector<ElementView> outputs;

  /// Runs `body` at each point, and writes each output to its buffer.
  void evaluate(ScalarProgram &body, ArrayRef<char *> buffers) const;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_CONSTANTKERNEL_H
