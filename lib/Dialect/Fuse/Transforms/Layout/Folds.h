//===- Folds.h - Folds that leave a kernel's body as it is ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_FOLDS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_FOLDS_H

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"

namespace mlir::fuse {

/// True if `producer` can vanish into the map of `operand`: it only moves
/// data, or widens a factor.
bool foldsIntoOperand(const Kernel &producer, const Kernel &consumer,
                      OpOperand &operand);

/// Returns what `consumer` can read instead of `operand`, which a transpose, a
/// broadcast or a widening cast defines.
FailureOr<IndexedValue> planOperandFold(const Kernel &consumer,
                                        OpOperand &operand, Decline decline);

/// The next step towards removing the reshapes between two kernels. Each step
/// brings their shapes closer, and the last one connects them.
class ReshapeFold {
public:
  static FailureOr<ReshapeFold> plan(const Kernel &consumer, OpOperand &operand,
                                     Decline decline);

  void apply(RewriterBase &rewriter) const;

private:
  enum class Step { MergeConsumer, SplitProducer, SplitConsumer, Connect };

  ReshapeFold(const Kernel &producer, const Kernel &consumer,
              OpOperand &operand)
      : producer(producer), consumer(consumer), operand(&operand),
        source(skipReshapes(operand.get())) {}

  LogicalResult planMergeConsumer(const ShapeMatch &match, Decline decline);
  LogicalResult planSplitProducer(const ShapeMatch &match, Decline decline);
  LogicalResult planSplitConsumer(const ShapeMatch &match, Decline decline);
  LogicalResult planConnect(const ShapeMatch &match, Decline decline);

  Kernel producer, consumer;
  OpOperand *operand;
  /// The producer's result, at the start of the reshapes.
  Value source;

  Step step = Step::Connect;
  SmallVector<unsigned> loopsToMerge;
  SmallVector<Sizes> loopPieces;
  AffineMap sourceMap;
};

/// True if data movement stands on either side of the reshapes at `operand`.
bool bordersMovement(OpOperand *operand);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_LAYOUT_FOLDS_H
