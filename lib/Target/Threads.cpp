//===- Threads.cpp - How many threads compiled code may use ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target/Threads.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fuse;

Expected<Threads> Threads::parse(StringRef text) {
  constexpr int64_t kMaxLimit = 1024;
  if (text == "auto")
    return Threads{kAutoLimit, /*isAuto=*/true};
  int64_t count = 0;
  if (text.getAsInteger(10, count) || count < 1 || count > kMaxLimit)
    return createStringError(
        formatv("the number of threads is '{0}', but must be from 1 to {1}, or "
                "auto",
                text, kMaxLimit));
  return Threads{count};
}
