//===- Subprocess.cpp - Runs other programs -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Subprocess.h"

#include "Support/Errors.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

Error mlir::fuse::withTemporaryFolder(
    function_ref<Error(const std::string &)> task) {
  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("fuse", folder))
    return makeError("cannot make a temporary folder: {0}", code.message());
  Error error = task(std::string(folder));
  std::ignore = sys::fs::remove_directories(folder);
  return error;
}

Expected<std::string> mlir::fuse::runCommand(ArrayRef<std::string> command,
                                             const std::string &folder) {
  std::string log = folder + "/log", failure;
  int status = sys::ExecuteAndWait(
      command.front(), to_vector_of<StringRef>(command), /*Env=*/std::nullopt,
      /*Redirects=*/{std::nullopt, log, log}, /*SecondsToWait=*/0,
      /*MemoryLimit=*/0, &failure);
  std::string printed = readOrEmpty(log);
  // A redirection does not truncate its file.
  std::ignore = sys::fs::remove(log);
  if (status != 0)
    return makeError("'{0}' failed: {1}", command.front(),
                     StringRef(printed + failure).rtrim());
  return printed;
}

std::string mlir::fuse::readOrEmpty(const std::string &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}
