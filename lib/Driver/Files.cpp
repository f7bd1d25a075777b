//===- Files.cpp - Reads models and writes results ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Files.h"

#include "Driver/Errors.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

/// MLIR parses, verifies and prints by recursion.
constexpr int kMaxNesting = 512;

/// Bytecode is read in place, and its weights may ask for this much alignment.
constexpr unsigned kBytecodeAlignment = 4096;

/// Returns the position of the quote that ends the string opened at `start`.
static size_t findStringEnd(StringRef text, size_t start) {
  size_t end = text.find('"', start + 1);
  auto isEscaped = [&] {
    StringRef before = text.slice(start, end);
    return (before.size() - before.rtrim('\\').size()) % 2 != 0;
  };
  while (end != StringRef::npos && isEscaped())
    end = text.find('"', end + 1);
  return end;
}

static Error checkNesting(StringRef text, StringRef path) {
  int depth = 0;
  for (size_t i = 0; (i = text.find_first_of("\"/-([{<>}])", i)) < text.size();
       ++i) {
    StringRef rest = text.substr(i);
    if (rest.front() == '"')
      i = std::min(findStringEnd(text, i), text.size());
    else if (rest.starts_with("//"))
      i = std::min(text.find_first_of("\r\n", i), text.size());
    else if (rest.starts_with("->") || rest.starts_with("<="))
      ++i;
    else if (StringRef("([{<").contains(rest.front()))
      ++depth;
    else if (StringRef(">}])").contains(rest.front()))
      depth = std::max(depth - 1, 0);

    if (depth > kMaxNesting)
      return makeError("'{0}' nests brackets more than {1} deep, on line {2}",
                       path, kMaxNesting, text.take_front(i).count('\n') + 1);
  }
  return Error::success();
}

static std::unique_ptr<MemoryBuffer>
dropByteOrderMark(std::unique_ptr<MemoryBuffer> buffer) {
  StringRef text = buffer->getBuffer();
  ArrayRef<char> bytes(text.data(), text.size());
  std::string converted;
  if (llvm::hasUTF16ByteOrderMark(bytes) &&
      llvm::convertUTF16ToUTF8String(bytes, converted))
    text = converted;
  else if (!text.consume_front("\xEF\xBB\xBF"))
    return buffer;
  return MemoryBuffer::getMemBufferCopy(text, buffer->getBufferIdentifier());
}

Expected<std::unique_ptr<MemoryBuffer>> fuse::readSource(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           llvm::Align(kBytecodeAlignment));
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  if (isBytecode(**file))
    return std::move(*file);

  std::unique_ptr<MemoryBuffer> text = dropByteOrderMark(std::move(*file));
  if (text->getBuffer().starts_with("version https://git-lfs"))
    return makeError("'{0}' is a Git LFS pointer: fetch the model with "
                     "'git lfs pull'",
                     path);
  if (Error error = checkNesting(text->getBuffer(), path))
    return error;
  return text;
}

Expected<OwningOpRef<ModuleOp>> fuse::loadModel(StringRef path,
                                                MLIRContext &context) {
  Expected<std::unique_ptr<MemoryBuffer>> source = readSource(path);
  if (!source)
    return source.takeError();
  if (path.ends_with_insensitive(".onnx"))
    return makeError("cannot load '{0}': Fuse has no ONNX importer; export the "
                     "model to MLIR's linalg dialect",
                     path);

  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*source), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return makeError("cannot load '{0}'", path);
  return module;
}

static Error makeWriteError(StringRef path, std::error_code code) {
  return makeError("cannot write '{0}': {1}", path, code.message());
}

static Error writeContents(const OutputFile &file, StringRef path) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code);
  if (!code) {
    os << file.contents;
    os.close();
    code = os.error();
    os.clear_error();
  }
  return code ? makeWriteError(file.path, code) : Error::success();
}

Error fuse::writeFiles(ArrayRef<OutputFile> files) {
  struct Move {
    SmallString<128> from, to;
  };
  SmallVector<Move, 2> moves;
  llvm::scope_exit removeLeftovers([&] {
    for (const Move &move : moves)
      std::ignore = fs::remove(move.from);
  });

  for (const OutputFile &file : files) {
    // A device or a pipe must be written to, not replaced.
    if (fs::exists(file.path) && !fs::is_regular_file(file.path)) {
      if (Error error = writeContents(file, file.path))
        return error;
      continue;
    }
    Move &move = moves.emplace_back();
    if (fs::real_path(file.path, move.to))
      move.to = file.path;
    SmallString<128> suffix;
    fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
    move.from = {move.to, suffix};
    if (Error error = writeContents(file, move.from))
      return error;
  }
  for (const Move &move : moves)
    if (std::error_code code = fs::rename(move.from, move.to))
      return makeWriteError(move.to, code);
  return Error::success();
}
