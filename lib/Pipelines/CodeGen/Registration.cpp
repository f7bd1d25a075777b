//===- Registration.cpp - Adds Fuse to a host compiler --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Pipelines/Registration.h"

#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/TransformOps/FuseTransformOps.h"
#include "fuse/Dialect/Fuse/Transforms/Bufferization.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Pipelines/CodeGen.h"
#include "fuse/Pipelines/Graph.h"

void mlir::fuse::registerDialect(DialectRegistry &registry) {
  registry.insert<FuseDialect>();
  registerAggregatedOpInterfaceExternalModels(registry);
  registerBufferizableOpInterfaceExternalModels(registry);
  registerTransformDialectExtension(registry);
}

void mlir::fuse::registerPasses() {
  // Passes go into one table for the whole process.
  [[maybe_unused]] static const bool once = [] {
    registerFuseCodeGenPasses();
    registerFuseConversionPasses();
    registerFuseTransformsPasses();
    registerGraphPipelines();
    registerCodeGenPipelines();
    return true;
  }();
}
