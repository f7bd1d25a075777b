//===- PropertyTest.cpp - Random graphs, tuned against -O0 ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RandomGraph.h"
#include "Support/Testing.h"
#include "fuse/Driver/Emulator.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <cmath>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::test;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

static Error inContext(const Twine &context, Error error) {
  return llvm::createStringError(context + ": " + toString(std::move(error)));
}

/// Runs on the case's inputs, and then with its other sizes.
static Expected<std::vector<Tensor>> runHere(const TestCase &test,
                                             const CompileOptions &options) {
  Expected<std::unique_ptr<Executable>> executable =
      compileAndLoad(*test.model, options);
  if (!executable)
    return executable.takeError();
  Expected<std::vector<Tensor>> outputs = runGuarded(**executable, test.inputs);
  if (!outputs)
    return outputs;
  for (ArrayRef<int64_t> sizes : test.otherSizes) {
    std::string call = formatv("with sizes {0}", llvm::iterator_range(sizes));
    llvm::PrettyStackTraceString trace(call.c_str());
    if (Error error = checkStaysInBounds(**executable, sizes))
      return inContext(call, std::move(error));
  }
  return outputs;
}

static Expected<std::vector<Tensor>> runReference(const TestCase &test) {
  if (failed(verify(*test.model)))
    return llvm::createStringError("the graph is not valid");
  CompileOptions options;
  options.optimize = false;
  Expected<std::vector<Tensor>> outputs = runHere(test, options);
  if (!outputs)
    return inContext("-O0", outputs.takeError());
  for (auto [output, type] : llvm::zip_equal(*outputs, test.outputTypes))
    if (output.getType() != type)
      return llvm::createStringError(
          formatv("-O0: got {0}, wanted {1}", output.getType(), type));
  return outputs;
}

static Error checkOutputs(const TestCase &test, ArrayRef<Tensor> outputs,
                          ArrayRef<Tensor> wanted) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    double tolerance = test.tolerances[index];
    auto isClose = [&](double a, double b) {
      return a == b || std::abs(a - b) <= tolerance;
    };
    if (Error error = checkElements(output, wanted[index], isClose))
      return inContext(formatv("output {0}, tolerance {1:e}", index, tolerance),
                       std::move(error));
  }
  return Error::success();
}

namespace {
/// Where the tuned code runs: here, unless there are emulators.
struct Machines {
  std::string triple;
  std::string features;
  ArrayRef<std::string> cpus;
  ArrayRef<std::string> emulators;
};
} // namespace

static Error checkEmulated(const TestCase &test, ArrayRef<Tensor> wanted,
                           const CompileOptions &options,
                           ArrayRef<std::string> emulators) {
  Expected<Program> program = compile(test.model.get().clone(), options);
  if (!program)
    return program.takeError();
  auto runs = runEmulated(*program, test.inputs, emulators);
  if (!runs)
    return runs.takeError();
  for (auto [emulator, outputs] : llvm::zip_equal(emulators, *runs))
    if (Error error = checkOutputs(test, outputs, wanted))
      return inContext(emulator, std::move(error));
  return Error::success();
}

static Error checkTuned(const TestCase &test, ArrayRef<Tensor> wanted,
                        const Machines &machines, StringRef cpu) {
  CompileOptions options;
  options.triple = machines.triple;
  options.features = machines.features;
  if (cpu != "host")
    options.cpu = cpu;
  if (!machines.emulators.empty())
    return checkEmulated(test, wanted, options, machines.emulators);
  Expected<std::vector<Tensor>> outputs = runHere(test, options);
  if (!outputs)
    return outputs.takeError();
  return checkOutputs(test, *outputs, wanted);
}

/// Writes all that is needed to run the case elsewhere.
static Error save(const TestCase &test, ArrayRef<Tensor> wanted,
                  const std::string &stem) {
  SmallVector<OutputFile> files{{stem + ".mlir", ""},
                                {stem + ".tolerances", ""}};
  llvm::raw_string_ostream model(files[0].contents);
  test.model.get().print(model);
  for (double tolerance : test.tolerances)
    files[1].contents += formatv("{0:e}\n", tolerance);
  for (auto [index, tensor] : llvm::enumerate(test.inputs))
    files.push_back({formatv("{0}.in{1}.npy", stem, index), encodeNpy(tensor)});
  for (auto [index, tensor] : llvm::enumerate(wanted))
    files.push_back(
        {formatv("{0}.out{1}.npy", stem, index), encodeNpy(tensor)});
  return writeFiles(files);
}

static Error check(const TestCase &test, const Machines &machines,
                   const std::string &saveStem) {
  Expected<std::vector<Tensor>> wanted = runReference(test);
  if (!saveStem.empty())
    if (Error error = save(
            test, wanted ? ArrayRef(*wanted) : ArrayRef<Tensor>(), saveStem))
      return llvm::joinErrors(std::move(error), wanted.takeError());
  if (!wanted)
    return wanted.takeError();
  for (const std::string &cpu : machines.cpus)
    if (Error error = checkTuned(test, *wanted, machines, cpu))
      return inContext(cpu, std::move(error));
  return Error::success();
}

/// Runs `task` in a child process, so that a crash fails only one graph.
static bool succeedsInChild(unsigned timeout, function_ref<Error()> task) {
  pid_t child = fork();
  if (child == 0) {
    alarm(timeout);
    Error error = task();
    int status = error ? 1 : 0;
    llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), "error: ");
    _exit(status);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    return false;
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
    llvm::errs() << "error: not done after " << timeout << " seconds\n";
  return status == 0;
}

static void printFailure(const TestCase &test, uint64_t seed) {
  llvm::errs() << "FAIL: --seed=" << seed << " --count=1\n";
  for (auto [index, input] : llvm::enumerate(test.inputs))
    llvm::errs() << "// %arg" << index << " is " << input.getType() << "\n";
  test.model.get().print(
      llvm::errs(),
      OpPrintingFlags().elideLargeElementsAttrs(8).elideLargeResourceString(
          32));
  llvm::errs() << "\n";
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::opt<uint64_t> firstSeed(
      "seed", cl::desc("The first graph's seed; the others count up"));
  cl::opt<uint64_t> count("count", cl::init(40),
                          cl::desc("The number of graphs"));
  cl::list<std::string> cpus("cpu", cl::CommaSeparated,
                             cl::list_init<std::string>({"host"}),
                             cl::desc("The CPUs to tune for"));
  cl::opt<std::string> triple("target", cl::desc("The CPUs' target triple"));
  cl::opt<std::string> features("features",
                                cl::desc("CPU features to add or remove"));
  cl::list<std::string> emulators(
      "emulator", cl::value_desc("command"),
      cl::desc("Run the tuned code under each of these, not on this machine"));
  cl::opt<std::string> directory(
      "save", cl::value_desc("directory"),
      cl::desc("Write each graph with its inputs and -O0's outputs"));
  cl::opt<bool> movements(
      "movements",
      cl::desc("Draw tiny graphs of reshapes, flips and cheap ops"));
  cl::opt<unsigned> timeout(
      "timeout", cl::init(300), cl::value_desc("seconds"),
      cl::desc("A graph that takes longer than this is taken to hang"));
  cl::ParseCommandLineOptions(argc, argv,
                              "Checks random graphs, tuned against -O0\n");

  DialectRegistry registry;
  registerEverything(registry);
  // Threads do not survive a fork.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.getDiagEngine().registerHandler(
      [](Diagnostic &diagnostic) { llvm::errs() << diagnostic << "\n"; });

  Machines machines{triple, features, cpus, emulators};
  uint64_t failures = 0;
  for (uint64_t seed = firstSeed; seed != firstSeed + count; ++seed) {
    TestCase test = generateTestCase(context, seed, movements);
    std::string stem =
        directory.empty() ? "" : directory + "/" + std::to_string(seed);
    if (succeedsInChild(timeout, [&] { return check(test, machines, stem); }))
      continue;
    printFailure(test, seed);
    ++failures;
  }
  llvm::outs() << count - failures << " of " << count << " graphs passed\n";
  return failures == 0 ? 0 : 1;
}
