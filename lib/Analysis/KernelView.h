//===- KernelView.h - One view of a gemm or a linalg op -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_ANALYSIS_KERNELVIEW_H
#define FUSE_LIB_ANALYSIS_KERNELVIEW_H

#include "Analysis/SizeRange.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

namespace mlir::fuse {

/// A `fuse.gemm` or a linalg op, on tensors or memrefs, seen as loops, operands
/// with maps, and a scalar body. The operands are the factors, the inputs of
/// the body, and the inits. Only a gemm has factors: two, and then their
/// decoders' parameters. Changing the op invalidates the view.
class KernelView {
public:
  static bool isKernel(Operation *op);
  explicit KernelView(Operation *op);

  Operation *getOp() const { return op; }
  Operation *operator->() const { return op; }
  bool isGemm() const { return numFactors != 0; }
  Block &getBody() const { return op->getRegion(0).front(); }

  unsigned getNumLoops() const { return loopSizes.size(); }
  /// Each loop's size, or `ShapedType::kDynamic` if no operand fixes it.
  ArrayRef<int64_t> getLoopSizes() const { return loopSizes; }
  ArrayRef<utils::IteratorType> getLoopKinds() const { return loopKinds; }
  /// The size of `loop`, from an operand whose op states it if there is one.
  Size getLoopSize(unsigned loop) const;
  SizeRange getLoopRange(unsigned loop) const {
    return SizeRange::of(getLoopSize(loop));
  }

  ArrayRef<AffineMap> getMaps() const { return maps; }
  AffineMap getMap(OpOperand &operand) const {
    return maps[operand.getOperandNumber()];
  }
  /// The factors and the inputs.
  MutableArrayRef<OpOperand> getReads() const {
    return op->getOpOperands().drop_back(numInits);
  }
  MutableArrayRef<OpOperand> getFactors() const {
    return getReads().take_front(numFactors);
  }
  MutableArrayRef<OpOperand> getInputs() const {
    return getReads().drop_front(numFactors);
  }
  MutableArrayRef<OpOperand> getInits() const {
    return op->getOpOperands().take_back(numInits);
  }

protected:
  Operation *op;
  unsigned numFactors, numInits;
  SmallVector<AffineMap> maps;
  SmallVector<int64_t> loopSizes;
  SmallVector<utils::IteratorType> loopKinds;
};

} // namespace mlir::fuse

#endif // FUSE_LIB_ANALYSIS_KERNELVIEW_H
