//===- GemmOp.cpp - The fused contraction ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/DestinationEffects.h"
#include "Dialect/Fuse/IR/Loops.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::fuse;

static ArrayRef<int64_t> getShape(Value value) {
  return cast<ShapedType>(value.getType()).getShape();
}

static OpFoldResult createSize(OpBuilder &builder, Location loc, Value value,
                               int64_t dim) {
  if (isa<TensorType>(value.getType()))
    return tensor::getMixedSize(builder, loc, value, dim);
  return memref::getMixedSize(builder, loc, value, dim);
}

void GemmOp::build(OpBuilder &builder, OperationState &state, Value lhs,
                   Value rhs, ValueRange extras, ValueRange inits,
                   ArrayRef<AffineMap> maps, ArrayRef<int64_t> reductionLoops,
                   bool lhsUnsigned, bool rhsUnsigned) {
  SmallVector<Type> results =
      llvm::filter_to_vector(inits.getTypes(), llvm::IsaPred<TensorType>);
  build(builder, state, results, lhs, rhs, extras, inits,
        builder.getAffineMapArrayAttr(maps), reductionLoops, lhsUnsigned,
        rhsUnsigned, /*schedule=*/nullptr);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

unsigned GemmOp::getNumLoops() {
  return getMatchingIndexingMap(&getLhsMutable()).getNumDims();
}

bool GemmOp::isReductionLoop(unsigned loop) {
  return llvm::is_contained(getReductionLoops(), loop);
}

SmallVector<utils::IteratorType> GemmOp::getIteratorTypesArray() {
  SmallVector<utils::IteratorType> types(getNumLoops(),
                                         utils::IteratorType::parallel);
  for (int64_t loop : getReductionLoops())
    types[loop] = utils::IteratorType::reduction;
  return types;
}

SmallVector<int64_t> GemmOp::getStaticLoopRanges() {
  return getStaticLoopSizes(getOperands(), getIndexingMapsArray());
}

SmallVector<OpFoldResult> GemmOp::createLoopRanges(OpBuilder &builder) {
  return llvm::map_to_vector(
      findLoopDimensions(getOperands(), getIndexingMapsArray()),
      [&](Dimension where) {
        return createSize(builder, getLoc(), getOperand(where.operand),
                          where.dim);
      });
}

//===----------------------------------------------------------------------===//
// Decoders
//===----------------------------------------------------------------------===//

Block *GemmOp::getDecoder(unsigned factor) {
  return getDecoders().size() <= factor || getDecoders()[factor].empty()
             ? nullptr
             : &getDecoders()[factor].front();
}

static unsigned countParameters(Block *decoder) {
  return decoder ? std::max(decoder->getNumArguments(), 1U) - 1 : 0;
}

MutableArrayRef<OpOperand> GemmOp::getParameters(unsigned factor) {
  return getOperation()->getOpOperands().slice(
      2 + factor * countParameters(getDecoder(0)),
      countParameters(getDecoder(factor)));
}

unsigned GemmOp::getNumSummedOperands() {
  return 2 + countParameters(getDecoder(0)) + countParameters(getDecoder(1));
}

Type GemmOp::getDecodedType(unsigned factor) {
  Block *decoder = getDecoder(factor);
  return getElementTypeOrSelf(decoder ? decoder->back().getOperand(0)
                                      : getOperand(factor));
}

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

/// Checks each map against its operand, and the operands against each other.
static LogicalResult verifyShapes(GemmOp op) {
  unsigned numLoops = op.getNumLoops();
  SmallVector<int64_t> ranges(numLoops, ShapedType::kDynamic);
  llvm::SmallBitVector used(numLoops);
  for (auto [index, operand, map] :
       llvm::enumerate(op->getOperands(), op.getIndexingMapsArray())) {
    ArrayRef<int64_t> shape = getShape(operand);
    if (map.getNumDims() != numLoops || map.getNumSymbols() != 0)
      return op.emitOpError() << "map #" << index << " must have " << numLoops
                              << " loops, like map #0, and no symbols";
    if (map.getNumResults() != shape.size())
      return op.emitOpError()
             << "map #" << index << " has " << map.getNumResults()
             << " results, but its operand has rank " << shape.size();
    llvm::SmallBitVector seen(numLoops);
    for (auto [dim, expr, size] : llvm::enumerate(map.getResults(), shape)) {
      if (expr == 0 && size == 1)
        continue;
      auto loopExpr = dyn_cast<AffineDimExpr>(expr);
      if (!loopExpr || seen.test(loopExpr.getPosition()))
        return op.emitOpError()
               << "result #" << dim << " of map #" << index
               << " must be a loop of its own, or 0 for a size of 1";
      unsigned loop = loopExpr.getPosition();
      seen.set(loop);
      if (ShapedType::isDynamic(size))
        continue;
      if (ShapedType::isStatic(ranges[loop]) && ranges[loop] != size)
        return op.emitOpError()
               << "loop d" << loop << " has size " << ranges[loop]
               << ", but dimension " << dim << " of operand #" << index
               << " has size " << size;
      ranges[loop] = size;
    }
    used |= seen;
  }
  if (!used.all())
    return op.emitOpError() << "loop d" << used.find_first_unset()
                            << " indexes no operand, so it has no size";
  return success();
}

/// Checks that each finished sum is stored once, and no partial sum is seen.
static LogicalResult verifyLoopRoles(GemmOp op) {
  ArrayRef<int64_t> reductions = op.getReductionLoops();
  for (auto [index, loop] : llvm::enumerate(reductions))
    if (loop < 0 || loop >= op.getNumLoops() ||
        llvm::is_contained(reductions.take_front(index), loop))
      return op.emitOpError() << "reduces loop " << loop
                              << ", which is repeated or not one of its "
                              << op.getNumLoops() << " loops";

  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (unsigned factor : {0, 1})
    for (OpOperand &parameter : op.getParameters(factor))
      for (auto [loop, range] : llvm::enumerate(ranges))
        if (range != 1 && !op.isReductionLoop(loop) &&
            maps[parameter.getOperandNumber()].isFunctionOfDim(loop) &&
            !maps[factor].isFunctionOfDim(loop) &&
            maps[1 - factor].isFunctionOfDim(loop))
          return op.emitOpError()
                 << "map #" << parameter.getOperandNumber()
                 << " belongs to a decoder, but uses the other factor's loop d"
                 << loop;

  for (OpOperand &operand :
       op->getOpOperands().drop_front(op.getNumSummedOperands())) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [loop, range] : llvm::enumerate(ranges)) {
      bool isUsed = map.isFunctionOfDim(loop);
      if (op.isReductionLoop(loop) && isUsed)
        return op.emitOpError() << "map #" << operand.getOperandNumber()
                                << " uses the reduction loop d" << loop;
      if (!op.isReductionLoop(loop) && !isUsed && range != 1 &&
          op.isDpsInit(&operand))
        return op.emitOpError()
               << "map #" << operand.getOperandNumber()
               << " belongs to a result, but omits the parallel loop d" << loop;
    }
  }
  return success();
}

LogicalResult GemmOp::verify() {
  if (getInits().empty())
    return emitOpError("needs at least one init");
  if (!hasPureTensorSemantics() && !hasPureBufferSemantics())
    return emitOpError("cannot mix tensors and memrefs");
  if (!getDecoders().empty() &&
      (getDecoders().size() != 2 || (!getDecoder(0) && !getDecoder(1))))
    return emitOpError("needs a decoder region for each factor, of which one "
                       "may be empty, or none at all");
  if (getNumSummedOperands() > 2 + getExtras().size())
    return emitOpError("has fewer extras than its decoders have parameters");
  if (getIndexingMaps().size() != getNumOperands())
    return emitOpError() << "has " << getNumOperands() << " operands, but "
                         << getIndexingMaps().size() << " indexing maps";
  return success(succeeded(verifyShapes(*this)) &&
                 succeeded(verifyLoopRoles(*this)));
}

static SmallVector<Type> getElementTypes(ValueRange values) {
  return llvm::map_to_vector(
      values, [](Value value) { return getElementTypeOrSelf(value); });
}

static LogicalResult verifyDecoder(GemmOp op, unsigned factor) {
  Block *decoder = op.getDecoder(factor);
  if (!decoder)
    return success();
  SmallVector<Type> types = {getElementTypeOrSelf(op->getOperand(factor))};
  for (OpOperand &parameter : op.getParameters(factor))
    types.push_back(getElementTypeOrSelf(parameter.get()));
  auto yield =
      decoder->empty() ? YieldOp() : dyn_cast<YieldOp>(decoder->back());
  if (!llvm::equal(decoder->getArgumentTypes(), types) || !yield ||
      yield->getNumOperands() != 1 ||
      !yield->getOperand(0).getType().isIntOrFloat())
    return op.emitOpError()
           << "needs a decoder of operand #" << factor << " that takes ("
           << types << ") and yields one number";
  for (Operation &inner : *decoder)
    if (!isMemoryEffectFree(&inner) || inner.getNumRegions() != 0)
      return inner.emitOpError(
          "has side effects or regions, which a decoder cannot have");
  return success();
}

LogicalResult GemmOp::verifyRegions() {
  Block *body = getBody();
  SmallVector<Type> extraTypes =
      getElementTypes(getExtras().drop_front(getNumSummedOperands() - 2));
  if (body->getNumArguments() == 0 ||
      !llvm::equal(llvm::drop_begin(body->getArgumentTypes()), extraTypes))
    return emitOpError() << "needs an epilogue that takes the sum and then ("
                         << extraTypes << ")";

  for (unsigned factor : {0, 1})
    if (failed(verifyDecoder(*this, factor)) ||
        failed(verifyFactor(*this, getDecodedType(factor), isUnsigned(factor),
                            getAccumulatorType())))
      return failure();

  auto yield = body->empty() ? YieldOp() : dyn_cast<YieldOp>(body->back());
  SmallVector<Type> resultTypes = getElementTypes(getInits());
  if (!yield || !llvm::equal(yield.getOperandTypes(), resultTypes))
    return emitOpError() << "needs an epilogue that yields (" << resultTypes
                         << ")";
  for (Operation &op : *body)
    if (!isMemoryEffectFree(&op))
      return op.emitOpError("has side effects, which an epilogue cannot have");
  return success();
}

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

void GemmOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  getDestinationEffects(*this, effects);
}

void GemmOp::getAsmBlockArgumentNames(Region &region,
                                      OpAsmSetValueNameFn setName) {
  bool isEpilogue = &region == &getEpilogue();
  for (BlockArgument argument : region.getArguments())
    setName(argument, argument.getArgNumber() == 0
                          ? (isEpilogue ? "sum" : "stored")
                          : (isEpilogue ? "extra" : "parameter"));
}

LogicalResult GemmOp::reifyResultShapes(OpBuilder &builder,
                                        ReifiedRankedShapedTypeDims &shapes) {
  for (OpResult result : getResults())
    shapes.push_back(tensor::getMixedSizes(
        builder, getLoc(), getInits()[result.getResultNumber()]));
  return success();
}
