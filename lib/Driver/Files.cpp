//===- Files.cpp - Reads models and writes results ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Driver/Files.h"

#include "Driver/TemporaryFile.h"
#include "Support/Errors.h"
#include "Support/MappedPages.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

static Expected<OwningOpRef<ModuleOp>>
parse(std::unique_ptr<MemoryBuffer> source, StringRef name,
      MLIRContext &context) {
  auto sources = std::make_shared<llvm::SourceMgr>();
  unsigned id = sources->AddNewSourceBuffer(std::move(source), SMLoc());
  OwningOpRef<ModuleOp> module;
  readInPassing(*sources->getMemoryBuffer(id),
                [&] { module = parseSourceFile<ModuleOp>(sources, &context); });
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

bool fuse::isOnnxPath(StringRef path) {
  return path.ends_with_insensitive(".onnx") ||
         path.ends_with_insensitive(".pb");
}

bool fuse::isOnnxFile(StringRef path, StringRef contents) {
  // A model starts with the tag of its `ir_version`, which no MLIR does.
  return isOnnxPath(path) || contents.starts_with('\x08');
}

Expected<OwningOpRef<ModuleOp>> fuse::loadModel(StringRef path,
                                                MLIRContext &context,
                                                const OnnxOptions &options) {
  Expected<std::unique_ptr<MemoryBuffer>> file = readFile(path);
  if (!file)
    return file.takeError();
  return loadModel(std::move(*file), path, context, options);
}

Expected<OwningOpRef<ModuleOp>>
fuse::loadModel(std::unique_ptr<MemoryBuffer> file, StringRef path,
                MLIRContext &context, const OnnxOptions &options) {
  if (isOnnxFile(path, file->getBuffer()))
    return parseOnnxModel(file->getBuffer(), path, context, options);
  Expected<std::unique_ptr<MemoryBuffer>> source =
      prepareSource(std::move(file), path);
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

std::error_code OutputFile::writeTo(StringRef destination) const {
  std::error_code code;
  llvm::raw_fd_ostream os(destination, code);
  if (code)
    return code;
  os << contents;
  auto writeTail = [&] {
    for (StringRef piece : tail)
      os << piece;
  };
  if (storage)
    readInPassing(*storage, writeTail);
  else
    writeTail();
  os.close();
  code = os.error();
  os.clear_error();
  return code;
}

static Error makeWriteError(StringRef path, std::error_code code) {
  return makeError("cannot write '{0}': {1}", path, code.message());
}

Error fuse::writeFiles(ArrayRef<OutputFile> files) {
  struct Move {
    TemporaryFile from;
    SmallString<128> to;
  };
  std::vector<Move> moves;
  for (const OutputFile &file : files) {
    std::string destination = file.path;
    // A device or a pipe must be written to, not replaced.
    if (!fs::exists(file.path) || fs::is_regular_file(file.path)) {
      SmallString<128> to, suffix;
      if (fs::real_path(file.path, to))
        to = file.path;
      fs::createUniquePath(".%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
      destination = (to + suffix).str();
      moves.push_back({TemporaryFile(destination), to});
    }
    if (std::error_code code = file.writeTo(destination))
      return makeWriteError(file.path, code);
  }
  for (const Move &move : moves)
    if (std::error_code code = fs::rename(move.from.getPath(), move.to))
      return makeWriteError(move.to, code);
  return Error::success();
}
