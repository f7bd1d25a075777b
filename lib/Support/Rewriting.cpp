//===- Rewriting.cpp - Patterns that are functions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Support/Rewriting.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
class AttributeKeeper : public RewriterBase::ForwardingListener {
public:
  AttributeKeeper(RewriterBase &rewriter, Operation *root)
      : ForwardingListener(rewriter.getListener()), rewriter(rewriter),
        previous(rewriter.getListener()), root(root), block(root->getBlock()) {
    rewriter.setListener(this);
  }

  ~AttributeKeeper() override {
    rewriter.setListener(previous);
    // A transpose that folds into its reader creates no op.
    if (heirs.empty() && root)
      heirs.push_back(root);
    for (Operation *heir : heirs)
      for (NamedAttribute attr : attrs)
        if (isa<DestinationStyleOpInterface>(heir) &&
            !heir->hasAttr(attr.getName()))
          rewriter.modifyOpInPlace(heir, [&] {
            heir->setDiscardableAttr(attr.getName(), attr.getValue());
          });
  }

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    ForwardingListener::notifyOperationInserted(op, from);
    if (!from.isSet() && op->getBlock() == block)
      heirs.push_back(op);
  }

  void notifyOperationErased(Operation *op) override {
    ForwardingListener::notifyOperationErased(op);
    llvm::erase(heirs, op);
    // Where two disagree, the op that the pattern matched wins.
    for (NamedAttribute attr : op->getDiscardableAttrs())
      if (StringRef name = attr.getName();
          op->getBlock() == block && !name.starts_with("fuse.") &&
          !name.starts_with("linalg.") &&
          !llvm::is_contained(op->getName().getAttributeNames(), name))
        attrs.insert(op == root ? attrs.begin() : attrs.end(), attr);
    if (op == root)
      root = nullptr;
  }

private:
  RewriterBase &rewriter;
  OpBuilder::Listener *previous;
  Operation *root;
  Block *block;
  SmallVector<Operation *> heirs;
  SmallVector<NamedAttribute> attrs;
};
} // namespace

LogicalResult
FunctionPattern::matchAndRewrite(Operation *op,
                                 PatternRewriter &rewriter) const {
  AttributeKeeper keeper(rewriter, op);
  return rewrite(op, rewriter);
}
