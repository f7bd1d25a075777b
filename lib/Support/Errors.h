//===- Errors.h - Errors with formatted messages --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_SUPPORT_ERRORS_H
#define FUSE_LIB_SUPPORT_ERRORS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

#include <utility>

namespace mlir::fuse {

using llvm::Error;
using llvm::Expected;

/// An error whose message is formatted by llvm::formatv.
template <typename... Values>
llvm::Error makeError(const char *format, Values &&...values) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Values>(values)...).str());
}

} // namespace mlir::fuse

#endif // FUSE_LIB_SUPPORT_ERRORS_H
