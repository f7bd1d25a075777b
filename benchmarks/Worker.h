//===- Worker.h - A contender in a process of its own ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_WORKER_H
#define FUSE_BENCHMARKS_WORKER_H

#include "Peers.h"

#include <sys/types.h>

namespace mlir::fuse::benchmark {

/// Warms `run` up, and then returns the seconds that it takes.
double timeTurn(function_ref<void()> run);

/// Idle threads spin, and would take cores from the next contender. A worker's
/// whole process is therefore stopped between its turns.
class Worker {
public:
  /// Returns at once, so that several can prepare together.
  Worker(const Contender &contender, const Problem &problem, unsigned threads);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// Waits for the first run's result. It must come before any turn.
  Sample awaitSample() { return awaitAndStop<Sample>(); }
  /// Is `timeTurn`, in the worker.
  double takeTurn();

private:
  template <typename Answer>
  Answer awaitAndStop() {
    Answer answer;
    awaitAndStop(&answer, sizeof(answer));
    return answer;
  }
  void awaitAndStop(void *answer, size_t size);

  std::string name;
  pid_t process;
  int channel;
};

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_WORKER_H
