//===- TextTest.cpp - Imports and runs models in ONNX's text syntax -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A file holds models between blank lines, and the IR or the error of each is
// printed. An initializer with the name of an input is the data to run the
// model on, and one with the name of an output is what it must give.

#include "Import/Onnx/Case.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Import/Onnx.h"
#include "mlir/IR/Diagnostics.h"
#include "onnx/defs/parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::test;
namespace cl = llvm::cl;

/// Takes the initializers that are named like `values` out of `graph`.
template <typename Values>
static std::vector<onnx::TensorProto> takeData(onnx::GraphProto &graph,
                                               const Values &values) {
  std::vector<onnx::TensorProto> data;
  auto &initializers = *graph.mutable_initializer();
  for (const onnx::ValueInfoProto &value : values) {
    auto found =
        llvm::find_if(initializers, [&](const onnx::TensorProto &each) {
          return each.name() == value.name();
        });
    if (found == initializers.end())
      continue;
    data.push_back(*found);
    initializers.erase(found);
  }
  return data;
}

static llvm::Expected<Case> parseCase(onnx::OnnxParser &parser) {
  Case testCase;
  if (auto status = parser.Parse(testCase.model); !status.IsOK())
    return llvm::createStringError(status.ErrorMessage());
  onnx::GraphProto &graph = *testCase.model.mutable_graph();
  testCase.inputs = takeData(graph, graph.input());
  testCase.outputs = takeData(graph, graph.output());
  return testCase;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("<file>"));
  cl::opt<std::string> folder(
      "save", cl::desc("Saves each model in this folder, as NAME.onnx"));
  cl::ParseCommandLineOptions(argc, argv, "Imports and runs ONNX text\n");

  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  llvm::ExitOnError check("error: ");
  auto file = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path)));

  for (StringRef paragraph : llvm::split(file->getBuffer(), "\n\n")) {
    std::string text = paragraph.str();
    onnx::OnnxParser parser(text.c_str());
    if (parser.EndOfInput())
      continue;
    Case testCase = check(parseCase(parser));
    const std::string &name = testCase.model.graph().name();
    std::string contents = testCase.model.SerializeAsString();
    if (!folder.empty())
      check(writeFiles(OutputFile{folder + "/" + name + ".onnx", contents}));

    llvm::outs() << "model " << name << "\n";
    llvm::ExitOnError checkCase("error: " + name + ": ");
    auto module = importOnnx(contents, name, context);
    if (!module && testCase.outputs.empty()) {
      llvm::outs() << toString(module.takeError()) << "\n";
      continue;
    }
    OwningOpRef<ModuleOp> imported = checkCase(std::move(module));
    llvm::outs() << *imported << "\n";
    if (!testCase.outputs.empty())
      checkCase(runCase(testCase, *imported));
  }
  return 0;
}
