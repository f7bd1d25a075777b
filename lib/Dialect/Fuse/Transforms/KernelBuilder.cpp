//===- KernelBuilder.cpp - Assembles a kernel from others -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/KernelBuilder.h"

#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::fuse;

static SmallVector<Value> getValues(ArrayRef<IndexedValue> accesses) {
  return llvm::map_to_vector(accesses,
                             [](IndexedValue access) { return access.value; });
}

KernelBuilder::KernelBuilder(const Kernel &host)
    : KernelBuilder(host, host.getLoopKinds(),
                    llvm::map_to_vector(host.getFactors(), [&](OpOperand &use) {
                      return host.getAccess(use);
                    })) {}

KernelBuilder::KernelBuilder(const Kernel &host,
                             ArrayRef<utils::IteratorType> loopKinds,
                             ArrayRef<IndexedValue> factors)
    : host(host.getOp()), loopKinds(loopKinds), factors(factors) {
  if (host.isGemm()) {
    BlockArgument sum = host.getBody().getArgument(0);
    body->addArgument(sum.getType(), sum.getLoc());
  }
}

Value KernelBuilder::read(IndexedValue access) {
  if (!isa<TensorType>(access.value.getType()))
    return access.value;
  for (auto [input, argument] :
       llvm::zip_equal(inputs, body->getArguments().take_back(inputs.size())))
    if (input.value == access.value && input.map == access.map)
      return argument;
  inputs.push_back(access);
  return body->addArgument(getElementTypeOrSelf(access.value),
                           access.value.getLoc());
}

SmallVector<Value> KernelBuilder::inlineBody(const Kernel &kernel,
                                             ValueRange scalars,
                                             AffineMap loops) {
  IRMapping mapping;
  if (kernel.isGemm())
    mapping.map(kernel.getBody().getArgument(0), body->getArgument(0));
  for (auto [input, scalar] : llvm::zip_equal(kernel.getInputs(), scalars))
    mapping.map(kernel.getArgument(input), scalar);

  // The terminator goes along, so that its operands follow the remapping.
  for (Operation &op : kernel.getBody())
    body->push_back(op.clone(mapping));
  Operation *first = mapping.lookup(&kernel.getBody().front());
  remapIndices({first->getIterator(), body->end()}, loops);
  SmallVector<Value> results(body->back().getOperands());
  body->back().erase();
  return results;
}

Value KernelBuilder::inlineScalar(const Kernel &kernel, Value scalar,
                                  IRMapping &mapping) {
  DenseSet<Value> needed = {scalar};
  SmallVector<Operation *> slice;
  for (Operation &op : llvm::reverse(kernel.getBody())) {
    if (llvm::none_of(op.getResults(),
                      [&](Value result) { return needed.contains(result); }))
      continue;
    needed.insert_range(op.getOperands());
    slice.push_back(&op);
  }
  for (Operation *op : llvm::reverse(slice))
    body->push_back(op->clone(mapping));
  return mapping.lookupOrDefault(scalar);
}

void KernelBuilder::write(Value scalar, IndexedValue init,
                          BlockArgument accumulator) {
  accumulators.push_back(accumulator);
  yielded.push_back(scalar);
  inits.push_back(init);
}

void KernelBuilder::remapIndices(iterator_range<Block::iterator> ops,
                                 AffineMap loops) {
  for (Operation &op : llvm::make_early_inc_range(ops)) {
    auto index = dyn_cast<linalg::IndexOp>(op);
    if (!index)
      continue;
    if (auto loop = dyn_cast<AffineDimExpr>(loops.getResult(index.getDim()))) {
      index.setDim(loop.getPosition());
      continue;
    }
    OpBuilder builder(index);
    index.replaceAllUsesWith(
        arith::ConstantIndexOp::create(builder, index.getLoc(), 0).getResult());
    index.erase();
  }
}

bool KernelBuilder::isReduction() const {
  return llvm::any_of(accumulators,
                      [](Value argument) { return argument != nullptr; });
}

bool KernelBuilder::sizesReduction(unsigned index) const {
  if (!isReduction())
    return false;
  auto [value, map] = inputs[index];
  for (auto [expr, size] :
       llvm::zip_equal(map.getResults(), getShapeOf(value))) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    // A loop of one trip may go with its last operand.
    if (loop && size != 1 &&
        loopKinds[loop.getPosition()] == utils::IteratorType::reduction &&
        llvm::count_if(inputs, [&](IndexedValue input) {
          return input.map.isFunctionOfDim(loop.getPosition());
        }) == 1)
      return true;
  }
  return false;
}

void KernelBuilder::dropUnusedInputs() {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body)))
    if (isOpTriviallyDead(&op))
      op.erase();
  unsigned firstArgument = body->getNumArguments() - inputs.size();
  for (unsigned index : llvm::reverse(llvm::seq<unsigned>(inputs.size()))) {
    if (!body->getArgument(firstArgument + index).use_empty() ||
        sizesReduction(index))
      continue;
    body->eraseArgument(firstArgument + index);
    inputs.erase(inputs.begin() + index);
  }
}

/// The numbers from 0 up to `size`.
static Value createPositions(OpBuilder &builder, Location loc, Size size) {
  constexpr int64_t kMaxConstant = 1 << 16;
  if (!size.isDynamic() && size.getStatic() <= kMaxConstant)
    return arith::ConstantOp::create(
        builder, loc,
        builder.getI32TensorAttr(
            llvm::to_vector(llvm::seq<int32_t>(size.getStatic()))));
  Type type = builder.getI64Type();
  Value empty = tensor::EmptyOp::create(builder, loc,
                                        size.materialize(builder, loc), type);
  return linalg::GenericOp::create(
             builder, loc, empty.getType(), ValueRange(), empty,
             builder.getDimIdentityMap(), utils::IteratorType::parallel,
             [&](OpBuilder &body, Location, ValueRange) {
               Value position = linalg::IndexOp::create(body, loc, 0);
               linalg::YieldOp::create(
                   body, loc,
                   arith::IndexCastOp::create(body, loc, type, position)
                       .getResult());
             })
      .getResult(0);
}

/// An epilogue reads its position from extras, so that no tiling has to know.
///
///   fuse.gemm ... { linalg.index 1 }
///
/// becomes
///
///   fuse.gemm ... extras([0, 1, 2, ...][n]) { arith.index_cast %extra }
void KernelBuilder::readPositions(OpBuilder &builder, Location loc) {
  DenseMap<unsigned, Value> positions;
  auto [init, map] = inits.front();
  for (linalg::IndexOp index :
       llvm::make_early_inc_range(body->getOps<linalg::IndexOp>())) {
    AffineExpr loop = builder.getAffineDimExpr(index.getDim());
    OpBuilder atIndex(index);
    Value &position = positions[index.getDim()];
    // A result has every parallel loop that takes more than one trip.
    std::optional<unsigned> dim = map.getResultPosition(loop);
    if (!position && dim)
      position = arith::IndexCastOp::create(
          atIndex, loc, index.getType(),
          read({createPositions(builder, loc, Size::ofDim(init, *dim)),
                AffineMap::get(map.getNumDims(), 0, loop)}));
    else if (!position)
      position = arith::ConstantIndexOp::create(atIndex, loc, 0);
    index.replaceAllUsesWith(position);
    index.erase();
  }
}

SmallVector<unsigned>
KernelBuilder::orderLoops(ArrayRef<AffineMap> maps) const {
  llvm::SmallSetVector<unsigned, 8> order;
  // An elementwise kernel runs in the order of its first result.
  if (factors.empty() && !isReduction())
    for (AffineExpr expr : inits.front().map.getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        order.insert(loop.getPosition());
  llvm::SmallBitVector isUnused = getUnusedDimsBitVector(maps);
  for (unsigned loop : llvm::seq<unsigned>(loopKinds.size()))
    if (!isUnused.test(loop))
      order.insert(loop);
  return llvm::to_vector(order);
}

Operation *KernelBuilder::create(OpBuilder &builder, Location loc) {
  assert(body && !inits.empty() && "expected one call, after a write");
  MLIRContext *context = builder.getContext();
  OpBuilder bodyBuilder(context);
  bodyBuilder.setInsertionPointToEnd(body.get());
  if (factors.empty())
    linalg::YieldOp::create(bodyBuilder, loc, yielded);
  else
    YieldOp::create(bodyBuilder, loc, yielded);
  dropUnusedInputs();
  if (!factors.empty())
    readPositions(builder, loc);

  SmallVector<AffineMap> maps;
  for (IndexedValue access : llvm::concat<IndexedValue>(factors, inputs, inits))
    maps.push_back(access.map);

  SmallVector<AffineExpr> oldLoops(loopKinds.size(),
                                   builder.getAffineConstantExpr(0));
  SmallVector<utils::IteratorType> kinds;
  for (unsigned loop : orderLoops(maps)) {
    oldLoops[loop] = builder.getAffineDimExpr(kinds.size());
    kinds.push_back(factors.empty() && !isReduction()
                        ? utils::IteratorType::parallel
                        : loopKinds[loop]);
  }
  AffineMap newToOld = AffineMap::get(kinds.size(), 0, oldLoops, context);
  for (AffineMap &map : maps)
    map = map.compose(newToOld);
  remapIndices(*body, newToOld);

  Operation *op = factors.empty() ? createGeneric(builder, loc, maps, kinds)
                                  : createGemm(builder, loc, maps, kinds);
  op->getRegion(0).push_back(body.release());
  return op;
}

Operation *KernelBuilder::createGemm(OpBuilder &builder, Location loc,
                                     ArrayRef<AffineMap> maps,
                                     ArrayRef<utils::IteratorType> kinds) {
  SmallVector<int64_t> reductions;
  for (auto [loop, kind] : llvm::enumerate(kinds))
    if (kind == utils::IteratorType::reduction)
      reductions.push_back(loop);
  auto original = cast<GemmOp>(host);
  SmallVector<Value> extras = getValues(ArrayRef(factors).drop_front(2)),
                     outputs = getValues(inits);
  extras.append(getValues(inputs));
  auto gemm = GemmOp::create(
      builder, loc, ValueRange(outputs).getTypes(), factors[0].value,
      factors[1].value, extras, outputs, builder.getAffineMapArrayAttr(maps),
      reductions, original.getLhsUnsigned(), original.getRhsUnsigned(),
      original.getScheduleAttr(), original.getDecoders().size());
  IRMapping mapping;
  for (auto [from, to] :
       llvm::zip_equal(original.getDecoders(), gemm.getDecoders()))
    from.cloneInto(&to, mapping);
  return gemm;
}

Operation *KernelBuilder::createGeneric(OpBuilder &builder, Location loc,
                                        ArrayRef<AffineMap> maps,
                                        ArrayRef<utils::IteratorType> kinds) {
  SmallVector<Value> outputs = getValues(inits);
  for (auto [output, accumulator] : llvm::zip_equal(outputs, accumulators)) {
    Value argument =
        body->addArgument(getElementTypeOrSelf(output), output.getLoc());
    // The copy of the host's body still refers to the host's argument.
    if (accumulator)
      accumulator.replaceUsesWithIf(argument, [&](OpOperand &use) {
        return body->findAncestorOpInBlock(*use.getOwner()) != nullptr;
      });
  }
  return linalg::GenericOp::create(builder, loc, ValueRange(outputs).getTypes(),
                                   getValues(inputs), outputs, maps, kinds);
}
