//===- Merge.h - Makes one kernel of a producer and its consumer ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MERGE_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MERGE_H

#include "Dialect/Fuse/Transforms/Kernel.h"

namespace mlir::fuse {

/// Checks what a merge across `operand` needs, whatever shape the producer's
/// result has. It also holds with reshapes between the two.
LogicalResult checkMergeable(const Kernel &producer, const Kernel &consumer,
                             OpOperand &operand, Decline decline);

/// A legal merge of two kernels. The merged kernel takes the consumer's place,
/// and the loops of whichever is a gemm or a reduction, or else the producer's.
class Merge {
public:
  /// Plans the merge of `consumer` with the kernel that defines `operand`.
  static FailureOr<Merge> plan(const Kernel &consumer, OpOperand &operand,
                               Decline decline);

  void apply(RewriterBase &rewriter) const;

private:
  Merge(const Kernel &producer, const Kernel &consumer, OpOperand &operand);

  const Kernel &getHost() const {
    return consumer.isElementwise() ? producer : consumer;
  }
  bool isFromProducer(OpOperand &input) const;
  LogicalResult checkLoops(Decline decline) const;
  LogicalResult checkResults(Decline decline) const;
  LogicalResult checkReductionSizes(Decline decline) const;
  LogicalResult findDependents(Decline decline);

  Kernel producer, consumer;
  /// The maps from the host's loops to each kernel's.
  AffineMap producerLoops, consumerLoops;
  /// The producer's results that are needed elsewhere.
  SmallVector<OpResult> escaping;
  /// The ops between the two kernels that depend on the producer, in order.
  SmallVector<Operation *> dependents;
};

/// Merges `consumer` with the producer of `operand`, unless it only moves data.
LogicalResult tryToMerge(RewriterBase &rewriter, const Kernel &consumer,
                         OpOperand &operand, Decline decline);

/// True if `consumer` is the only user of `producer`.
bool isOnlyUser(Operation *producer, Operation *consumer);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_FUSION_MERGE_H
