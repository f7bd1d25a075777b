//===- Registration.cpp - Everything that the tools register --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Registration.h"

#include "fuse/CodeGen/Passes.h"
#include "fuse/Conversion/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Bufferization.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Pipelines/CodeGen.h"
#include "fuse/Pipelines/Graph.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

void mlir::fuse::registerEverything(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registry.insert<FuseDialect>();
  registerBufferizableOpInterfaceExternalModels(registry);

  // Passes go into one table for the whole process.
  [[maybe_unused]] static const bool once = [] {
    registerAllPasses();
    registerFuseConversionPasses();
    registerFuseCodeGenPasses();
    registerFuseTransformsPasses();
    registerGraphPipelines();
    registerCodeGenPipelines();
    return true;
  }();
}
