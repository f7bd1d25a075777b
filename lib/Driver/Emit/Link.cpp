//===- Link.cpp - Makes libraries from an object file ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Emit/Link.h"

#include "Driver/Emit/OpenMP.h"
#include "Driver/Emit/Weights.h"
#include "Driver/Subprocess.h"
#include "Support/Errors.h"
#include "Target/Architecture.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using mlir::fuse::makeError;
using mlir::fuse::OutputFile;
using mlir::fuse::TemporaryFile;

Expected<OutputFile> mlir::fuse::makeArchive(OutputFile object, StringRef name,
                                             const Triple &triple) {
  std::string memberName = (name + ".o").str();
  NewArchiveMember member(MemoryBufferRef(object.contents, memberName));
  Expected<std::unique_ptr<MemoryBuffer>> archive = writeArchiveToBuffer(
      member, SymtabWritingMode::NormalSymtab,
      object::Archive::getDefaultKindForTriple(triple), /*Deterministic=*/true,
      /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  std::string size = std::to_string(object.getSize());
  size_t headSize = object.contents.size();
  object.contents = (*archive)->getBuffer();
  if (object.tail.empty())
    return object;

  // The member ends the archive, so the tail extends it once its header has the
  // full size.
  using Header = llvm::object::UnixArMemHdrType;
  auto *header = reinterpret_cast<Header *>(
      &object.contents[object.contents.size() - headSize - sizeof(Header)]);
  if (size.size() > sizeof(header->Size))
    return makeError("the object takes {0} bytes, but an archive holds under "
                     "10 GB; write a .o or .so file",
                     size);
  copy(size, header->Size);
  return object;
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
  if (messages.contains(mlir::fuse::kOpenMPLibrary))
    return ("\n" + mlir::fuse::kOpenMPHint).str();
  auto isMentioned = [&](StringRef text) { return messages.contains(text); };
  if (none_of(ArrayRef<StringRef>{"file not found", "cannot open crt",
                                  "cannot open Scrt", "unable to find library"},
              isMentioned))
    return "";
  return formatv("\nthe C library or libgcc for {0} is missing{1}",
                 triple.str(),
                 mlir::fuse::Architecture::find(triple)->crossPackages);
}

Expected<TemporaryFile>
mlir::fuse::runCCompiler(const Triple &triple, const OutputFile &object,
                         ArrayRef<std::string> arguments) {
  Expected<SmallVector<std::string>> command = findLinker(triple);
  if (!command)
    return command.takeError();
  Expected<TemporaryFile> input = TemporaryFile::create("o", object);
  if (!input)
    return input;
  command->push_back(input->getPath());

  // A linker that does not know the section would put the weights
  // between the code and what it must reach.
  std::optional<TemporaryFile> script;
  if (!object.tail.empty() && !Architecture::find(triple)->hasLargeSections) {
    Expected<TemporaryFile> written = TemporaryFile::create(
        "ld",
        {"", formatv("SECTIONS {{ {0} : {{ *({0}) } } INSERT AFTER .bss;\n",
                     kWeightSectionName)});
    if (!written)
      return written;
    command->append({"-T", script.emplace(std::move(*written)).getPath()});
  }

  Expected<TemporaryFile> output = TemporaryFile::create("out");
  if (!output)
    return output;
  append_range(*command, arguments);
  command->append({"-o", output->getPath()});
  Expected<std::string> printed = runCommand(*command);
  if (printed)
    return output;
  std::string messages = toString(printed.takeError());
  return createStringError(messages + suggestPackages(messages, triple));
}

Expected<OutputFile> mlir::fuse::linkSharedLibrary(ArrayRef<OutputFile> objects,
                                                   const Triple &triple,
                                                   bool allowUndefined,
                                                   bool needsOpenMP) {
  if (!triple.isOSBinFormatELF())
    return makeError("a .so file is ELF, which {0} does not use; write a .o or "
                     ".a file",
                     triple.str());
  // Helpers from the compiler's runtime are linked in, and stay hidden.
  SmallVector<std::string> arguments = {"-shared",
                                        "-nostartfiles",
                                        "-static-libgcc",
                                        "-Wl,--exclude-libs,ALL,--as-needed",
                                        allowUndefined ? "-Wl,-z,undefs"
                                                       : "-Wl,-z,defs",
                                        "-lm"};
  std::vector<TemporaryFile> others;
  for (const OutputFile &other : objects.drop_front()) {
    Expected<TemporaryFile> written = TemporaryFile::create("o", other);
    if (!written)
      return written.takeError();
    arguments.insert(arguments.begin(),
                     others.emplace_back(std::move(*written)).getPath());
  }
  const OutputFile &object = objects.front();
  if (needsOpenMP)
    arguments.push_back(("-l:" + kOpenMPLibrary).str());
  // A program records a library's SONAME in place of its path, and then has to
  // search for it. That suits only a name that `-l` can find.
  StringRef name = sys::path::filename(object.path);
  if (name.starts_with("lib"))
    arguments.append({"-Xlinker", ("-soname=" + name).str()});

  Expected<TemporaryFile> linked = runCCompiler(triple, object, arguments);
  if (!linked)
    return linked.takeError();
  // The mapping outlives the file.
  ErrorOr<std::unique_ptr<MemoryBuffer>> bytes = MemoryBuffer::getFile(
      linked->getPath(), /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!bytes)
    return createFileError(linked->getPath(), bytes.getError());
  return OutputFile{
      object.path, "", {(*bytes)->getBuffer()}, std::move(*bytes)};
}
