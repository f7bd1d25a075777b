//===- InferenceTest.cpp - Shows what each graph op infers ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

/// Emits a remark such as `[2, ?] of f32`, or the error that inference gives.
static void reportInference(InferShapedTypeOpInterface op) {
  SmallVector<ShapedTypeComponents> results;
  auto infer = [&](std::optional<Location> location) {
    return op.inferReturnTypeComponents(
        op.getContext(), location, op->getOperands(),
        op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
        op->getRegions(), results);
  };
  // The first call has no location, so the error must appear only once.
  if (failed(infer(std::nullopt)) && failed(infer(op.getLoc())))
    return;
  for (const ShapedTypeComponents &result : results) {
    InFlightDiagnostic remark = op->emitRemark();
    remark << (result.hasRank() ? fuse::formatShape(result.getDims())
                                : "unranked")
           << " of ";
    if (Type elementType = result.getElementType())
      remark << elementType;
    else
      remark << "any type";
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  if (argc != 2) {
    llvm::errs() << "usage: fuse-inference-test FILE\n";
    return EXIT_FAILURE;
  }
  MLIRContext context;
  context.loadDialect<func::FuncDialect, fuse::FuseDialect>();
  context.printOpOnDiagnostic(false);

  // Inference runs before an op exists, so it must cope with invalid ones.
  llvm::SourceMgr sources;
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      argv[1], sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module)
    return EXIT_FAILURE;
  SourceMgrDiagnosticVerifierHandler expectations(sources, &context);
  module->walk(reportInference);
  return succeeded(expectations.verify()) ? EXIT_SUCCESS : EXIT_FAILURE;
}
