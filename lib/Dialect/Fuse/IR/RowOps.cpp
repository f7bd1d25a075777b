//===- RowOps.cpp - Reductions, and the ops built from them ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

using namespace mlir;
using namespace mlir::fuse;

LogicalResult ReduceSumOp::verify() { return success(); }
LogicalResult ReduceMaxOp::verify() { return success(); }
LogicalResult ReduceMeanOp::verify() { return success(); }
LogicalResult SoftmaxOp::verify() { return success(); }
LogicalResult LogSoftmaxOp::verify() { return success(); }
LogicalResult SoftmaxCrossEntropyOp::verify() { return success(); }
LogicalResult LayerNormOp::verify() { return success(); }
LogicalResult RmsNormOp::verify() { return success(); }
LogicalResult LogMatmulOp::verify() { return success(); }
