//===- KernelBuilder.h - Assembles a kernel from others -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELBUILDER_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELBUILDER_H

#include "Dialect/Fuse/Transforms/Kernel.h"
#include "mlir/IR/IRMapping.h"

#include <memory>

namespace mlir::fuse {

/// Assembles the successor of a kernel, the host, from reads, copies of bodies,
/// and writes. Nothing enters the IR before `create`.
class KernelBuilder {
public:
  /// Keeps the loops and the factors of `host`.
  explicit KernelBuilder(const Kernel &host);
  KernelBuilder(const Kernel &host, ArrayRef<utils::IteratorType> loopKinds,
                ArrayRef<IndexedValue> factors);

  /// Returns the scalar that holds the element at `access`. Equal reads share
  /// one operand.
  Value read(IndexedValue access);

  /// Copies the body of `kernel` with one scalar for each of its inputs, and
  /// returns what it yields. `loops` maps the new loops to the kernel's, and
  /// may be null if the body uses no loop index.
  SmallVector<Value> inlineBody(const Kernel &kernel, ValueRange scalars,
                                AffineMap loops);

  /// Copies only the ops that compute `scalar` in the body of `kernel`.
  /// `mapping` must hold the arguments that they use.
  Value inlineScalar(const Kernel &kernel, Value scalar, IRMapping &mapping);

  /// Adds a result. `accumulator` is the host's argument for `init`, if the
  /// result accumulates. A generic in which none does has only parallel loops.
  void write(Value scalar, IndexedValue init,
             BlockArgument accumulator = nullptr);

  /// Creates the op, without unused ops, inputs and loops. Call it once.
  Operation *create(OpBuilder &builder, Location loc);

private:
  bool isReduction() const;
  /// True if `inputs[index]` alone gives a reduction loop its size.
  bool sizesReduction(unsigned index) const;
  void dropUnusedInputs();
  void readPositions(OpBuilder &builder, Location loc);
  /// The loops that remain, in their final order.
  SmallVector<unsigned> orderLoops(ArrayRef<AffineMap> maps) const;
  /// Rewrites the `linalg.index` ops among `ops` to the loops in `loops`.
  static void remapIndices(iterator_range<Block::iterator> ops,
                           AffineMap loops);
  Operation *createGemm(OpBuilder &builder, Location loc,
                        ArrayRef<AffineMap> maps,
                        ArrayRef<utils::IteratorType> kinds);
  Operation *createGeneric(OpBuilder &builder, Location loc,
                           ArrayRef<AffineMap> maps,
                           ArrayRef<utils::IteratorType> kinds);

  Operation *host;
  SmallVector<utils::IteratorType> loopKinds;
  SmallVector<IndexedValue> factors, inputs, inits;
  SmallVector<Value> yielded;
  SmallVector<BlockArgument> accumulators;
  std::unique_ptr<Block> body = std::make_unique<Block>();
};

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_KERNELBUILDER_H
