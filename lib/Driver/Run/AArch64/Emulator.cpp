//===- Emulator.cpp - Runs AArch64 code under QEMU ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Emulator.h"

#include "Driver/ElementTypes.h"
#include "Driver/Emit/Link.h"
#include "Driver/Run/Calling.h"
#include "Driver/Subprocess.h"
#include "Support/Errors.h"
#include "Support/SubBytes.h"
#include "Target/Architecture.h"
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

constexpr llvm::StringLiteral kHarnessSource =
#include "Harness.inc"
    ;

/// QEMU 7.2 lacks SME2 and silently miscomputes SME's 8-bit outer products.
/// 10.2 is right for both.
constexpr unsigned kRecentQemuVersion = 10;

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

/// If `emulator` is an old QEMU, says so and what to use instead. One that does
/// not call itself QEMU is trusted.
static std::optional<std::string> describeOldQemu(const std::string &emulator) {
  std::string banner =
      llvm::expectedToOptional(runCommand({emulator, "--version"}))
          .value_or("");
  StringRef version =
      StringRef(banner).split(" version ").second.take_until(llvm::isSpace);
  unsigned major = 0;
  if (!StringRef(banner).starts_with("qemu") ||
      version.split('.').first.getAsInteger(10, major) ||
      major >= kRecentQemuVersion)
    return std::nullopt;
  return llvm::formatv("QEMU {0}; use version {1} or later, such as "
                       "conda-forge's qemu-execve-aarch64",
                       version, kRecentQemuVersion)
      .str();
}

static Error checkByteOuterProducts(const Program &program,
                                    const std::string &emulator) {
  if (!hasByteOuterProducts(*program.module))
    return Error::success();
  std::optional<std::string> old = describeOldQemu(emulator);
  return old ? makeError("the emulator is too old, and may get SME's 8-bit "
                         "outer products wrong: it is {0}",
                         *old)
             : Error::success();
}

static Error checkFeatures(const Target &target, ArrayRef<uint64_t> hwcaps,
                           const std::string &emulator) {
  SmallVector<StringRef> missing;
  for (auto [word, value] : llvm::zip_equal(kAArch64.words, hwcaps))
    for (const auto &[feature, bit] : word.bits)
      if (target.has(feature) && !(value >> bit & 1) &&
          !llvm::is_contained(missing, feature))
        missing.push_back(feature);
  if (missing.empty())
    return Error::success();
  std::string message =
      llvm::formatv("the emulated CPU lacks {0}, which the code may use; "
                    "emulate another CPU, or add --features=-{1}",
                    llvm::iterator_range(missing), llvm::join(missing, ",-"));
  if (std::optional<std::string> old = describeOldQemu(emulator))
    message += "\nthe emulator may be too old: it is " + *old;
  return llvm::createStringError(message);
}

static Expected<TemporaryFile> linkHarness(const Program &program) {
  Expected<OutputFile> object =
      emitFile(program, OutputKind::Object, /*path=*/"");
  if (!object)
    return object.takeError();
  Expected<TemporaryFile> source =
      TemporaryFile::create("c", {"", kHarnessSource.str()});
  if (!source)
    return source;

  unsigned numSizes = program.signature.sizes.size();
  std::string sizes = "-DSIZES(X)=";
  for (unsigned index : llvm::seq(numSizes))
    sizes += llvm::formatv("X({0}),", index);
  // A static program needs no path to the target's libraries.
  return runCCompiler(program.target.getTriple(), *object,
                      {"-static", "-DNAME=\"" + program.signature.name + "\"",
                       "-DNUM_SIZES=" + std::to_string(numSizes), sizes,
                       source->getPath(), "-lm"});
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
    words.write<uint64_t>(8 * getElementSize(type.getElementType()) /
                          countPerByte(type.getElementType()));
  }
  return request;
}

/// Takes `count` words off the front of `reply`, or as many as it has.
template <typename Word>
static SmallVector<Word> takeWords(StringRef &reply, size_t count) {
  SmallVector<Word> words;
  for (; words.size() < count && reply.size() >= sizeof(Word);
       reply = reply.drop_front(sizeof(Word)))
    words.push_back(llvm::support::endian::read<Word>(
        reply.data(), llvm::endianness::little));
  return words;
}

static Expected<std::vector<Tensor>> decodeOutputs(StringRef reply,
                                                   const Signature &signature,
                                                   ArrayRef<int64_t> sizes) {
  // The status, and then the dimensions.
  size_t numWords = 1 + countOutputDims(signature);
  SmallVector<int64_t> words = takeWords<int64_t>(reply, numWords);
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

/// Returns the harness's reply from the status on, if `emulator` suits the
/// code.
static Expected<std::string> runHarness(const Program &program,
                                        StringRef emulator,
                                        const TemporaryFile &harness,
                                        const TemporaryFile &request) {
  Expected<SmallVector<std::string>> command = parseCommand(emulator);
  if (!command)
    return command.takeError();
  if (Error error = checkByteOuterProducts(program, command->front()))
    return error;
  Expected<TemporaryFile> replyFile = TemporaryFile::create("reply");
  if (!replyFile)
    return replyFile.takeError();
  command->append({harness.getPath(), request.getPath(), replyFile->getPath()});
  Expected<std::string> printed = runCommand(*command);
  if (!printed)
    return printed;
  llvm::errs() << *printed;

  constexpr size_t kNumHwcaps = 2;
  std::string bytes = readOrEmpty(replyFile->getPath());
  StringRef reply = bytes;
  SmallVector<uint64_t> hwcaps = takeWords<uint64_t>(reply, kNumHwcaps);
  if (hwcaps.size() == kNumHwcaps)
    if (Error error = checkFeatures(program.target, hwcaps, command->front()))
      return error;
  return reply.str();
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

  Expected<TemporaryFile> harness = linkHarness(program);
  if (!harness)
    return harness.takeError();
  program.options.onProgress("");
  Expected<TemporaryFile> request = TemporaryFile::create(
      "request", {"", encodeRequest(signature, inputs, *sizes)});
  if (!request)
    return request.takeError();

  std::vector<std::vector<Tensor>> runs;
  for (const std::string &emulator : emulators) {
    Expected<std::string> reply =
        runHarness(program, emulator, *harness, *request);
    if (!reply)
      return makeError("under '{0}': {1}", emulator,
                       toString(reply.takeError()));
    if (Error error = decodeOutputs(*reply, signature, *sizes)
                          .moveInto(runs.emplace_back()))
      return error;
  }
  return runs;
}
