//===- fuse-compile.cpp - Compiles a model to a library -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"
#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::fuse;

static std::string getHeaderPath(StringRef output) {
  SmallString<128> path = output;
  llvm::sys::path::replace_extension(path, "h");
  return std::string(path);
}

static std::string printWithLocations(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().enableDebugInfo());
  return text;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Tool tool({CompileTool, "fuse-compile", "fuse-compile MODEL -o OUT [options]",
             "Compiles a model, in ONNX or MLIR, to CPU code"},
            argc, argv);

  StringRef output = tool.getArgs().getLastArgValue(OPT_o);
  if (output.empty())
    tool.fail("no output given; name one with -o, as in -o model.so");
  if (llvm::sys::fs::equivalent(tool.getModelPath(), output))
    tool.fail("the output '" + output + "' would replace the model");
  OutputKind kind = tool.check(getOutputKind(output));
  bool isImportOnly = tool.getArgs().hasArg(OPT_import_only);
  if (isImportOnly && kind != OutputKind::MLIR)
    tool.fail("--import-only writes a .mlir file, but the output is '" +
              output + "'");
  CompileOptions options = tool.getCompileOptions();
  options.nameForMain = llvm::sys::path::stem(output);

  OwningOpRef<ModuleOp> model = tool.loadModel(tool.getSizes());
  if (isImportOnly) {
    tool.check(
        writeFiles(OutputFile{output.str(), printWithLocations(*model)}));
    return 0;
  }
  Program program = tool.check(compile(std::move(model), options));

  SmallVector<OutputFile> files;
  files.push_back(tool.check(emitFile(program, kind, output)));
  if (isObjectCode(kind))
    files.push_back({getHeaderPath(output), emitHeader(program)});
  tool.showProgress("writing");
  tool.check(writeFiles(files));
  return 0;
}
