//===- fuse-benchmark.cpp - Times Fuse in turns with its peers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"
#include "Workload.h"
#include "fuse/Driver/Executable.h"
#include "fuse/Driver/Registration.h"
#include "fuse/Driver/Timing.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Regex.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::benchmark;
using llvm::formatv;
using llvm::outs;
namespace cl = llvm::cl;

static cl::OptionCategory category("Benchmark options");
static cl::opt<std::string> filter(cl::Positional, cl::init("."),
                                   cl::desc("[regex of workload names]"),
                                   cl::cat(category));
static cl::opt<std::string>
    cpu("cpu", cl::desc("The CPU that Fuse compiles for"), cl::cat(category));
static cl::opt<std::string>
    features("features", cl::desc("Its features to add or remove, as in +a,-b"),
             cl::cat(category));
static cl::opt<double> seconds("seconds", cl::init(1),
                               cl::desc("How long to time each workload"),
                               cl::cat(category));

using Samples = std::vector<double>;

namespace {
/// A workload, compiled by Fuse and checked.
class Compiled {
public:
  Compiled(const Workload &workload, MLIRContext &context);

  const Problem &getProblem() const { return problem; }
  void operator()() { exitOnError(call.run()); }

private:
  Problem problem;
  std::vector<Tensor> inputs;
  std::unique_ptr<Executable> executable;
  Call call;
};
} // namespace

static void checkResult(const Problem &problem, StringRef who,
                        const Tensor &result, bool hasEpilogue) {
  if (llvm::Error error = problem.check(result, hasEpilogue))
    exitOnError(llvm::createStringError(who + " is wrong on " +
                                        problem.workload.name + ": " +
                                        toString(std::move(error))));
}

static std::unique_ptr<Executable> build(const Problem &problem) {
  CompileOptions options;
  options.cpu = cpu;
  options.features = features;
  return exitOnError(
      Executable::load(exitOnError(compile(problem.buildModel(), options))));
}

Compiled::Compiled(const Workload &workload, MLIRContext &context)
    : problem(Problem::create(workload, context)), inputs(problem.copyInputs()),
      executable(build(problem)),
      call(exitOnError(Call::prepare(*executable, inputs))) {
  (*this)();
  checkResult(problem, "Fuse", call.getOutputs().front(), /*hasEpilogue=*/true);
}

static std::vector<Peer> getPeers() {
  return {
#ifdef FUSE_HAVE_ONEDNN
      getOneDnn(),
#endif
#ifdef FUSE_HAVE_OPENBLAS
      getOpenBlas(),
#endif
  };
}

/// The median over the rounds of how much longer `other` took than `own`.
static double getSpeedUp(const Samples &own, const Samples &other) {
  Samples ratios;
  for (auto [ownTime, otherTime] : llvm::zip_equal(own, other))
    ratios.push_back(otherTime / ownTime);
  return getQuantile(ratios, 0.5);
}

static void printHeading(ArrayRef<std::string> columns) {
  outs() << formatv("\n{0,-25} {1,15} {2,10} {3,8}", "workload", "MxKxN", "us",
                    "GFLOP/s");
  for (const std::string &column : columns)
    outs() << formatv(" {0,12}", column);
  outs() << "\n";
}

static void printSpeed(const Workload &workload, const Samples &times) {
  double time = getQuantile(times, 0.5);
  outs() << formatv("{0,-25} {1,15} {2,10:F1} {3,8:F1}", workload.name,
                    formatv("{0}x{1}x{2}", workload.m, workload.k, workload.n),
                    time * 1e6, workload.getFlops() / time * 1e-9);
}

/// Prints a row, and returns the speed-up over the fastest peer.
static double raceWithPeers(const Workload &workload, ArrayRef<Peer> peers,
                            const FmaLoop &limit, MLIRContext &context) {
  Compiled own(workload, context);
  std::vector<Tensor> results;
  std::vector<std::function<void()>> runs;
  for (const Peer &peer : peers) {
    Tensor &result = results.emplace_back(own.getProblem().allocateResult());
    runs.push_back(peer.prepare(own.getProblem(), result));
    runs.back()();
    checkResult(own.getProblem(), peer.name, result, peer.hasEpilogue);
  }
  SmallVector<function_ref<void()>> tasks = {own, limit.run};
  llvm::append_range(tasks, runs);
  std::vector<Samples> times = timeInTurns(tasks, seconds);

  printSpeed(workload, times[0]);
  outs() << formatv(" {0,12:P0}", getSpeedUp(times[0], times[1]) *
                                      workload.getFlops() / limit.flops);
  double least = INFINITY;
  for (const Samples &peerTimes : llvm::drop_begin(times, 2)) {
    double speedUp = getSpeedUp(times[0], peerTimes);
    outs() << formatv(" {0,12:F2}", speedUp);
    least = std::min(least, speedUp);
  }
  outs() << "\n";
  return least;
}

static void raceAllWithPeers(ArrayRef<Workload> workloads, ArrayRef<Peer> peers,
                             const FmaLoop &limit, MLIRContext &context) {
  SmallVector<std::string> columns = {"of FMA limit"};
  for (const Peer &peer : peers)
    columns.push_back("vs " + peer.name);
  printHeading(columns);
  double logSum = 0;
  for (const Workload &workload : workloads)
    logSum += std::log(raceWithPeers(workload, peers, limit, context));
  if (!peers.empty())
    outs() << formatv("geometric mean over the fastest peer: {0:F2}\n",
                      std::exp(logSum / static_cast<double>(workloads.size())));
}

static void raceAllWithF32(ArrayRef<Workload> workloads, MLIRContext &context) {
  printHeading({"vs f32"});
  for (const Workload &workload : workloads) {
    Workload inF32 = workload;
    inF32.type = "f32";
    Compiled typed(workload, context), plain(inF32, context);
    std::vector<Samples> times = timeInTurns({typed, plain}, seconds);
    printSpeed(workload, times[0]);
    outs() << formatv(" {0,12:F2}\n", getSpeedUp(times[0], times[1]));
  }
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Times Fuse in turns with its peers\n");
  std::vector<Workload> plain, typed;
  for (const Workload &workload : getWorkloads())
    if (llvm::Regex(filter).match(workload.name))
      (workload.type == "f32" ? plain : typed).push_back(workload);
  if (plain.empty() && typed.empty())
    exitOnError(
        llvm::createStringError("no workload matches '" + filter + "'"));

  Target target = exitOnError(Target::get(/*triple=*/"", cpu, features));
  FmaLoop limit = getFmaLoop(target);
  std::vector<Peer> peers = getPeers();
  outs().SetUnbuffered();
  outs() << "Fuse for " << target.getCpu() << ", on one thread\n";
  for (const Peer &peer : peers)
    outs() << peer.name << " " << peer.version
           << (peer.hasEpilogue ? "\n" : "; the product alone\n");
  double limitTime =
      getQuantile(timeInTurns({limit.run}, seconds / 4).front(), 0.5);
  outs() << formatv("FMA limit: {0:F1} GFLOP/s with {1}-bit vectors\n",
                    limit.flops / limitTime * 1e-9, limit.vectorBits);

  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  if (!plain.empty())
    raceAllWithPeers(plain, peers, limit, context);
  if (!typed.empty())
    raceAllWithF32(typed, context);
  return 0;
}
