//===- toy-host.cpp - A compiler that takes only its kernels from Fuse ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// It keeps its own bufferization and calling convention, and prints the LLVM
// dialect.
//
// Usage: toy-host MODEL.mlir

#include "Toy.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Pipelines/Graph.h"
#include "fuse/Pipelines/Registration.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

static constexpr StringLiteral kOwnPasses =
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map}, "
    "buffer-deallocation-pipeline, convert-bufferization-to-memref, "
    "expand-strided-metadata, lower-affine, convert-scf-to-cf, "
    "convert-to-llvm, reconcile-unrealized-casts";

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: toy-host MODEL.mlir\n";
    return 1;
  }
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  fuse::registerDialect(registry);
  MLIRContext context(registry);
  context.loadDialect<fuse::FuseDialect, toy::ToyDialect>();

  OwningOpRef<ModuleOp> model = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!model)
    return 1;
  toy::lowerToFuse(*model);

  PassManager pm(&context);
  fuse::buildOptimizePipeline(pm, {});
  pm.addPass(fuse::createLowerKernels());
  if (failed(parsePassPipeline(kOwnPasses, pm)) || failed(pm.run(*model)))
    return 1;
  model->print(llvm::outs());
  return 0;
}
