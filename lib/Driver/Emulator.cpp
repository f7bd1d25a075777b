//===- Emulator.cpp - Runs AArch64 code under QEMU ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Emulator.h"

#include "Driver/Calling.h"
#include "Driver/ElementTypes.h"
#include "Driver/Link.h"
#include "Driver/Subprocess.h"
#include "Support/Errors.h"
#include "fuse/Driver/Files.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;

constexpr llvm::StringLiteral kHarnessSource =
#include "Harness.inc"
    ;

/// QEMU 7.2 silently miscomputes SME's 8-bit outer products, and 10.2 is right.
constexpr unsigned kQemuVersionForByteProducts = 10;

static bool canBeEmulated(const Target &target) {
  return target.getTriple().getArch() == llvm::Triple::aarch64 &&
         target.getTriple().isOSLinux();
}

bool fuse::needsEmulator(const Target &target) {
  llvm::Triple host(llvm::sys::getProcessTriple());
  return canBeEmulated(target) && !(host.isAArch64() && host.isOSLinux());
}

Expected<std::string> fuse::findEmulator(const Target &target) {
  // The first is conda-forge's, which is newer than most distributions'.
  for (StringRef name :
       {"qemu-execve-aarch64", "qemu-aarch64", "qemu-aarch64-static"})
    if (llvm::sys::findProgramByName(name))
      // Real cores lack FA64, which would allow NEON in streaming mode.
      return (name + " -cpu max" + (target.has("sme") ? ",sme_fa64=off" : ""))
          .str();
  return makeError("running code for {0} needs qemu-aarch64 on the PATH "
                   "(Debian: qemu-user), or --emulator",
                   target.getTriple().str());
}

/// Splits `emulator` into words as a shell does, and finds its program.
static Expected<SmallVector<std::string>> parseCommand(StringRef emulator) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(emulator, saver, words);
  if (words.empty())
    return makeError("the emulator's command is empty");
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(words.front());
  if (!path)
    return makeError("cannot find the emulator '{0}' on the PATH",
                     words.front());
  SmallVector<std::string> command(words.begin(), words.end());
  command.front() = *path;
  return command;
}

static bool hasByteOuterProducts(ModuleOp module) {
  auto isBytes = [](Type type) {
    return getElementTypeOrSelf(type).isInteger(8);
  };
  WalkResult result = module.walk([&](Operation *op) {
    return op->getName().getStringRef().contains("mopa") &&
                   llvm::any_of(op->getOperandTypes(), isBytes)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// An emulator that does not call itself QEMU is trusted.
static Error checkByteOuterProducts(const std::string &emulator,
                                    const std::string &folder) {
  std::string banner =
      llvm::expectedToOptional(runCommand({emulator, "--version"}, folder))
          .value_or("");
  StringRef version =
      StringRef(banner).split(" version ").second.take_until(llvm::isSpace);
  unsigned major = 0;
  if (!StringRef(banner).starts_with("qemu") ||
      version.split('.').first.getAsInteger(10, major) ||
      major >= kQemuVersionForByteProducts)
    return Error::success();
  return makeError(
      "'{0}' is QEMU {1}, which may get SME's 8-bit outer products "
      "wrong; use version {2} or later, such as conda-forge's "
      "qemu-execve-aarch64",
      emulator, version, kQemuVersionForByteProducts);
}

/// Writes the program `folder`/harness.
static Error linkHarness(const Program &program, const std::string &folder) {
  Expected<OutputFile> object =
      emitFile(program, OutputKind::Object, /*path=*/"");
  if (!object)
    return object.takeError();
  OutputFile source{folder + "/harness.c", kHarnessSource.str()};
  if (Error error = writeFiles(source))
    return error;

  unsigned numSizes = program.signature.sizes.size();
  std::string sizes = "-DSIZES(X)=";
  for (unsigned index : llvm::seq(numSizes))
    sizes += llvm::formatv("X({0}),", index);
  // A static program needs no path to the target's libraries.
  return runCCompiler(program.target.getTriple(), std::move(*object),
                      {"-static", "-DNAME=\"" + program.signature.name + "\"",
                       "-DNUM_SIZES=" + std::to_string(numSizes), sizes,
                       source.path, "-lm", "-o", folder + "/harness"},
                      folder);
}

/// Harness.c describes the request and the reply.
static std::string encodeRequest(const Signature &signature,
                                 ArrayRef<Tensor> inputs,
                                 ArrayRef<int64_t> sizes) {
  std::string request;
  llvm::raw_string_ostream os(request);
  llvm::support::endian::Writer words(os, llvm::endianness::little);
  words.write(sizes);
  words.write<uint64_t>(inputs.size());
  words.write<uint64_t>(signature.outputs.size());
  words.write<uint64_t>(countOutputDims(signature));
  for (const Tensor &input : inputs) {
    words.write<uint64_t>(input.getBytes().size());
    os << llvm::toStringRef(input.getBytes());
  }
  for (RankedTensorType type : signature.outputs) {
    words.write<uint64_t>(type.getRank());
    words.write<uint64_t>(getElementSize(type.getElementType()));
  }
  return request;
}

static Expected<std::vector<Tensor>> decodeReply(StringRef reply,
                                                 const Signature &signature,
                                                 ArrayRef<int64_t> sizes) {
  // The status, and then the dimensions.
  SmallVector<int64_t> words;
  size_t numWords = 1 + countOutputDims(signature);
  for (; words.size() < numWords && reply.size() >= sizeof(int64_t);
       reply = reply.drop_front(sizeof(int64_t)))
    words.push_back(llvm::support::endian::read<int64_t>(
        reply.data(), llvm::endianness::little));
  if (!words.empty())
    if (Error error = checkStatus(words.front(), signature, sizes))
      return error;
  if (words.size() != numWords)
    return makeError("the emulator ended without running the model");

  Expected<std::vector<Tensor>> outputs =
      allocateOutputs(signature, ArrayRef(words).drop_front());
  if (!outputs)
    return outputs;
  for (Tensor &output : *outputs) {
    MutableArrayRef<char> bytes = output.getBytes();
    if (reply.size() < bytes.size())
      return makeError("the emulator ended before all outputs were written");
    llvm::copy(reply.take_front(bytes.size()), bytes.begin());
    reply = reply.drop_front(bytes.size());
  }
  return outputs;
}

/// Runs `folder`/harness on `folder`/request, and returns its reply.
static Expected<std::string> runHarness(const Program &program,
                                        StringRef emulator,
                                        const std::string &folder) {
  Expected<SmallVector<std::string>> command = parseCommand(emulator);
  if (!command)
    return command.takeError();
  if (hasByteOuterProducts(*program.module))
    if (Error error = checkByteOuterProducts(command->front(), folder))
      return error;
  // An earlier run's reply must not pass for this one's.
  std::string reply = folder + "/reply";
  if (Error error = writeFiles(OutputFile{reply, ""}))
    return error;
  command->append({folder + "/harness", folder + "/request", reply});
  Expected<std::string> printed = runCommand(*command, folder);
  if (!printed)
    return printed;
  llvm::errs() << *printed;
  return readOrEmpty(reply);
}

Expected<std::vector<std::vector<Tensor>>>
fuse::runEmulated(const Program &program, ArrayRef<Tensor> inputs,
                  ArrayRef<std::string> emulators) {
  if (!canBeEmulated(program.target))
    return makeError("an emulator runs code for aarch64-linux-gnu, not for {0}",
                     program.target.getTriple().str());
  const Signature &signature = program.signature;
  Expected<SmallVector<int64_t>> sizes = getDynamicSizes(signature, inputs);
  if (!sizes)
    return sizes.takeError();

  std::vector<std::vector<Tensor>> runs;
  auto runAll = [&](const std::string &folder) -> Error {
    if (Error error = linkHarness(program, folder))
      return error;
    program.options.onProgress("");
    if (Error error = writeFiles(OutputFile{
            folder + "/request", encodeRequest(signature, inputs, *sizes)}))
      return error;
    for (const std::string &emulator : emulators) {
      Expected<std::string> reply = runHarness(program, emulator, folder);
      if (!reply)
        return makeError("under '{0}': {1}", emulator,
                         toString(reply.takeError()));
      if (Error error = decodeReply(*reply, signature, *sizes)
                            .moveInto(runs.emplace_back()))
        return error;
    }
    return Error::success();
  };
  if (Error error = withTemporaryFolder(runAll))
    return error;
  return runs;
}
