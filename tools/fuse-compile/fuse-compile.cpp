//===- fuse-compile.cpp - Compiles a model to a library -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"
#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Files.h"
#include "fuse/Support/InitProgram.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::fuse;

static std::string getHeaderPath(StringRef output) {
  SmallString<128> path = output;
  llvm::sys::path::replace_extension(path, "h");
  return std::string(path);
}

/// The user did not name the header, so a file in its place that Fuse did not
/// write must survive. Returns a copy of such a file, under an unused name.
static std::optional<OutputFile> copyForeignHeader(const Tool &tool,
                                                   const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  auto header = llvm::MemoryBuffer::getFile(path);
  if (!header)
    tool.fail("cannot read '" + path + "': " + header.getError().message());
  if ((*header)->getBuffer().starts_with(kHeaderMark))
    return std::nullopt;
  std::string copy = path + ".orig";
  for (unsigned number = 2; llvm::sys::fs::exists(copy); ++number)
    copy = path + ".orig" + std::to_string(number);
  return OutputFile{copy, (*header)->getBuffer().str()};
}

static void writeWithHeader(const Tool &tool, OutputFile code,
                            std::string header) {
  std::string path = getHeaderPath(code.path);
  std::optional<OutputFile> copy = copyForeignHeader(tool, path);
  SmallVector<OutputFile> files;
  if (copy)
    files.push_back(*copy);
  files.push_back(std::move(code));
  files.push_back({path, std::move(header)});
  tool.check(writeFiles(files));
  if (copy)
    tool.warn("Fuse did not write the earlier '" + path +
              "', so it is kept as '" + copy->path + "'");
}

static std::string printWithLocations(ModuleOp module) {
  std::string text;
  llvm::raw_string_ostream os(text);
  module.print(os, OpPrintingFlags().enableDebugInfo());
  return text;
}

int main(int argc, char **argv) {
  InitProgram init(argc, argv);
  Tool tool({CompileTool, "fuse-compile", "fuse-compile MODEL -o OUT [options]",
             "Compiles a model, in ONNX or MLIR, to CPU code"},
            argc, argv);

  StringRef output = tool.getArgs().getLastArgValue(OPT_o);
  if (output.empty())
    tool.fail("no output given; name one with -o, as in -o model.so");
  OutputKind kind = tool.check(getOutputKind(output));
  SmallVector<std::string> paths = {output.str()};
  if (isObjectCode(kind))
    paths.push_back(getHeaderPath(output));
  tool.checkOutputPaths(paths);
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

  OutputFile code = tool.check(emitFile(program, kind, output));
  tool.showProgress("writing");
  if (isObjectCode(kind))
    writeWithHeader(tool, std::move(code), emitHeader(program));
  else
    tool.check(writeFiles(code));
  return 0;
}
