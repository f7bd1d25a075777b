//===- TemporaryFile.h - A file that does not outlive its use -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DRIVER_TEMPORARYFILE_H
#define FUSE_LIB_DRIVER_TEMPORARYFILE_H

#include "fuse/Driver/Files.h"
#include "llvm/ADT/StringRef.h"

#include <utility>

namespace mlir::fuse {

/// Removes a file when it is destroyed, or when a signal ends the process.
/// Unlike `llvm::sys::fs::TempFile`, it needs no closing on each error's path,
/// and other programs may replace the file.
class TemporaryFile {
public:
  /// Creates a file in the system's folder for temporary files.
  static llvm::Expected<TemporaryFile> create(llvm::StringRef extension,
                                              const OutputFile &contents = {});

  /// Takes charge of `path`, which need not exist yet.
  explicit TemporaryFile(std::string path);
  TemporaryFile(TemporaryFile &&other) : path(std::exchange(other.path, {})) {}
  ~TemporaryFile();

  const std::string &getPath() const { return path; }

private:
  std::string path;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DRIVER_TEMPORARYFILE_H
