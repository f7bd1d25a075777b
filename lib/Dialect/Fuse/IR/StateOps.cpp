//===- StateOps.cpp - What a model keeps between calls --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"

using namespace mlir;
using namespace mlir::fuse;

LogicalResult StateOp::verify() {
  MemRefType type = getType();
  std::optional<uint64_t> growing = getGrowingDim();
  if (!type.getLayout().isIdentity())
    return emitOpError("needs a dense buffer");
  if (growing &&
      (*growing >= type.getShape().size() || !type.isDynamicDim(*growing)))
    return emitOpError("can grow only along a dynamic dimension");
  if (getSizes().size() + growing.has_value() != type.getNumDynamicDims())
    return emitOpError("needs a size for each other dynamic dimension");
  return success();
}
