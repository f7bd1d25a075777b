//===- fuse-opt.cpp - mlir-opt with the fuse dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Pipelines/Graph.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  fuse::registerFuseCodeGenPasses();
  fuse::registerFuseConversionPasses();
  fuse::registerFuseTransformsPasses();
  fuse::registerGraphPipelines();
  registry.insert<fuse::FuseDialect>();
  return asMainReturnCode(
      MlirOptMain(argc, argv, "Fuse optimizer driver\n", registry));
}
