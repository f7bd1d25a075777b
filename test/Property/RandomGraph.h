//===- RandomGraph.h - Seeded random graphs with their inputs -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_PROPERTY_RANDOMGRAPH_H
#define FUSE_TEST_PROPERTY_RANDOMGRAPH_H

#include "fuse/Driver/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <cstdint>
#include <vector>

namespace mlir::fuse::test {

/// A model, its inputs, and how closely two compilations of it must agree.
struct TestCase {
  OwningOpRef<ModuleOp> model;
  std::vector<Tensor> inputs;
  /// Each output's type for these inputs.
  SmallVector<RankedTensorType> outputTypes;
  /// For each output, the largest difference that rounding can explain.
  SmallVector<double> tolerances;
  /// The dynamic sizes of further calls, which need not fit the model.
  SmallVector<SmallVector<int64_t>> otherSizes;
};

/// The same seed gives the same case in every run. A case that `movesOnly` has
/// tiny tensors and no products, so many can be tried.
TestCase generateTestCase(MLIRContext &context, uint64_t seed, bool movesOnly);

} // namespace mlir::fuse::test

#endif // FUSE_TEST_PROPERTY_RANDOMGRAPH_H
