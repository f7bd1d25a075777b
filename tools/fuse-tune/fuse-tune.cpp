//===- fuse-tune.cpp - Finds a model's fastest schedules ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"
#include "fuse/Driver/Tuner.h"
#include "fuse/Support/InitProgram.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <csignal>

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

static std::atomic<bool> isInterrupted = false;

static TuneOptions getTuneOptions(const Tool &tool) {
  TuneOptions options;
  options.isInterrupted = [] { return isInterrupted.load(); };
  if (const auto *flag = tool.getArgs().getLastArg(OPT_budget))
    if (StringRef(flag->getValue()).getAsDouble(options.budgetSeconds) ||
        !(options.budgetSeconds >= 0))
      tool.fail(Twine("--budget takes a number of seconds, but got '") +
                flag->getValue() + "'");
  if (const auto *flag = tool.getArgs().getLastArg(OPT_candidates))
    if (StringRef(flag->getValue()).getAsInteger(10, options.maxCandidates) ||
        options.maxCandidates < 1)
      tool.fail(Twine("--candidates takes a number of at least 1, but got '") +
                flag->getValue() + "'");
  return options;
}

static void printKernel(const TunedKernel &kernel) {
  if (std::optional<std::string> position = formatPosition(kernel.loc))
    llvm::outs() << *position << ": ";
  llvm::outs() << kernel.description << ": "
               << (kernel.speedup > 1
                       ? formatv("{0:F3}x faster", kernel.speedup).str()
                       : "the default stays")
               << formatv(" ({0} timed, {1})\n", kernel.numCandidates,
                          kernel.isFinished ? "finished" : "unfinished");
}

int main(int argc, char **argv) {
  InitProgram init(argc, argv);
  Tool tool({TuneTool, "fuse-tune", "fuse-tune MODEL -o TUNING.json [options]",
             "Times schedules for a model's kernels, and saves the fastest for "
             "--tuning"},
            argc, argv);
  StringRef output = tool.getArgs().getLastArgValue(OPT_o);
  if (output.empty() || output == "-")
    tool.fail("no tuning file given; name one with -o, as in -o tuning.json");
  tool.checkOutputPaths(output.str());
  TuneOptions tuneOptions = getTuneOptions(tool);
  CompileOptions options = tool.getCompileOptions();
  // No C code sees the name, so the function may be called anything.
  options.name = "model";
  OwningOpRef<ModuleOp> model = tool.loadModel(tool.getSizes());

  // This runs once, so a second Ctrl-C ends the process at once.
  llvm::sys::SetInterruptFunction([] { isInterrupted = true; });
  std::vector<TunedKernel> kernels =
      tool.check(tune(std::move(model), output, options, tuneOptions));
  llvm::for_each(kernels, printKernel);
  if (kernels.empty())
    tool.note("the model has no matmul or convolution that is left to tune");
  if (!llvm::all_of(
          kernels, [](const TunedKernel &kernel) { return kernel.isFinished; }))
    tool.note(
        Twine(isInterrupted ? "interrupted" : "the search is unfinished") +
        "; the same command goes on from '" + output + "'");
  return isInterrupted ? 128 + SIGINT : 0;
}
