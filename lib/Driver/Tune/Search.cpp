//===- Search.cpp - Looks for one kernel's fastest schedule ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Tune/Search.h"

#include "CodeGen/Backends.h"
#include "Driver/Tune/Bench.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;

/// A glance weeds most candidates out. A second look decides whether one leads,
/// and a long one whether the leader beats the default.
static constexpr double kGlanceSeconds = 0.03, kLookSeconds = 0.1,
                        kFinalSeconds = 0.4;
static constexpr double kMinLead = 1.01, kMinSpeedup = 1.02;

static int64_t getChecksum(ScheduleAttr schedule) {
  return llvm::crc32(llvm::arrayRefFromStringRef(llvm::to_string(schedule)));
}

/// The first few of `ranking`, and the first of each other kind, which the cost
/// model may misjudge as a whole and no neighbour leads to.
static SmallVector<ScheduleAttr>
pickFavourites(ArrayRef<ScheduleAttr> ranking) {
  constexpr int kOfBestKind = 4;
  auto getKind = [](ScheduleAttr schedule) {
    return std::tuple(schedule.getInstruction(), schedule.getForm(),
                      schedule.getSwap());
  };
  constexpr size_t kMaxKinds = 4;
  std::map<std::tuple<StringRef, TileForm, bool>, int> counts;
  SmallVector<ScheduleAttr> favourites;
  for (ScheduleAttr schedule : ranking) {
    auto kind = getKind(schedule);
    if (counts.size() == kMaxKinds && !counts.count(kind))
      continue;
    if (++counts[kind] <= (kind == getKind(ranking.front()) ? kOfBestKind : 1))
      favourites.push_back(schedule);
  }
  return favourites;
}

namespace {
class Search {
public:
  Search(const Program &model, TuningJob &job, Bench bench)
      : job(job), record(job.record), bench(std::move(bench)),
        scheduler(createScheduler(TargetAnalysis(*model.module))),
        standard(scheduler->rank(job.gemm).front()), leader(standard) {}

  Error run(function_ref<bool(int64_t, double)> mayGoOn);

private:
  using Build = Bench::Build;

  bool isPossible(ScheduleAttr schedule);
  ScheduleAttr findUntried(ArrayRef<ScheduleAttr> schedules);
  std::unique_ptr<Build> buildAndCheck(ScheduleAttr schedule);
  double measureGain(const Build &candidate, const Build &rival, double seconds,
                     double quantile = 0.5);
  void challengeLeader(ScheduleAttr schedule);
  Error judgeLeader();

  TuningJob &job;
  TuningRecord &record;
  Bench bench;
  std::unique_ptr<Scheduler> scheduler;
  ScheduleAttr standard, leader;
  std::shared_ptr<Build> standardBuild, leaderBuild;
  double leaderGain = 1;
};
} // namespace

bool Search::isPossible(ScheduleAttr schedule) {
  ScopedDiagnosticHandler silence(schedule.getContext(), [](Diagnostic &) {});
  return succeeded(scheduler->verify(job.gemm, schedule));
}

ScheduleAttr Search::findUntried(ArrayRef<ScheduleAttr> schedules) {
  for (ScheduleAttr schedule : schedules)
    if (schedule != standard && schedule != leader &&
        !llvm::is_contained(record.tried, getChecksum(schedule)) &&
        isPossible(schedule))
      return schedule;
  return {};
}

/// Warns and returns null unless the code agrees with the default's.
std::unique_ptr<Bench::Build> Search::buildAndCheck(ScheduleAttr schedule) {
  std::unique_ptr<Build> build;
  Error error = bench.build(schedule).moveInto(build);
  for (int64_t rows : job.samples)
    if (!error)
      error = bench.check(*build, *standardBuild, rows);
  if (!error)
    return build;
  emitWarning(job.gemm.getLoc())
      << "dropped " << schedule << ": " << toString(std::move(error));
  return nullptr;
}

/// How much faster `candidate` is: the geometric mean over the samples, unless
/// it clearly loses at one of them.
double Search::measureGain(const Build &candidate, const Build &rival,
                           double seconds, double quantile) {
  double product = 1, count = job.samples.size();
  for (int64_t rows : job.samples) {
    double gain = bench.race(candidate, rival, rows, seconds / count, quantile);
    if (gain < 1 / kMinSpeedup)
      return gain;
    product *= gain;
  }
  return std::pow(product, 1 / count);
}

void Search::challengeLeader(ScheduleAttr schedule) {
  record.tried.push_back(getChecksum(schedule));
  std::unique_ptr<Build> build = buildAndCheck(schedule);
  if (!build || measureGain(*build, *leaderBuild, kGlanceSeconds) < kMinLead)
    return;
  double gain = measureGain(*build, *leaderBuild, kLookSeconds);
  if (gain < kMinLead)
    return;
  leader = schedule;
  leaderBuild = std::move(build);
  leaderGain *= gain;
}

/// The leader was picked for its luck too, in timing and in where its memory
/// lies. So both sides are built and timed afresh.
Error Search::judgeLeader() {
  record.schedule = nullptr;
  record.speedup = 1;
  if (leader == standard)
    return Error::success();
  Expected<std::unique_ptr<Build>> rival = bench.build(standard);
  if (!rival)
    return rival.takeError();
  std::unique_ptr<Build> build = buildAndCheck(leader);
  // It must win two rounds in three.
  if (!build || measureGain(*build, **rival, kLookSeconds, 1.0 / 3) <= 1)
    return Error::success();
  if (double gain = measureGain(*build, **rival, kFinalSeconds);
      gain >= kMinSpeedup) {
    record.schedule = leader;
    record.speedup = gain;
  }
  return Error::success();
}

Error Search::run(function_ref<bool(int64_t, double)> mayGoOn) {
  if (Error error = bench.build(standard).moveInto(standardBuild))
    return error;
  leaderBuild = standardBuild;
  if (record.schedule && isPossible(record.schedule)) {
    if (std::unique_ptr<Build> build = buildAndCheck(record.schedule)) {
      leader = record.schedule;
      leaderBuild = std::move(build);
      leaderGain = record.speedup;
    }
  }

  SmallVector<ScheduleAttr> favourites = pickFavourites(scheduler->rank(
      job.gemm, Bench::chooseSizes(job.gemm, job.samples.back())));
  for (int64_t count = 0;; ++count) {
    ScheduleAttr next = findUntried(favourites);
    if (!next)
      next = findUntried(scheduler->listNeighbours(job.gemm, leader));
    record.isFinished = !next;
    if (!next || !mayGoOn(count, leaderGain))
      break;
    challengeLeader(next);
  }
  if (record.isFinished)
    record.tried.clear();
  return judgeLeader();
}

Error fuse::searchSchedules(const Program &model, TuningJob &job,
                            function_ref<bool(int64_t, double)> mayGoOn) {
  Expected<Bench> bench = Bench::create(model, job.gemm, job.samples.back());
  if (!bench)
    return bench.takeError();
  return Search(model, job, std::move(*bench)).run(mayGoOn);
}
