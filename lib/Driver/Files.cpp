//===- Files.cpp - Reads models and writes results ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Files.h"

#include "Support/Errors.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;
using llvm::Expected;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

static Expected<OwningOpRef<ModuleOp>>
parse(std::unique_ptr<MemoryBuffer> source, StringRef name,
      MLIRContext &context) {
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(source), SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return makeError("cannot load '{0}'", name);
  return module;
}

Expected<OwningOpRef<ModuleOp>>
fuse::parseModel(StringRef contents, StringRef name, MLIRContext &context) {
  Expected<std::unique_ptr<MemoryBuffer>> source = copySource(contents, name);
  if (!source)
    return source.takeError();
  return parse(std::move(*source), name, context);
}

Expected<OwningOpRef<ModuleOp>>
fuse::parseOnnxModel(StringRef contents, StringRef path, MLIRContext &context,
                     const OnnxOptions &options) {
#ifdef FUSE_ENABLE_ONNX
  return importOnnx(contents, path, context, options);
#else
  return makeError(
      "cannot load '{0}': Fuse was built with FUSE_ENABLE_ONNX=OFF", path);
#endif
}

static Expected<OwningOpRef<ModuleOp>>
loadOnnx(StringRef path, MLIRContext &context, const OnnxOptions &options) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!file)
    return makeError("cannot read '{0}': {1}", path, file.getError().message());
  return parseOnnxModel((*file)->getBuffer(), path, context, options);
}

bool fuse::isOnnxPath(StringRef path) {
  return path.ends_with_insensitive(".onnx");
}

Expected<OwningOpRef<ModuleOp>> fuse::loadModel(StringRef path,
                                                MLIRContext &context,
                                                const OnnxOptions &options) {
  if (isOnnxPath(path))
    return loadOnnx(path, context, options);
  Expected<std::unique_ptr<MemoryBuffer>> source = readSource(path);
  if (!source)
    return source.takeError();
  return parse(std::move(*source), path, context);
}

uint64_t OutputFile::getSize() const {
  uint64_t size = contents.size();
  for (StringRef piece : tail)
    size += piece.size();
  return size;
}

static Error makeWriteError(StringRef path, std::error_code code) {
  return makeError("cannot write '{0}': {1}", path, code.message());
}

static Error writeContents(const OutputFile &file, StringRef path) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code);
  if (!code) {
    os << file.contents;
    for (StringRef piece : file.tail)
      os << piece;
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
