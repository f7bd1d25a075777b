//===- ConvOps.cpp - Convolution and sliding windows ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

using namespace mlir;
using namespace mlir::fuse;

LogicalResult Conv2DOp::verify() { return success(); }
LogicalResult WindowOp::verify() { return success(); }
