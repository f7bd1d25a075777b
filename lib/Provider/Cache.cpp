//===- Cache.cpp - Compiles through a folder of saved code ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Provider/Cache.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace mlir::fuse::provider;
namespace fs = llvm::sys::fs;

Cache::Cache(std::string folder,
             const std::map<std::string, std::string> &values)
    : folder(std::move(folder)),
      options(fuseOptionsCreate(), fuseOptionsDestroy) {
  std::vector<std::string> lines = {FUSE_VERSION, sys::getHostCPUName().str()};
  for (const auto &[feature, isPresent] : sys::getHostCPUFeatures())
    if (isPresent)
      lines.push_back(feature.str());
  for (const auto &[name, value] : values) {
    if (const char *error =
            fuseOptionsSet(options.get(), name.c_str(), value.c_str()))
      throw std::runtime_error(error);
    lines.push_back(formatv("{0}={1}", name, value));
  }
  sort(lines);
  settings = join(lines, "\n");
}

static std::string hash(StringRef bytes) {
  XXH128_hash_t value = xxh3_128bits(arrayRefFromStringRef(bytes));
  return formatv("{0:x-16}{1:x-16}", value.high64, value.low64);
}

/// LLVM's own atomic writes would install signal handlers in the host's
/// process.
std::error_code Cache::store(const std::string &path,
                             const FuseModel &model) const {
  int descriptor = -1;
  SmallString<128> temporary;
  if (std::error_code code = fs::create_directories(
          folder, /*IgnoreExisting=*/true, fs::owner_all))
    return code;
  if (std::error_code code =
          fs::createUniqueFile(path + ".%%%%%%%%", descriptor, temporary))
    return code;
  raw_fd_ostream os(descriptor, /*shouldClose=*/true);
  MlirStringRef bytes = fuseModelSave(&model);
  os.write(bytes.data, bytes.length);
  os.close();
  std::error_code code =
      os.has_error() ? os.error() : fs::rename(temporary, path);
  os.clear_error();
  // Pruning takes what this leaves.
  [[maybe_unused]] std::error_code leftOver = fs::remove(temporary);

  CachePruningPolicy policy;
  policy.Expiration = std::chrono::hours(30 * 24);
  pruneCache(folder, policy);
  return code;
}

Cache::Result
Cache::compile(StringRef onnx,
               function_ref<void(const std::string &)> warn) const {
  // Only files with this prefix are pruned.
  std::string path = folder + "/llvmcache-" + hash(settings + hash(onnx));
  if (!folder.empty()) {
    if (auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                          /*RequiresNullTerminator=*/false)) {
      Model model(
          fuseModelLoad((*file)->getBufferStart(), (*file)->getBufferSize()),
          fuseModelDestroy);
      const char *error = fuseModelGetError(model.get());
      if (!error)
        return {model, /*wasSaved=*/true};
      warn(formatv("replaces '{0}': {1}", path, error));
    }
  }
  Model model(fuseModelCompileWithOptions(onnx.data(), onnx.size(),
                                          "subgraph.onnx", options.get()),
              fuseModelDestroy);
  if (const char *error = fuseModelGetError(model.get()))
    throw std::runtime_error(error);
  if (std::error_code code =
          folder.empty() ? std::error_code() : store(path, *model))
    warn(formatv("cannot write '{0}': {1}", path, code.message()));
  return {model, /*wasSaved=*/false};
}
