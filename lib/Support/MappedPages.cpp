//===- MappedPages.cpp - Reads large files in little memory ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/MappedPages.h"

#include <chrono>
#include <future>
#include <sys/mman.h>
#include <thread>

using namespace llvm;

constexpr size_t kLargeFileBytes = 1 << 24;
constexpr std::chrono::milliseconds kReleaseInterval(20);

/// `MemoryBuffer::dontNeedIfMmap` calls posix_madvise, which glibc ignores.
static void releasePages(const MemoryBuffer &file) {
  ::madvise(const_cast<char *>(file.getBufferStart()), file.getBufferSize(),
            MADV_DONTNEED);
}

void mlir::fuse::readInPassing(const MemoryBuffer &file,
                               function_ref<void()> read) {
  if (file.getBufferKind() != MemoryBuffer::MemoryBuffer_MMap ||
      file.getBufferSize() < kLargeFileBytes)
    return read();
  // MLIR's parser does not tell how far it has come, so this goes by the clock.
  std::promise<void> done;
  std::thread releaser([&file, isDone = done.get_future()] {
    while (isDone.wait_for(kReleaseInterval) == std::future_status::timeout)
      releasePages(file);
  });
  read();
  done.set_value();
  releaser.join();
  releasePages(file);
}
