//===- Progress.cpp - Shows what a long compile is doing ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Common/Progress.h"

#include "llvm/Support/Chrono.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <utility>

using namespace mlir::fuse;
using namespace std::chrono;

constexpr llvm::StringLiteral kEraseLine = "\r\x1b[K";

Progress::Progress(llvm::StringRef toolName)
    : painter([this, toolName] { redrawUntilDone(toolName); }) {}

Progress::~Progress() {
  setStep("");
  {
    std::lock_guard<std::mutex> lock(mutex);
    isDone = true;
  }
  doneChanged.notify_one();
  painter.join();
}

void Progress::setStep(llvm::StringRef newStep) {
  std::lock_guard<std::mutex> lock(mutex);
  step = newStep;
  if (step.empty() && std::exchange(isDrawn, false))
    llvm::errs() << kEraseLine;
}

void Progress::redrawUntilDone(llvm::StringRef toolName) {
  steady_clock::time_point start = steady_clock::now();
  std::unique_lock<std::mutex> lock(mutex);
  while (
      !doneChanged.wait_for(lock, milliseconds(250), [&] { return isDone; })) {
    auto elapsed = duration_cast<seconds>(steady_clock::now() - start);
    if (step.empty() || elapsed < seconds(1))
      continue;
    llvm::errs() << llvm::formatv("{0}{1}: {2}, {3}", kEraseLine, toolName,
                                  elapsed, step)
                        .str();
    isDrawn = true;
  }
}
