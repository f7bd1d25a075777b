//===- Link.cpp - Makes libraries from an object file ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Link.h"

#include "Driver/Errors.h"
#include "fuse/Driver/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using mlir::fuse::makeError;

Expected<std::string> mlir::fuse::makeArchive(StringRef object, StringRef name,
                                              const Triple &triple) {
  std::string memberName = (name + ".o").str();
  NewArchiveMember member(MemoryBufferRef(object, memberName));
  Expected<std::unique_ptr<MemoryBuffer>> archive = writeArchiveToBuffer(
      member, SymtabWritingMode::NormalSymtab,
      object::Archive::getDefaultKindForTriple(triple), /*Deterministic=*/true,
      /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  return (*archive)->getBuffer().str();
}

/// The start of a command that links for `triple`.
static Expected<SmallVector<std::string>> findLinker(const Triple &triple) {
  Triple host(sys::getProcessTriple());
  bool isNative =
      triple.getArch() == host.getArch() && triple.getOS() == host.getOS();
  for (StringRef name : {"cc", "clang-22", "clang"}) {
    ErrorOr<std::string> path = sys::findProgramByName(name);
    if (path && isNative)
      return SmallVector<std::string>{*path};
    if (path && name != "cc")
      return SmallVector<std::string>{*path, "--target=" + triple.str(),
                                      "-fuse-ld=lld"};
  }
  return makeError("linking a shared library for {0} needs {1} on the PATH; a "
                   ".o or .a file needs no other tool",
                   triple.str(), isNative ? "cc or clang" : "clang and lld");
}

static std::string readOrEmpty(StringRef path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file = MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

Expected<std::string> mlir::fuse::linkSharedLibrary(StringRef object,
                                                    const Triple &triple) {
  if (!triple.isOSBinFormatELF())
    return makeError("a .so file is ELF, which {0} does not use; write a .o or "
                     ".a file",
                     triple.str());
  Expected<SmallVector<std::string>> linker = findLinker(triple);
  if (!linker)
    return linker.takeError();

  SmallString<128> folder;
  if (std::error_code code = sys::fs::createUniqueDirectory("fuse", folder))
    return makeError("cannot make a temporary folder: {0}", code.message());
  llvm::scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string input = (folder + "/model.o").str();
  std::string output = (folder + "/model.so").str();
  std::string log = (folder + "/log").str();
  if (Error error = writeFiles(OutputFile{input, object.str()}))
    return error;

  // Helpers from the compiler's runtime are linked in, and stay hidden.
  SmallVector<StringRef> command(linker->begin(), linker->end());
  command.append({"-shared", "-nostartfiles", "-static-libgcc",
                  "-Wl,--exclude-libs,ALL,--no-undefined,--as-needed", input,
                  "-lm", "-o", output});
  std::string failure;
  if (sys::ExecuteAndWait(command.front(), command, /*Env=*/std::nullopt,
                          /*Redirects=*/{std::nullopt, log, log},
                          /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure))
    return makeError("'{0}' failed to link: {1}\n{2}", command.front(), failure,
                     StringRef(readOrEmpty(log)).rtrim());
  return readOrEmpty(output);
}
