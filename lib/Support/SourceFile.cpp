//===- SourceFile.cpp - Reads MLIR as people save it ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Support/SourceFile.h"

#include "Support/Errors.h"
#include "Support/Nesting.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::MemoryBuffer;

/// Bytecode is read in place, and its weights may ask for this much alignment.
constexpr unsigned kBytecodeAlignment = 4096;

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

Expected<std::unique_ptr<MemoryBuffer>>
fuse::prepareSource(std::unique_ptr<MemoryBuffer> buffer, StringRef name) {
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

Expected<std::unique_ptr<MemoryBuffer>> fuse::readFile(StringRef path) {
  auto file = MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/true,
                                           llvm::Align(kBytecodeAlignment));
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  return std::move(*file);
}

Expected<std::unique_ptr<MemoryBuffer>> fuse::readSource(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  return prepareSource(std::move(*file), path);
}

Expected<std::unique_ptr<MemoryBuffer>> fuse::copySource(StringRef contents,
                                                         StringRef name) {
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      contents.size(), name, llvm::Align(kBytecodeAlignment));
  if (!copy)
    return makeError("cannot allocate {0} bytes for '{1}'", contents.size(),
                     name);
  llvm::copy(contents, copy->getBufferStart());
  return prepareSource(std::move(copy), name);
}
