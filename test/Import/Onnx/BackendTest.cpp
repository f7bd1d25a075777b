//===- BackendTest.cpp - Runs ONNX's own backend tests --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Case.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Import/Onnx.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/LineIterator.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

#include <set>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::test;
namespace cl = llvm::cl;

template <typename Proto>
static bool readProto(const Twine &path, Proto &proto) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file && proto.ParseFromString((*file)->getBuffer().str());
}

static std::vector<onnx::TensorProto> readTensors(StringRef folder,
                                                  StringRef kind) {
  std::vector<onnx::TensorProto> tensors;
  for (onnx::TensorProto tensor;
       readProto(folder + "/test_data_set_0/" + kind + "_" +
                     Twine(tensors.size()) + ".pb",
                 tensor);)
    tensors.push_back(tensor);
  return tensors;
}

/// The cases pass shapes and axes as data, where exporters write constants. So
/// while the model is refused, its last input becomes a constant.
static llvm::Expected<OwningOpRef<ModuleOp>>
importCase(Case &testCase, StringRef name, MLIRContext &context) {
  onnx::GraphProto &graph = *testCase.model.mutable_graph();
  while (true) {
    auto module = importOnnx(testCase.model.SerializeAsString(), name, context);
    if (module || testCase.inputs.empty() ||
        graph.input_size() != llvm::size(testCase.inputs))
      return module;
    llvm::consumeError(module.takeError());
    onnx::TensorProto &constant = *graph.add_initializer();
    constant = testCase.inputs.back();
    constant.set_name(graph.input().rbegin()->name());
    graph.mutable_input()->RemoveLast();
    testCase.inputs.pop_back();
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::list<std::string> folders(cl::Positional, cl::OneOrMore,
                                cl::desc("<the folder of a case>..."));
  cl::opt<std::string> skip(
      "skip", cl::init("^$"),
      cl::desc("A regular expression for names to leave out"));
  cl::opt<std::string> listPath(
      "must-pass", cl::Required,
      cl::desc("A file that names a case on each line"));
  cl::ParseCommandLineOptions(argc, argv,
                              "Checks that each case is computed right, or is "
                              "refused and not listed\n");
  auto list = llvm::ExitOnError("error: ")(
      llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(listPath)));
  std::set<StringRef> pending;
  for (llvm::line_iterator line(*list, /*SkipBlanks=*/true, '#');
       !line.is_at_end(); ++line)
    pending.insert(*line);

  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  unsigned numPassed = 0, numFailed = 0;
  for (const std::string &folder : folders) {
    llvm::PrettyStackTraceString trace(folder.c_str());
    StringRef name = llvm::sys::path::filename(folder);
    if (llvm::Regex(skip).match(name))
      continue;
    Case testCase{
        {}, readTensors(folder, "input"), readTensors(folder, "output")};
    if (!readProto(folder + "/model.onnx", testCase.model)) {
      llvm::errs() << "error: cannot read the model in " << folder << "\n";
      return 1;
    }
    auto module = importCase(testCase, name, context);
    if (!module) {
      llvm::outs() << "refused " << toString(module.takeError()) << "\n";
    } else if (llvm::Error error = runCase(testCase, **module)) {
      llvm::errs() << "error: " << name << ": " << toString(std::move(error))
                   << "\n";
      ++numFailed;
    } else {
      ++numPassed;
      if (!pending.erase(name))
        llvm::outs() << "not listed, but passes: " << name << "\n";
    }
  }
  for (StringRef name : pending)
    llvm::errs() << "error: " << name << " is listed, but did not pass\n";
  llvm::outs() << numPassed << " passed, and " << numFailed << " failed\n";
  return numFailed == 0 && pending.empty() ? 0 : 1;
}
