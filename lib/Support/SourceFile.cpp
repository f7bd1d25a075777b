//===- SourceFile.cpp - Reads MLIR as people save it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Support/SourceFile.h"

#include "Support/Errors.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBuffer;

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

static Expected<std::unique_ptr<MemoryBuffer>>
prepare(std::unique_ptr<MemoryBuffer> buffer, StringRef name) {
  if (isBytecode(*buffer))
    return buffer;
  std::unique_ptr<MemoryBuffer> text = dropByteOrderMark(std::move(buffer));
  if (text->getBuffer().starts_with("version https://git-lfs"))
    return makeError(
        "'{0}' is a Git LFS pointer: fetch the file with 'git lfs pull'", name);
  if (Error error = checkNesting(text->getBuffer(), name))
    return error;
  return text;
}

Expected<std::unique_ptr<MemoryBuffer>> fuse::readSource(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           llvm::Align(kBytecodeAlignment));
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  return prepare(std::move(*file), path);
}

Expected<std::unique_ptr<MemoryBuffer>> fuse::copySource(StringRef contents,
                                                         StringRef name) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      contents.size(), name, llvm::Align(kBytecodeAlignment));
  if (!copy)
    return makeError("cannot allocate {0} bytes for '{1}'", contents.size(),
                     name);
  llvm::copy(contents, copy->getBufferStart());
  return prepare(std::move(copy), name);
}
