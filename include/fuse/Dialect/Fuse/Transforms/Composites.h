//===- Composites.h - Merges patterns into composites ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMS_COMPOSITES_H
#define FUSE_DIALECT_FUSE_TRANSFORMS_COMPOSITES_H

#include "mlir/IR/BuiltinOps.h"

#include <memory>

namespace mlir::fuse {

/// The checked patterns of a pattern file. Copies share them, and may be used
/// from several threads.
class CompositePatterns {
public:
  /// Each emits an error at the line of a malformed pattern.
  static FailureOr<CompositePatterns> load(StringRef path,
                                           MLIRContext *context);
  static FailureOr<CompositePatterns> get(OwningOpRef<ModuleOp> functions);

  struct Storage;
  const Storage &getStorage() const { return *storage; }

private:
  explicit CompositePatterns(std::shared_ptr<const Storage> storage)
      : storage(std::move(storage)) {}

  std::shared_ptr<const Storage> storage;
};

/// A subgraph that is about to become a composite.
struct CompositeMatch {
  StringRef name;
  /// The graph's op for each of the pattern's, in the pattern's order.
  SmallVector<Operation *> ops;
  /// The graph's value for each wildcard, and for each result.
  SmallVector<Value> inputs, results;
};

struct MergeCompositesConfig {
  /// Returns false to veto a match. Its ops remain free for other matches.
  function_ref<bool(const CompositeMatch &)> accept;
  /// Emits a remark for each match, and for each near match with why it failed.
  bool explain = false;
};

/// Replaces each match in the functions of `module` with a `fuse.composite`.
void mergeComposites(ModuleOp module, const CompositePatterns &patterns,
                     const MergeCompositesConfig &config = {});

} // namespace mlir::fuse

#endif // FUSE_DIALECT_FUSE_TRANSFORMS_COMPOSITES_H
