//===- TemporaryFile.cpp - A file that does not outlive its use -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/TemporaryFile.h"

#include "Support/Errors.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
using mlir::fuse::TemporaryFile;

Expected<TemporaryFile> TemporaryFile::create(StringRef extension,
                                              const OutputFile &contents) {
  SmallString<128> path;
  if (std::error_code code =
          sys::fs::createTemporaryFile("fuse", extension, path))
    return makeError("cannot make a temporary file: {0}", code.message());
  TemporaryFile file{std::string(path)};
  if (std::error_code code = contents.writeTo(path))
    return makeError("cannot write '{0}': {1}", path, code.message());
  return file;
}

TemporaryFile::TemporaryFile(std::string path) : path(std::move(path)) {
  sys::RemoveFileOnSignal(this->path);
}

TemporaryFile::~TemporaryFile() {
  if (path.empty())
    return;
  std::ignore = sys::fs::remove(path);
  sys::DontRemoveFileOnSignal(path);
}
