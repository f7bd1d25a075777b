//===- fuse-benchmark.cpp - Times Fuse in turns with its peers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"
#include "Report.h"
#include "Schedules.h"
#include "Worker.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Driver/Timing.h"
#include "fuse/Support/InitProgram.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

#include <chrono>
#include <deque>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::benchmark;
using llvm::formatv;
using llvm::outs;
namespace cl = llvm::cl;

namespace {
/// They are made in `main`, after the name `threads` has been freed.
struct Options {
  cl::OptionCategory category{"Benchmark options"};
  cl::opt<std::string> filter{cl::Positional, cl::init("."),
                              cl::desc("[regex of workload names]"),
                              cl::cat(category)};
  cl::opt<std::string> cpu{"cpu", cl::desc("The CPU that Fuse compiles for"),
                           cl::cat(category)};
  cl::opt<std::string> features{
      "features", cl::desc("Its features to add or remove, as in +a,-b"),
      cl::cat(category)};
  cl::list<unsigned> threads{
      "threads", cl::CommaSeparated, cl::list_init<unsigned>({1}),
      cl::desc("The thread counts, as in 1,2"), cl::cat(category)};
  cl::opt<double> seconds{"seconds", cl::init(1),
                          cl::desc("How long to time each workload"),
                          cl::cat(category)};
  cl::opt<std::string> model{"model", cl::desc("An .onnx file to time as well"),
                             cl::cat(category)};
  cl::list<std::string> sizes{
      "sizes",
      cl::desc("The model's sizes, as in a=1,b=16; each use adds a workload"),
      cl::cat(category)};
  cl::opt<double> tolerance{
      "tolerance",
      cl::desc("The error allowed in the model, if it is quantized"),
      cl::cat(category)};
  cl::opt<unsigned> random{"random", cl::init(24),
                           cl::desc("The number of layers of random sizes"),
                           cl::cat(category)};
  cl::opt<unsigned> seed{"seed", cl::desc("Their seed"), cl::cat(category)};
  cl::opt<bool> schedules{"schedules",
                          cl::desc("Race each layer's default schedule against "
                                   "a search, not against peers"),
                          cl::cat(category)};
  cl::opt<std::string> conv{"conv", cl::init("direct"),
                            cl::desc("As fuse-compile takes it"),
                            cl::cat(category)};
  cl::opt<std::string> chart{"chart",
                             cl::desc("An .svg file to draw the ratios in"),
                             cl::cat(category)};

  CompileOptions getCompileOptions() const {
    CompileOptions options;
    options.cpu = cpu;
    options.features = features;
    options.conv = conv;
    return options;
  }
};

/// A contender, with what it computes and what must come out.
struct Entrant {
  Contender contender;
  const Problem *problem;
  /// Without one, it must agree with the first entrant.
  std::optional<Sample> wanted;
};

using Times = std::vector<double>;
} // namespace

static std::vector<Contender> getPeers() {
  return {
#ifdef FUSE_HAVE_ONEDNN
      getOneDnn(),
#endif
#ifdef FUSE_HAVE_ONNXRUNTIME
      getOnnxRuntime(),
#endif
#ifdef FUSE_HAVE_OPENBLAS
      getOpenBlas(),
#endif
  };
}

static std::vector<Workload> selectWorkloads(const Options &options) {
  std::vector<Workload> workloads = getLayers();
  llvm::append_range(workloads, getRandomLayers(options.random, options.seed));
  llvm::append_range(workloads, getBlocks());
  llvm::append_range(workloads, getQuantized());
  if (options.model.empty() && !options.sizes.empty())
    exitOnError(llvm::createStringError("--sizes needs a --model"));
  if (!options.model.empty() && options.sizes.empty())
    workloads.push_back(getModel(options.model, ""));
  for (const std::string &sizes : options.sizes)
    workloads.push_back(getModel(options.model, sizes));

  for (Workload &workload : workloads)
    if (workload.family == Family::Models)
      workload.tolerance = options.tolerance;

  llvm::Regex regex(options.filter);
  llvm::erase_if(workloads, [&](const Workload &workload) {
    return !regex.match(workload.name);
  });
  if (workloads.empty())
    exitOnError(llvm::createStringError("no workload matches '" +
                                        options.filter + "'"));
  return workloads;
}

static Entrant enter(const Contender &contender, const Problem &problem) {
  if (!problem.layer)
    return {contender, &problem, std::nullopt};
  return {contender, &problem,
          problem.layer->computeSample(contender.scope != Scope::Product)};
}

static llvm::Error compareSamples(const Sample &got, const Sample &wanted,
                                  Type type, double tolerance) {
  auto toTensor = [&](const Sample &sample) {
    Tensor tensor = allocate(static_cast<int64_t>(sample.size()),
                             Float64Type::get(type.getContext()));
    for (auto [index, value] : llvm::enumerate(sample))
      tensor.set(static_cast<int64_t>(index), value);
    return tensor;
  };
  return compare(toTensor(got), toTensor(wanted),
                 std::max(tolerance, getTolerance(type)))
      .takeError();
}

static void checkResults(const Workload &workload, ArrayRef<Entrant> entrants,
                         std::deque<Worker> &workers) {
  std::vector<Sample> samples;
  for (auto [entrant, worker] : llvm::zip_equal(entrants, workers)) {
    samples.push_back(worker.awaitSample());
    if (llvm::Error error = compareSamples(
            samples.back(), entrant.wanted.value_or(samples.front()),
            entrant.problem->resultType, workload.tolerance))
      exitOnError(llvm::createStringError(
          entrant.contender.name +
          (entrant.wanted ? " is wrong on " : " differs from Fuse on ") +
          workload.name + ": " + toString(std::move(error))));
  }
}

/// The median over the rounds of how much longer `other` took than `own`.
static double getSpeedUp(const Times &own, const Times &other) {
  Times ratios;
  for (auto [ownTime, otherTime] : llvm::zip_equal(own, other))
    ratios.push_back(otherTime / ownTime);
  return getQuantile(ratios, 0.5);
}

/// Fuse is the first entrant.
static Result race(const Workload &workload, ArrayRef<Entrant> entrants,
                   unsigned threads, const FmaLoop &limit, double seconds) {
  std::deque<Worker> workers;
  for (const Entrant &entrant : entrants)
    workers.emplace_back(entrant.contender, *entrant.problem, threads);
  checkResults(workload, entrants, workers);

  using Clock = std::chrono::steady_clock;
  constexpr unsigned kMinRounds = 5;
  bool hasLimit =
      threads == 1 &&
      llvm::is_contained({Family::Layers, Family::Random}, workload.family);
  std::vector<Times> times(workers.size());
  Times limitTimes;
  auto end = Clock::now() + std::chrono::duration<double>(seconds);
  for (unsigned round = 0; round < kMinRounds || Clock::now() < end; ++round) {
    if (hasLimit)
      limitTimes.push_back(timeTurn(limit.run));
    for (auto [worker, own] : llvm::zip_equal(workers, times))
      own.push_back(worker.takeTurn());
  }

  Result result{&workload, getQuantile(times.front(), 0.5)};
  for (size_t other = 1; other < entrants.size(); ++other)
    result.speedUps[entrants[other].contender.name] =
        getSpeedUp(times.front(), times[other]);
  if (hasLimit)
    result.shareOfFmaLimit = getSpeedUp(times.front(), limitTimes) *
                             entrants.front().problem->layer->getFlops() /
                             limit.flops;
  return result;
}

static std::vector<Series> raceAll(ArrayRef<Workload> workloads,
                                   ArrayRef<Contender> peers,
                                   const FmaLoop &limit, const Options &options,
                                   MLIRContext &context) {
  Contender own = getFuse(options.getCompileOptions());

  std::vector<Series> allSeries;
  for (unsigned threads : options.threads)
    allSeries.push_back({threads});
  for (auto [index, workload] : llvm::enumerate(workloads)) {
    llvm::errs() << formatv("[{0}/{1}] {2}\n", index + 1, workloads.size(),
                            workload.name);
    Problem problem = workload.create(context), inF32;
    std::vector<Entrant> entrants = {enter(own, problem)};
    if (workload.createInF32) {
      inF32 = workload.createInF32(context);
      entrants.push_back(enter(own, inF32));
      entrants.back().contender.name = "f32";
    } else {
      for (const Contender &peer : peers)
        if (problem.layer || peer.scope == Scope::Model)
          entrants.push_back(enter(peer, problem));
    }
    for (Series &series : allSeries)
      series.results.push_back(
          race(workload, entrants, series.threads, limit, options.seconds));
  }
  return allSeries;
}

static void printContenders(const Target &target, ArrayRef<Contender> peers,
                            const FmaLoop &limit) {
  outs() << "- Fuse for " << target.getCpu() << "\n";
  for (const Contender &peer : peers)
    outs() << "- " << peer.name << " " << peer.version
           << (peer.scope == Scope::Product ? "; the product alone\n" : "\n");
  double time =
      getQuantile(timeInTurns({limit.run}, /*seconds=*/0.1).front(), 0.5);
  outs() << formatv(
      "- FMA limit: {0:F1} GFLOP/s on one thread, with {1}-bit vectors\n",
      limit.flops / time * 1e-9, limit.vectorBits);
}

int main(int argc, char **argv) {
  InitProgram init(argc, argv);
  // libLLVM has an option of this name, for its link-time optimizer.
  if (cl::Option *taken = cl::getRegisteredOptions().lookup("threads"))
    taken->removeArgument();
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Times Fuse in turns with its peers\n");
  if (llvm::is_contained(options.threads, 0U))
    exitOnError(
        llvm::createStringError("--threads takes counts from 1, not 0"));
  std::vector<Workload> workloads = selectWorkloads(options);
  DialectRegistry registry;
  registerEverything(registry);
  // Threads would not survive a fork.
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  if (options.schedules) {
    judgeSchedules(workloads, options.getCompileOptions(), options.seconds,
                   context);
    return 0;
  }
  std::vector<Contender> peers = getPeers();

  Target target =
      exitOnError(Target::get(/*triple=*/"", options.cpu, options.features));
  FmaLoop limit = getFmaLoop(target);
  // A worker that fails would flush a buffer once more.
  outs().SetUnbuffered();
  printContenders(target, peers, limit);
  std::vector<Series> allSeries =
      raceAll(workloads, peers, limit, options, context);
  for (const Series &series : allSeries)
    printTables(outs(), series);
  if (!options.chart.empty())
    exitOnError(writeFiles(OutputFile{options.chart, drawChart(allSeries)}));
  return 0;
}
