//===- Link.cpp - Makes libraries from an object file ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Link.h"

#include "Driver/Subprocess.h"
#include "Support/Errors.h"
#include "fuse/Driver/Files.h"

#include "llvm/Object/ArchiveWriter.h"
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
  return makeError("linking for {0} needs {1} on the PATH; a .o or .a file "
                   "needs no other tool",
                   triple.str(), isNative ? "cc or clang" : "clang and lld");
}

/// Says what to install, if a compiler's `messages` show that it is missing.
static std::string suggestPackages(StringRef messages, const Triple &triple) {
  if (messages.contains("invalid linker name"))
    return "\nlld is missing (Debian: lld-22)";
  auto isMentioned = [&](StringRef text) { return messages.contains(text); };
  if (none_of(ArrayRef<StringRef>{"file not found", "cannot open crt",
                                  "cannot open Scrt", "unable to find library"},
              isMentioned))
    return "";
  return formatv("\nthe C library or libgcc for {0} is missing{1}",
                 triple.str(),
                 triple.isAArch64() ? " (Debian: libc6-dev-arm64-cross and "
                                      "libgcc-12-dev-arm64-cross)"
                                    : "");
}

Error mlir::fuse::runCCompiler(const Triple &triple,
                               ArrayRef<std::string> arguments,
                               const std::string &folder) {
  Expected<SmallVector<std::string>> command = findLinker(triple);
  if (!command)
    return command.takeError();
  append_range(*command, arguments);
  Expected<std::string> printed = runCommand(*command, folder);
  if (printed)
    return Error::success();
  std::string messages = toString(printed.takeError());
  return createStringError(messages + suggestPackages(messages, triple));
}

Expected<std::string> mlir::fuse::linkSharedLibrary(StringRef object,
                                                    const Triple &triple,
                                                    bool allowUndefined) {
  if (!triple.isOSBinFormatELF())
    return makeError("a .so file is ELF, which {0} does not use; write a .o or "
                     ".a file",
                     triple.str());
  std::string library;
  auto link = [&](const std::string &folder) -> Error {
    std::string input = folder + "/model.o", output = folder + "/model.so";
    if (Error error = writeFiles(OutputFile{input, object.str()}))
      return error;
    // Helpers from the compiler's runtime are linked in, and stay hidden.
    Error error =
        runCCompiler(triple,
                     {"-shared", "-nostartfiles", "-static-libgcc",
                      "-Wl,--exclude-libs,ALL,--as-needed",
                      allowUndefined ? "-Wl,-z,undefs" : "-Wl,-z,defs", input,
                      "-lm", "-o", output},
                     folder);
    library = readOrEmpty(output);
    return error;
  };
  if (Error error = withTemporaryFolder(link))
    return error;
  return library;
}
