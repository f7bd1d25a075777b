//===- Timing.cpp - Measures how long code takes --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Timing.h"

#include "llvm/ADT/STLExtras.h"

#include <chrono>
#include <cmath>

using namespace llvm;
using Clock = std::chrono::steady_clock;

/// Long enough to hide the clock's cost, and short enough to dodge most
/// interruptions.
constexpr double kTurnSeconds = 2e-3;
constexpr unsigned kMinRounds = 5;

static double getSecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

static double timeRuns(function_ref<void()> task, int64_t count) {
  Clock::time_point start = Clock::now();
  for (int64_t i = 0; i < count; ++i)
    task();
  return getSecondsSince(start);
}

static int64_t countRunsInTurn(function_ref<void()> task) {
  task();
  int64_t count = 1;
  while (timeRuns(task, count) < kTurnSeconds)
    count *= 2;
  return count;
}

std::vector<std::vector<double>>
mlir::fuse::timeInTurns(ArrayRef<function_ref<void()>> tasks, double seconds) {
  SmallVector<int64_t> counts = to_vector(map_range(tasks, countRunsInTurn));
  std::vector<std::vector<double>> samples(tasks.size());
  Clock::time_point start = Clock::now();
  for (unsigned round = 0;
       round < kMinRounds || getSecondsSince(start) < seconds; ++round) {
    for (auto [task, count, times] : zip_equal(tasks, counts, samples)) {
      // The other tasks have pushed this one's data out of the caches.
      if (tasks.size() > 1)
        task();
      times.push_back(timeRuns(task, count) / static_cast<double>(count));
    }
  }
  return samples;
}

double mlir::fuse::getQuantile(std::vector<double> samples, double fraction) {
  sort(samples);
  return samples[std::lround(fraction *
                             static_cast<double>(samples.size() - 1))];
}
