//===- Matcher.h - Finds a pattern in a graph -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_MATCHER_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_MATCHER_H

#include "Dialect/Fuse/Transforms/Composites/Lifting.h"
#include "Dialect/Fuse/Transforms/Composites/Pattern.h"
#include "Dialect/Fuse/Transforms/Composites/Subgraph.h"

namespace mlir::fuse {

/// Searches, with backtracking, for a legal match that ends at a given op.
class Matcher {
public:
  Matcher(const CompositePattern &pattern, const MergeCompositesConfig &config,
          const Lifting &lifting)
      : pattern(pattern), config(config), lifting(lifting) {}

  bool matchAt(Operation *anchor);

  /// After a match: the graph's counterparts of the pattern's ops and values.
  Operation *lookup(Operation *op) const { return ops.lookup(op); }
  Value lookup(Value value) const { return values.lookup(value); }
  const Subgraph &getSubgraph() const { return *subgraph; }

  /// After no match, with `explain`: why the attempt that came nearest failed,
  /// if it came near.
  std::optional<std::string> getNearMiss() const;
  /// The same however far it was, with the number of ops that it got through.
  std::pair<size_t, std::string> getBestAttempt() const {
    return {bestProgress, bestReason};
  }

private:
  bool matchFrom(size_t step);
  bool tryOp(size_t step, Operation *op);
  bool isAlike(size_t step, Operation *op);
  bool bind(size_t step, Value wanted, Value value);
  bool bindAll(size_t step, ValueRange wanted, ValueRange found);
  SmallVector<Operation *> findCandidates(size_t step);
  bool isConstant(Value value, CompositePattern::Wildcard wildcard) const;
  bool isLegal();
  /// Notes why the search failed after `progress` ops, and returns false.
  bool fail(size_t progress, function_ref<std::string()> describe);

  const CompositePattern &pattern;
  const MergeCompositesConfig &config;
  const Lifting &lifting;
  Operation *anchor = nullptr;
  DenseMap<Operation *, Operation *> ops;
  DenseMap<Value, Value> values;
  /// The pattern's values in the order of their binding, to undo it.
  SmallVector<Value> trail;
  std::optional<Subgraph> subgraph;
  int64_t stepsLeft = 0;

  size_t bestProgress = 0;
  std::string bestReason;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_MATCHER_H
