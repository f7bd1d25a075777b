//===- Worker.cpp - A contender in a process of its own -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Worker.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <chrono>
#include <csignal>

#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mlir::fuse::benchmark {

/// Long enough to refill the caches, and for woken threads to reach their
/// cores.
constexpr double kWarmUpSeconds = 4e-3;
constexpr double kTurnSeconds = 8e-3;

/// Runs at least once, and returns the seconds that a run took.
static double repeatFor(function_ref<void()> run, double seconds) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  double elapsed = 0, count = 0;
  for (; elapsed < seconds; ++count) {
    run();
    elapsed = std::chrono::duration<double>(Clock::now() - start).count();
  }
  return elapsed / count;
}

double timeTurn(function_ref<void()> run) {
  repeatFor(run, kWarmUpSeconds);
  return repeatFor(run, kTurnSeconds);
}

static void checkCall(ssize_t result) {
  if (result < 0)
    exitOnError(llvm::errorCodeToError(llvm::errnoAsErrorCode()));
}

template <typename Message>
static void tell(int channel, const Message &message) {
  checkCall(send(channel, &message, sizeof(message), MSG_NOSIGNAL));
}

static bool receive(int channel, void *message, size_t size) {
  return recv(channel, message, size, /*flags=*/0) ==
         static_cast<ssize_t>(size);
}

/// Gives this process's threads a CPU each. They are all woken at once, and
/// could otherwise spend a turn spinning on the same one.
static void spreadThreads() {
  cpu_set_t allowed;
  checkCall(sched_getaffinity(0, sizeof(allowed), &allowed));
  int cpu = -1;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator task("/proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    do
      cpu = (cpu + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(cpu, &allowed));
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(cpu, &own);
    pid_t thread = std::stoi(llvm::sys::path::filename(task->path()).str());
    checkCall(sched_setaffinity(thread, sizeof(own), &own));
  }
  exitOnError(llvm::errorCodeToError(error));
}

static void serve(int channel, unsigned threads, function_ref<void()> run,
                  const Tensor &result) {
  run();
  if (threads > 1)
    spreadThreads();
  Sample sample = {};
  llvm::transform(getSamplePositions(result.getNumElements()), sample.begin(),
                  [&](int64_t index) { return result.get(index); });
  tell(channel, sample);
  for (char request; receive(channel, &request, sizeof(request));)
    tell(channel, timeTurn(run));
}

Worker::Worker(const Contender &contender, const Problem &problem,
               unsigned threads)
    : name(contender.name) {
  int ends[2];
  checkCall(socketpair(AF_UNIX, SOCK_SEQPACKET, /*protocol=*/0, ends));
  process = fork();
  checkCall(process);
  channel = ends[process == 0];
  close(ends[process != 0]);
  if (process != 0)
    return;
  // A stopped process would never notice that the benchmark has failed.
  checkCall(prctl(PR_SET_PDEATHSIG, SIGKILL));
  contender.prepare(problem, threads,
                    [&](function_ref<void()> run, const Tensor &result) {
                      serve(channel, threads, run, result);
                    });
  _exit(0);
}

Worker::~Worker() {
  kill(process, SIGKILL);
  waitpid(process, nullptr, /*options=*/0);
  close(channel);
}

void Worker::awaitAndStop(void *answer, size_t size) {
  if (!receive(channel, answer, size))
    exitOnError(
        llvm::createStringError("the process of " + name + " ended early"));
  checkCall(kill(process, SIGSTOP));
  checkCall(waitpid(process, nullptr, WUNTRACED));
}

double Worker::takeTurn() {
  tell(channel, '\0');
  checkCall(kill(process, SIGCONT));
  return awaitAndStop<double>();
}

} // namespace mlir::fuse::benchmark
