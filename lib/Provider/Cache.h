//===- Cache.h - Compiles through a folder of saved code ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_PROVIDER_CACHE_H
#define FUSE_LIB_PROVIDER_CACHE_H

#include "fuse-c/Model.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <memory>

namespace mlir::fuse::provider {

using Model = std::shared_ptr<FuseModel>;

/// Throws `std::runtime_error` for a bad option, and for a model that does not
/// compile.
class Cache {
public:
  /// `options` are those of `fuseOptionsSet`. An empty `folder` keeps nothing.
  Cache(std::string folder, const std::map<std::string, std::string> &options);

  struct Result {
    Model model;
    bool wasSaved;
  };

  /// `warn` is told of an entry that cannot be read or written, which costs
  /// only time.
  Result compile(llvm::StringRef onnx,
                 llvm::function_ref<void(const std::string &)> warn) const;

private:
  std::error_code store(const std::string &path, const FuseModel &model) const;

  std::string folder;
  std::shared_ptr<FuseOptions> options;
  /// All but the model that decides the code.
  std::string settings;
};

} // namespace mlir::fuse::provider

#endif // FUSE_LIB_PROVIDER_CACHE_H
