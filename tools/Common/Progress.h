//===- Progress.h - Shows what a long compile is doing --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TOOLS_COMMON_PROGRESS_H
#define FUSE_TOOLS_COMMON_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace mlir::fuse {

/// Keeps the current step and the time so far on the last line of standard
/// error, which must be a terminal, once a second has passed.
class Progress {
public:
  explicit Progress(llvm::StringRef toolName);
  ~Progress();

  /// An empty step erases the line, and leaves the terminal to the caller.
  void setStep(llvm::StringRef newStep);

private:
  void redrawUntilDone(llvm::StringRef toolName);

  std::mutex mutex;
  std::condition_variable doneChanged;
  std::string step;
  bool isDrawn = false;
  bool isDone = false;
  std::thread painter;
};

} // namespace mlir::fuse

#endif // FUSE_TOOLS_COMMON_PROGRESS_H
