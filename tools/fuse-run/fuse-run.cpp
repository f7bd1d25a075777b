//===- fuse-run.cpp - Compiles, runs, checks and times a model ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Tool.h"
#include "Inputs.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Files.h"
#include "fuse/Driver/Timing.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::format;
using llvm::formatv;
using llvm::outs;

constexpr double kBenchmarkSeconds = 0.5;
constexpr int64_t kNumElementsShown = 6;

static std::unique_ptr<Executable> build(const Tool &tool, ModuleOp model,
                                         const CompileOptions &options) {
  return tool.check(
      Executable::load(tool.check(compile(model.clone(), options))));
}

static void printOutputs(ArrayRef<Tensor> outputs) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    outs() << "output " << index << ": " << output.getType() << " = [";
    int64_t count = std::min(output.getNumElements(), kNumElementsShown);
    for (int64_t i = 0; i < count; ++i)
      outs() << (i ? ", " : "") << output.format(i, /*digits=*/6);
    outs() << (count < output.getNumElements() ? ", ...]\n" : "]\n");
  }
}

static std::optional<double> parseTolerance(const Tool &tool) {
  if (!tool.getArgs().hasArg(OPT_tolerance))
    return std::nullopt;
  StringRef text = tool.getArgs().getLastArgValue(OPT_tolerance);
  double tolerance = 0;
  if (text.getAsDouble(tolerance) || !(tolerance >= 0))
    tool.fail("--tolerance takes a number of at least 0, but got '" + text +
              "'");
  return tolerance;
}

/// Fusion may remove the rounding of any intermediate value, so the narrowest
/// of them bounds how well floats agree.
static double getDefaultTolerance(ModuleOp model, Type outputElementType) {
  double tolerance = getTolerance(outputElementType);
  if (outputElementType.isFloat())
    model.walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::ConstantLike>())
        return;
      for (Type type : op->getResultTypes())
        tolerance =
            std::max(tolerance, getTolerance(getElementTypeOrSelf(type)));
    });
  return tolerance;
}

static void compareOutputs(const Tool &tool, ModuleOp model,
                           ArrayRef<Tensor> outputs, ArrayRef<Tensor> wanted,
                           StringRef source) {
  for (auto [index, output] : llvm::enumerate(outputs)) {
    double tolerance = parseTolerance(tool).value_or(
        getDefaultTolerance(model, output.getType().getElementType()));
    llvm::Expected<double> error = compare(output, wanted[index], tolerance);
    if (!error)
      tool.fail(formatv("output {0} does not match {1}: {2}", index, source,
                        toString(error.takeError())));
    outs() << "output " << index << " matches " << source
           << format(": error %.2g, tolerance %.2g\n", *error, tolerance);
  }
}

static void checkAgainstReference(const Tool &tool, ModuleOp model,
                                  CompileOptions options,
                                  ArrayRef<Tensor> inputs,
                                  ArrayRef<Tensor> outputs) {
  options.optimize = false;
  std::unique_ptr<Executable> reference = build(tool, model, options);
  Call call = tool.check(Call::prepare(*reference, inputs));
  tool.check(call.run());
  compareOutputs(tool, model, outputs, call.getOutputs(), "-O0");
}

static std::string formatTime(double seconds) {
  if (seconds < 1e-3)
    return formatv("{0:F3} us", seconds * 1e6);
  return formatv("{0:F3} ms", seconds * 1e3);
}

static void benchmark(const Tool &tool, Call &call,
                      std::optional<double> flops) {
  auto run = [&] { tool.check(call.run()); };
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
                    ArrayRef<Tensor> inputs) {
  options.profile = true;
  std::unique_ptr<Executable> executable = build(tool, model, options);
  Call call = tool.check(Call::prepare(*executable, inputs));
  ArrayRef<Location> kernels = executable->getKernels();
  std::vector<std::vector<double>> samples(kernels.size());
  auto run = [&] {
    for (auto [times, time] :
         llvm::zip_equal(samples, tool.check(call.profile())))
      times.push_back(time);
  };
  timeInTurns({run}, kBenchmarkSeconds);

  SmallVector<double> medians;
  for (const std::vector<double> &times : samples)
    medians.push_back(getQuantile(times, 0.5));
  double total = llvm::sum_of(medians);
  for (auto [index, loc, median] : llvm::enumerate(kernels, medians))
    outs() << formatv("kernel {0}: {1,12} {2,7:P1}  {3}\n", index,
                      formatTime(median), total > 0 ? median / total : 0,
                      formatLocation(loc, "unknown location"));
}

static void saveOutputs(const Tool &tool, ArrayRef<std::string> paths,
                        ArrayRef<Tensor> outputs) {
  SmallVector<OutputFile> files;
  for (auto [path, output] : llvm::zip(paths, outputs))
    files.push_back({path, encodeNpy(output)});
  tool.check(writeFiles(files));
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  Tool tool({RunTool, "fuse-run", "fuse-run MODEL [options]",
             "Compiles a model in memory, and runs, checks or times it"},
            argc, argv);
  const llvm::opt::ArgList &args = tool.getArgs();
  CompileOptions options = tool.getCompileOptions();
  // No C code sees the name, so the function may be called anything.
  if (options.name.empty())
    options.name = "model";

  OwningOpRef<ModuleOp> model =
      tool.check(loadModel(tool.getModelPath(), tool.getContext()));
  std::unique_ptr<Executable> executable = build(tool, *model, options);
  // Any further builds are for measuring, and have nothing new to say.
  options.explain = options.printPasses = options.timePasses = false;

  const Signature &signature = executable->getSignature();
  std::vector<Tensor> inputs = getInputs(tool, signature);
  std::vector<Tensor> expected =
      readTensors(tool, OPT_expect, signature.outputs);
  std::vector<std::string> outputPaths =
      getPaths(tool, OPT_output, signature.outputs.size());

  Call call = tool.check(Call::prepare(*executable, inputs));
  tool.check(call.run());
  if (outputPaths.empty())
    printOutputs(call.getOutputs());
  if (!expected.empty())
    compareOutputs(tool, *model, call.getOutputs(), expected, "--expect");
  if (args.hasArg(OPT_check))
    checkAgainstReference(tool, *model, options, inputs, call.getOutputs());
  if (args.hasArg(OPT_benchmark, OPT_profile))
    benchmark(tool, call, countFlops(*model, options.entry, call.getSizes()));
  if (args.hasArg(OPT_profile))
    profile(tool, *model, options, inputs);
  saveOutputs(tool, outputPaths, call.getOutputs());
  return 0;
}
