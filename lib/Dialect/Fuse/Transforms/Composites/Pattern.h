//===- Pattern.h - A pattern, ready for matching --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_PATTERN_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_PATTERN_H

#include "fuse/Dialect/Fuse/Transforms/Composites.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <vector>

namespace mlir::fuse {

/// On an op of a pattern: the attributes that may have any value.
constexpr llvm::StringLiteral kAnyAttrName = "fuse.any";
/// On an op of a pattern: the attributes that become inputs of the composite.
constexpr llvm::StringLiteral kPassAttrName = "fuse.pass";

struct CompositePattern {
  struct Wildcard {
    bool mustBeConstant;
    /// Whether the constant goes into the decomposition, and is no operand.
    bool isBound;
  };

  Block *body;
  StringAttr name;
  /// Null unless matches are offloaded.
  StringAttr symbol;
  bool anyElementType;
  SmallVector<Wildcard> wildcards;
  /// Every op, nested ones too, starting with the last. Each shares a value
  /// with an earlier one, or ends its block.
  SmallVector<Operation *> order;

  Operation *getAnchor() const { return order.front(); }
  ValueRange getResults() const { return body->getTerminator()->getOperands(); }
};

struct CompositePatterns::Storage {
  OwningOpRef<ModuleOp> module;
  std::vector<CompositePattern> patterns;
};

/// Whether the op costs nothing to copy, so that a match may hold it while
/// other ops use it too.
bool isShareable(Operation *op);

/// Whether the op's regions follow from its name and types, as those of
/// `linalg.matmul` do.
bool hasImpliedRegions(Operation *op);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_COMPOSITES_PATTERN_H
