//===- fuse-opt.cpp - mlir-opt with the fuse dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Support/InitProgram.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  fuse::registerEverything(registry);
  // An LLVM with assertions has this option itself.
  std::optional<llvm::cl::opt<std::string>> traces;
  if (!llvm::cl::getRegisteredOptions().contains("debug-only"))
    traces.emplace("debug-only", llvm::cl::desc("Trace these decisions"));
  auto [inputPath, outputPath] = registerAndParseCLIOptions(
      argc, argv, "Fuse optimizer driver\n", registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(
        MlirOptMain(argc, argv, inputPath, outputPath, registry));

  // Unlike mlir-opt, this reads the input as the other tools do, and keeps an
  // earlier output if it fails.
  fuse::InitProgram init(argc, argv);
  llvm::ExitOnError check("fuse-opt: error: ");
  if (traces && !traces->empty())
    check(fuse::enableTraces(*traces));
  std::unique_ptr<llvm::MemoryBuffer> source =
      check(fuse::readSource(inputPath));
  if (outputPath == "-")
    return asMainReturnCode(
        MlirOptMain(llvm::outs(), std::move(source), registry, config));

  fuse::OutputFile output{outputPath, ""};
  llvm::raw_string_ostream os(output.contents);
  if (failed(MlirOptMain(os, std::move(source), registry, config)))
    return EXIT_FAILURE;
  check(fuse::writeFiles(output));
  return EXIT_SUCCESS;
}
