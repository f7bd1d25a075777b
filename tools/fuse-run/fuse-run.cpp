//===- fuse-run.cpp - Compiles, runs, checks and times a model ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"
#include "Compare.h"
#include "Inputs.h"
#include "fuse/Dialect/Fuse/Transforms/SourceLines.h"
#include "fuse/Driver/Emulator.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Timing.h"
#include "fuse/Support/InitProgram.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;
using llvm::outs;

constexpr double kBenchmarkSeconds = 0.5;
constexpr int64_t kNumElementsShown = 6;

static std::unique_ptr<Executable> load(const Tool &tool,
                                        const Program &program) {
  return tool.check(
      Executable::load(program, tool.getArgs().getAllArgValues(OPT_library)));
}

static std::unique_ptr<Executable> build(const Tool &tool, ModuleOp model,
                                         const CompileOptions &options) {
  return load(tool, tool.check(compile(model.clone(), options)));
}

static void printOutputs(const Signature &signature, ArrayRef<Tensor> outputs) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    outs() << signature.describeOutput(index) << ": " << output.getType()
           << " = [";
    int64_t count = std::min(output.getNumElements(), kNumElementsShown);
    for (int64_t i = 0; i < count; ++i)
      outs() << (i ? ", " : "") << output.format(i, /*digits=*/6);
    outs() << (count < output.getNumElements() ? ", ...]\n" : "]\n");
  }
}

static std::vector<Tensor> runReference(const Tool &tool, ModuleOp model,
                                        CompileOptions options,
                                        const Inputs &inputs) {
  options.optimize = false;
  options.gpu.clear();
  std::unique_ptr<Executable> reference = build(tool, model, options);
  Call call =
      tool.check(Call::prepare(*reference, inputs.tensors, inputs.sizes));
  tool.check(call.run());
  return std::move(call).takeOutputs();
}

static std::string formatTime(double seconds) {
  if (seconds < 1e-3)
    return formatv("{0:F3} us", seconds * 1e6);
  return formatv("{0:F3} ms", seconds * 1e3);
}

static void benchmark(const Tool &tool, Call &call,
                      std::optional<double> flops) {
  auto run = [&] { tool.check(call.repeat()); };
  std::vector<double> times = timeInTurns({run}, kBenchmarkSeconds).front();
  double median = getQuantile(times, 0.5);
  outs() << formatv("time: median {0}, 10% to 90%: {1} to {2}",
                    formatTime(median), formatTime(getQuantile(times, 0.1)),
                    formatTime(getQuantile(times, 0.9)));
  if (flops > 0)
    outs() << formatv(", {0:F1} GFLOP/s", *flops / median * 1e-9);
  outs() << "\n";
}

/// Uses a build of its own, so that the hooks do not slow the benchmark.
static void profile(const Tool &tool, ModuleOp model, CompileOptions options,
                    const Inputs &inputs) {
  options.profile = true;
  std::unique_ptr<Executable> executable = build(tool, model, options);
  Call call =
      tool.check(Call::prepare(*executable, inputs.tensors, inputs.sizes));
  ArrayRef<Location> kernels = executable->getKernels();
  std::vector<std::vector<double>> samples(kernels.size());
  auto run = [&] {
    for (auto [times, time] :
         llvm::zip_equal(samples, tool.check(call.profile())))
      times.push_back(time);
  };
  timeInTurns({run}, kBenchmarkSeconds);

  struct Group {
    int64_t first = 0, count = 0;
    double seconds = 0;
  };
  SmallVector<Group> groups(kernels.size());
  double total = 0;
  for (auto [first, times] :
       llvm::zip_equal(executable->getOriginals(), samples)) {
    double median = getQuantile(times, 0.5);
    groups[first] = {first, groups[first].count + 1,
                     groups[first].seconds + median};
    total += median;
  }
  llvm::erase_if(groups, [](const Group &group) { return group.count == 0; });
  llvm::sort(groups, [](const Group &lhs, const Group &rhs) {
    return std::tie(rhs.seconds, lhs.first) < std::tie(lhs.seconds, rhs.first);
  });
  for (auto [first, count, seconds] : groups)
    outs() << formatv(
        "kernel {0,-5} {1,12} {2,7:P1}  {3}{4}\n", std::to_string(first) + ":",
        formatTime(seconds), total > 0 ? seconds / total : 0,
        formatPosition(kernels[first])
            .value_or(describeSourceLines(kernels[first])),
        count > 1 ? formatv(", and {0} like it", count - 1).str() : "");
}

static void saveOutputs(const Tool &tool, ArrayRef<std::string> paths,
                        ArrayRef<Tensor> outputs) {
  SmallVector<OutputFile> files;
  for (auto [path, output] : llvm::zip(paths, outputs))
    files.push_back({path, encodeNpy(output)});
  tool.check(writeFiles(files));
}

namespace {
/// What the command line asks of a model, wherever that runs.
struct Job {
  const Tool &tool;
  ModuleOp model;
  const Signature &signature;
  CompileOptions options;
  Inputs inputs;
  std::vector<Tensor> expected;
  std::vector<std::string> outputPaths;
  /// The outputs of -O0, once they have been needed.
  std::optional<std::vector<Tensor>> reference = std::nullopt;
};
} // namespace

static void reportOutputs(Job &job, ArrayRef<Tensor> outputs) {
  if (job.outputPaths.empty())
    printOutputs(job.signature, outputs);
  if (!job.expected.empty())
    compareOutputs(job.tool, job.model, outputs, job.expected, "--expect");
  if (!job.tool.getArgs().hasArg(OPT_check))
    return;
  if (!job.reference) {
    job.reference = runReference(job.tool, job.model, job.options, job.inputs);
    warnOfFeaturelessOutputs(job.tool, job.signature, *job.reference);
  }
  compareOutputs(job.tool, job.model, outputs, *job.reference, "-O0");
}

static void runOnHost(Job &job, const Program &program) {
  const Tool &tool = job.tool;
  std::unique_ptr<Executable> executable = load(tool, program);
  Call call = tool.check(
      Call::prepare(*executable, job.inputs.tensors, job.inputs.sizes));
  tool.check(call.run());
  if (!job.options.optimize && tool.getArgs().hasArg(OPT_check))
    tool.warn("with -O0, --check compares the reference with itself");
  reportOutputs(job, call.getOutputs());
  if (tool.getArgs().hasArg(OPT_benchmark, OPT_profile))
    benchmark(tool, call,
              countFlops(job.model, job.options.entry, call.getSizes()));
  if (tool.getArgs().hasArg(OPT_profile))
    profile(tool, job.model, job.options, job.inputs);
  saveOutputs(tool, job.outputPaths, call.getOutputs());
}

static void runOnEmulators(Job &job, const Program &program) {
  const Tool &tool = job.tool;
  if (auto *flag = tool.getArgs().getLastArg(OPT_benchmark, OPT_profile))
    tool.fail(flag->getSpelling() +
              " would time an emulator, which says nothing of an Arm CPU");
  if (!program.getOffloads().empty())
    tool.fail(
        "a model that is offloaded to a library cannot run under an emulator");
  if (program.signature.hasState)
    tool.fail("a model with a state cannot run under an emulator");
  if (program.needsOpenMP())
    tool.fail(
        "a model with threads cannot run under an emulator; give --threads=1");
  std::vector<std::string> emulators =
      tool.getArgs().getAllArgValues(OPT_emulator);
  if (emulators.empty())
    emulators.push_back(tool.check(findEmulator(program.target)));
  std::vector<std::vector<Tensor>> runs =
      tool.check(runEmulated(program, job.inputs.tensors, emulators));
  // The reference runs on this machine, which is faster and shares no backend.
  job.options.triple = job.options.cpu = job.options.features = "";
  for (auto [emulator, outputs] : llvm::zip_equal(emulators, runs)) {
    tool.note("ran under " + emulator);
    reportOutputs(job, outputs);
  }
  saveOutputs(tool, job.outputPaths, runs.front());
}

/// The code runs here and now, so it can be planned for the actual threads.
static std::string resolveAutoThreads(const CompileOptions &options,
                                      bool isEmulated) {
  if (isEmulated || !options.gpu.empty())
    return "1";
  // Tuning records know "auto" by that name.
  return options.tuning.empty() ? std::to_string(countHostThreads()) : "auto";
}

int main(int argc, char **argv) {
  InitProgram init(argc, argv);
  Tool tool({RunTool, "fuse-run", "fuse-run MODEL [options]",
             "Compiles a model in memory, and runs, checks or times it"},
            argc, argv);
  tool.checkOutputPaths(tool.getArgs().getAllArgValues(OPT_output));
  CompileOptions options = tool.getCompileOptions();
  // No C code sees the name, so the function may be called anything.
  if (options.name.empty())
    options.name = "model";

  bool isEmulated = tool.getArgs().hasArg(OPT_emulator) ||
                    needsEmulator(tool.check(Target::get(
                        options.triple, options.cpu, options.features)));
  if (tool.getArgs().getLastArgValue(OPT_threads, "auto") == "auto")
    options.threads = resolveAutoThreads(options, isEmulated);

  if (auto *flag = tool.getArgs().getLastArg(OPT_benchmark, OPT_profile);
      flag && tool.getArgs().hasArg(OPT_simulate))
    tool.fail(flag->getSpelling() +
              " would time the simulator, which says nothing of a GPU");

  OwningOpRef<ModuleOp> model = tool.loadModel();
  tool.check(keepOnlyEntry(*model, options.entry));
  Program program = tool.check(compile(model->clone(), options));
  // Any further builds are for measuring, and have nothing new to say.
  options.explain = options.printPasses = options.timePasses = false;

  const Signature &signature = program.signature;
  Job job{tool,
          *model,
          signature,
          options,
          getInputs(tool, *model, signature),
          readTensors(tool, OPT_expect, signature.outputs),
          getPaths(tool, OPT_output, signature.outputs.size())};
  if (isEmulated)
    runOnEmulators(job, program);
  else
    runOnHost(job, program);
  return 0;
}
