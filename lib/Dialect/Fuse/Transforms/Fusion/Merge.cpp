//===- Merge.cpp - Makes one kernel of a producer and its consumer --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Merge.h"

#include "Dialect/Fuse/Transforms/KernelBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;

// These limits bound both the code of a kernel and the work for one merge.
static constexpr unsigned kMaxBodyOps = 128;
static constexpr unsigned kMaxInputs = 24;
static constexpr unsigned kMaxResults = 8;
/// How far apart two kernels may be if the ops between them must be examined.
static constexpr unsigned kMaxDistance = 512;

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

static bool isEpilogueElement(Type type) {
  return type.isSignlessInteger() ||
         isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

static LogicalResult checkFitsEpilogue(const Kernel &kernel, Decline decline) {
  if (!isMemoryEffectFree(kernel.getOp()))
    return decline("an epilogue cannot hold an assertion or other side effect");
  for (Operation &op : kernel.getBody().without_terminator())
    if (!op.hasTrait<OpTrait::Elementwise>() && !isa<linalg::IndexOp>(op) &&
        !op.hasTrait<OpTrait::ConstantLike>())
      return decline("an epilogue holds only scalar arithmetic, which " +
                     op.getName().getStringRef() + " is not");
  for (Type type : kernel->getOperandTypes())
    if (isa<TensorType>(type) && !isEpilogueElement(getElementTypeOrSelf(type)))
      return decline("an epilogue takes only signless integers and floats of "
                     "16 to 64 bits");
  return success();
}

static unsigned countBodyOps(const Kernel &kernel) {
  return llvm::count_if(
      kernel.getBody().without_terminator(),
      [](Operation &op) { return !op.hasTrait<OpTrait::ConstantLike>(); });
}

static LogicalResult checkKinds(const Kernel &producer, const Kernel &consumer,
                                OpOperand &operand, Decline decline) {
  if (consumer.isFactor(operand))
    return decline("a matmul reads each element of its operands many times");
  if (producer.isGemm() && consumer.isGemm())
    return decline("each already holds a matmul, and a kernel has only one");
  if (!producer.isRebuildable() || !consumer.isRebuildable())
    return decline("one of the two writes an element several times, or leaves "
                   "some as they were");
  if (producer.isReduction())
    return decline("a reduction finishes its rows before anything reads them");
  if (producer.isGemm() && consumer.isReduction())
    return decline("an epilogue sees a tile, and a reduction needs whole rows");
  return success();
}

LogicalResult fuse::checkMergeable(const Kernel &producer,
                                   const Kernel &consumer, OpOperand &operand,
                                   Decline decline) {
  if (failed(checkKinds(producer, consumer, operand, decline)))
    return failure();
  if (producer->getBlock() != consumer->getBlock())
    return decline("they are in different blocks, which may not run equally "
                   "often");
  if (!consumer.spansBodyLoops(consumer.getMap(operand)))
    return decline("the consumer broadcasts the value to a larger shape, so "
                   "each element would be computed several times");
  if (countBodyOps(producer) + countBodyOps(consumer) > kMaxBodyOps)
    return decline("the kernel would have more than " + Twine(kMaxBodyOps) +
                   " scalar ops");
  if (producer.getInputs().size() + consumer.getInputs().size() - 1 >
      kMaxInputs)
    return decline("the kernel would have more than " + Twine(kMaxInputs) +
                   " inputs");
  if (producer.isGemm())
    return checkFitsEpilogue(consumer, decline);
  // The merged gemm would read the positions from just such a kernel.
  if (consumer.isGemm() && producer.usesLoopIndices() &&
      producer.getVaryingLoops(producer.getIdentityMap()).size() < 2)
    return decline("an epilogue reads the positions along a loop from memory");
  if (consumer.isGemm())
    return checkFitsEpilogue(producer, decline);
  if (!isMemoryEffectFree(producer.getOp()))
    return decline("the producer has a side effect, which must stay in place");
  return success();
}

bool fuse::isOnlyUser(Operation *producer, Operation *consumer) {
  return llvm::all_of(producer->getUsers(),
                      [&](Operation *user) { return user == consumer; });
}

Merge::Merge(const Kernel &producer, const Kernel &consumer, OpOperand &operand)
    : producer(producer), consumer(consumer) {
  AffineMap written = producer.getResultMap(operand.get());
  AffineMap read = consumer.getMap(operand);
  if (!consumer.isElementwise()) {
    producerLoops = mapLoopsThroughTensor(read, written);
    consumerLoops = consumer.getIdentityMap();
  } else {
    producerLoops = producer.getIdentityMap();
    consumerLoops = mapLoopsThroughTensor(written, read);
  }
  for (OpResult result : producer->getResults())
    if (!llvm::all_of(result.getUses(),
                      [&](OpOperand &use) { return consumer.isInput(use); }))
      escaping.push_back(result);
}

FailureOr<Merge> Merge::plan(const Kernel &consumer, OpOperand &operand,
                             Decline decline) {
  FailureOr<Kernel> producer =
      Kernel::get(operand.get().getDefiningOp(), decline);
  if (failed(producer) ||
      failed(checkMergeable(*producer, consumer, operand, decline)))
    return failure();
  Merge merge(*producer, consumer, operand);
  if (failed(merge.checkResults(decline)) ||
      failed(merge.checkLoops(decline)) ||
      failed(merge.checkReductionSizes(decline)) ||
      failed(merge.findDependents(decline)))
    return failure();
  return merge;
}

bool Merge::isFromProducer(OpOperand &input) const {
  return input.get().getDefiningOp() == producer.getOp();
}

/// Whether only reductions read the results of `op`, each element once.
static bool feedsOnlyReductions(Operation *op) {
  return llvm::all_of(op->getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(user))
      return feedsOnlyReductions(user);
    FailureOr<Kernel> kernel = Kernel::get(user);
    return succeeded(kernel) && kernel->isReduction() && kernel->isInput(use) &&
           kernel->spansBodyLoops(kernel->getMap(use));
  });
}

LogicalResult Merge::checkResults(Decline decline) const {
  if (!escaping.empty() && consumer.isElementwise() &&
      consumer.getInputs().size() == 1 && feedsOnlyReductions(consumer.getOp()))
    return decline("the value is stored anyway, and a reduction can compute "
                   "the consumer's without storing it");
  if (consumer.isGemm() && !escaping.empty())
    return decline("the producer's value is also needed elsewhere");
  if (escaping.size() + consumer->getNumResults() > kMaxResults)
    return decline("the kernel would have more than " + Twine(kMaxResults) +
                   " results");
  return success();
}

LogicalResult Merge::checkReductionSizes(Decline decline) const {
  if (!consumer.isReduction())
    return success();
  SmallVector<AffineMap> maps;
  for (OpOperand &input : producer.getInputs())
    maps.push_back(producer.getMap(input).compose(producerLoops));
  for (OpOperand &input : consumer.getInputs())
    if (!isFromProducer(input))
      maps.push_back(consumer.getMap(input));
  if (!consumer.areReductionsSizedBy(maps))
    return decline("no operand would be left to give a loop its size");
  return success();
}

LogicalResult Merge::checkLoops(Decline decline) const {
  for (OpOperand &input : consumer.getInputs()) {
    if (!isFromProducer(input))
      continue;
    AffineMap written = producer.getResultMap(input.get());
    AffineMap read = consumer.getMap(input);
    if (!getHost().areEquivalent(written.compose(producerLoops),
                                 read.compose(consumerLoops)))
      return decline("the consumer reads the producer's results in two "
                     "different orders");
    for (auto [producerLoop, consumerLoop] :
         llvm::zip_equal(producer.getVaryingLoops(written),
                         consumer.getVaryingLoops(read))) {
      int64_t a = producer.getLoopSizes()[producerLoop];
      int64_t b = consumer.getLoopSizes()[consumerLoop];
      if (ShapedType::isStaticShape({a, b}) && a != b)
        return decline("one loop would have the sizes " + Twine(a) + " and " +
                       Twine(b));
    }
  }
  return success();
}

/// The ops after `first` and before `last`, if there are few enough. This
/// avoids `isBeforeInBlock`, which renumbers the block after most insertions.
static std::optional<iterator_range<Block::iterator>>
getOpsBetween(Operation *first, Operation *last) {
  Operation *op = first;
  for (unsigned distance = 0; distance <= kMaxDistance; ++distance) {
    op = op->getNextNode();
    if (op == last)
      return llvm::make_range(std::next(first->getIterator()),
                              last->getIterator());
  }
  return std::nullopt;
}

LogicalResult Merge::findDependents(Decline decline) {
  if (escaping.empty())
    return success();
  auto between = getOpsBetween(producer.getOp(), consumer.getOp());
  if (!between)
    return decline("the value is also needed elsewhere, and more than " +
                   Twine(kMaxDistance) + " ops stand between the two");

  Block *block = producer->getBlock();
  SmallPtrSet<Operation *, 8> dependsOnProducer;
  for (OpOperand &use : producer->getUses())
    if (!consumer.isInput(use))
      dependsOnProducer.insert(block->findAncestorOpInBlock(*use.getOwner()));
  for (Operation &op : *between) {
    if (!dependsOnProducer.contains(&op))
      continue;
    if (!isMemoryEffectFree(&op))
      return decline("an op with a side effect needs the value in between");
    dependents.push_back(&op);
    for (Operation *user : op.getUsers())
      dependsOnProducer.insert(block->findAncestorOpInBlock(*user));
  }
  if (dependsOnProducer.contains(consumer.getOp()))
    return decline("the consumer also needs a value that is computed from the "
                   "producer's whole result");
  return success();
}

//===----------------------------------------------------------------------===//
// The rewrite
//===----------------------------------------------------------------------===//

void Merge::apply(RewriterBase &rewriter) const {
  auto getAccess = [](const Kernel &kernel, OpOperand &operand,
                      AffineMap loops) {
    return IndexedValue{operand.get(), kernel.getMap(operand).compose(loops)};
  };
  KernelBuilder builder(getHost());

  SmallVector<Value> scalars;
  for (OpOperand &input : producer.getInputs())
    scalars.push_back(builder.read(getAccess(producer, input, producerLoops)));
  SmallVector<Value> produced =
      builder.inlineBody(producer, scalars, producerLoops);

  scalars.clear();
  for (OpOperand &input : consumer.getInputs())
    scalars.push_back(
        isFromProducer(input)
            ? produced[cast<OpResult>(input.get()).getResultNumber()]
            : builder.read(getAccess(consumer, input, consumerLoops)));
  SmallVector<Value> consumed =
      builder.inlineBody(consumer, scalars, consumerLoops);

  for (OpResult result : escaping) {
    unsigned index = result.getResultNumber();
    builder.write(
        produced[index],
        getAccess(producer, producer.getInits()[index], producerLoops));
  }
  for (auto [scalar, init] : llvm::zip_equal(consumed, consumer.getInits()))
    builder.write(scalar, getAccess(consumer, init, consumerLoops),
                  consumer.getAccumulator(init));

  // Moving work later, never earlier, keeps it behind its size checks.
  rewriter.setInsertionPoint(consumer.getOp());
  Operation *merged = builder.create(
      rewriter, fuseLocations({producer->getLoc(), consumer->getLoc()}));
  for (Operation *dependent : dependents)
    rewriter.moveOpBefore(dependent, consumer.getOp());
  rewriter.replaceOp(consumer.getOp(),
                     merged->getResults().drop_front(escaping.size()));
  for (auto [from, to] : llvm::zip_first(escaping, merged->getResults()))
    rewriter.replaceAllUsesWith(from, to);
  rewriter.eraseOp(producer.getOp());
}

LogicalResult fuse::tryToMerge(RewriterBase &rewriter, const Kernel &consumer,
                               OpOperand &operand, Decline decline) {
  if (consumer.getMovedOperand())
    return decline("data movement is folded, not fused");
  FailureOr<Merge> merge = Merge::plan(consumer, operand, decline);
  if (failed(merge))
    return failure();
  merge->apply(rewriter);
  return success();
}
