//===- Toy.h - A dialect of one op, and its lowering to Fuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_EXAMPLES_TOY_COMPILER_TOY_H
#define FUSE_EXAMPLES_TOY_COMPILER_TOY_H

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace toy {
using namespace mlir;

/// relu(x @ weights + bias). A real dialect would declare its ops in ODS.
struct LayerOp : Op<LayerOp, OpTrait::NOperands<3>::Impl, OpTrait::OneResult> {
  using Op::Op;
  static StringRef getOperationName() { return "toy.layer"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ToyDialect : Dialect {
  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<LayerOp>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

inline LogicalResult lowerLayer(LayerOp layer, PatternRewriter &rewriter) {
  Type type = layer->getResult(0).getType();
  Value product = fuse::MatmulOp::create(
      rewriter, layer.getLoc(), type, layer.getOperand(0), layer.getOperand(1));
  Value biased = fuse::AddOp::create(rewriter, layer.getLoc(), type, product,
                                     layer.getOperand(2));
  rewriter.replaceOpWithNewOp<fuse::ReluOp>(layer, type, biased);
  return success();
}

inline void lowerToFuse(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add(lowerLayer);
  walkAndApplyPatterns(root, std::move(patterns));
}
} // namespace toy

#endif // FUSE_EXAMPLES_TOY_COMPILER_TOY_H
