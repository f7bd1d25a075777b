//===- Onnx.cpp - Asks what can be imported, from C -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Import/Onnx.h"
#include "fuse-c/Model.h"

using namespace mlir;
using namespace mlir::fuse;

intptr_t fuseOnnxFindObstacles(const char *bytes, size_t length,
                               const char *path, FuseObstacleHandler handler,
                               void *context) {
#ifdef FUSE_ENABLE_ONNX
  MLIRContext own(MLIRContext::Threading::DISABLED);
  auto obstacles = findOnnxObstacles({bytes, length}, path, own);
  if (obstacles) {
    for (const OnnxObstacle &obstacle : *obstacles)
      handler(context, obstacle.node.c_str(), obstacle.reason.c_str());
    return llvm::size(*obstacles);
  }
  handler(context, nullptr, llvm::toString(obstacles.takeError()).c_str());
#else
  handler(context, nullptr, "Fuse was built with FUSE_ENABLE_ONNX=OFF");
#endif
  return 1;
}
