//===- Subprocess.cpp - Runs other programs -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Subprocess.h"

#include "Driver/TemporaryFile.h"
#include "Support/Errors.h"
#include "llvm/Support/Program.h"

using namespace llvm;

Expected<std::string> mlir::fuse::runCommand(ArrayRef<std::string> command) {
  Expected<TemporaryFile> logFile = TemporaryFile::create("log");
  if (!logFile)
    return logFile.takeError();
  std::string log = logFile->getPath(), failure;
  int status = sys::ExecuteAndWait(
      command.front(), to_vector_of<StringRef>(command), /*Env=*/std::nullopt,
      /*Redirects=*/{std::nullopt, log, log}, /*SecondsToWait=*/0,
      /*MemoryLimit=*/0, &failure);
  std::string printed = readOrEmpty(log);
  if (status != 0)
    return makeError("'{0}' failed: {1}", command.front(),
                     StringRef(printed + failure).rtrim());
  return printed;
}

std::string mlir::fuse::readOrEmpty(const std::string &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}
