//===- fuse-lsp-server.cpp - A language server for editors ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Registration.h"
#include "fuse/Support/InitProgram.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/thread.h"

/// The server hands an editor's text straight to the parser, so text that nests
/// too deeply cannot be refused. Pages of stack cost nothing until it comes.
constexpr std::optional<unsigned> kStackBytes = 1 << 30;

int main(int argc, char **argv) {
  mlir::fuse::InitProgram init(argc, argv);
  mlir::DialectRegistry registry;
  mlir::fuse::registerEverything(registry);
  llvm::LogicalResult result = llvm::failure();
  llvm::thread(kStackBytes, [&] {
    result = mlir::MlirLspServerMain(argc, argv, registry);
  }).join();
  return llvm::failed(result);
}
