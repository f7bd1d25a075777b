//===- Kernel.cpp - One view of fuse.gemm and linalg.generic --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Kernel.h"

#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::fuse;

/// Both ops keep their maps under this name.
static constexpr StringLiteral kMapsAttrName = "indexing_maps";

/// Any number of transposes can fold into one kernel. Without a limit, copying
/// their locations would take quadratic time.
static constexpr unsigned kMaxLocations = 256;

//===----------------------------------------------------------------------===//
// Construction
//===----------------------------------------------------------------------===//

static bool isPlainTensorOrScalar(Type type) {
  auto tensorType = dyn_cast<RankedTensorType>(type);
  return tensorType ? !tensorType.getEncoding() : !isa<ShapedType>(type);
}

FailureOr<Kernel> Kernel::get(Operation *op, Decline decline) {
  if (!isa_and_nonnull<GemmOp, linalg::GenericOp>(op))
    return decline("it is no matmul, reduction or elementwise op");
  if (op->getNumResults() == 0 ||
      !llvm::all_of(op->getOperandTypes(), isPlainTensorOrScalar))
    return decline("it does not work on plain tensors");

  Kernel kernel(op);
  if (failed(kernel.checkMaps(decline)))
    return failure();
  if (kernel.isGemm() || !llvm::all_of(kernel.getInits(), [&](OpOperand &init) {
        return kernel.isRegularInit(init);
      }))
    return kernel;
  if (llvm::is_contained(kernel.loopKinds, utils::IteratorType::reduction))
    kernel.reduction = kernel.areReductionsSizedBy(
        ArrayRef(kernel.maps).drop_back(op->getNumResults()));
  else
    kernel.elementwise = llvm::none_of(kernel.getInits(), [&](OpOperand &init) {
      return kernel.getAccumulator(init) != nullptr;
    });
  return kernel;
}

bool Kernel::isRegularInit(OpOperand &init) const {
  AffineMap map = getMap(init);
  if (!getAccumulator(init))
    return spansBodyLoops(map);
  return spansParallelLoops(map) &&
         llvm::all_of(getVaryingLoops(map), [&](unsigned loop) {
           return loopKinds[loop] == utils::IteratorType::parallel;
         });
}

LogicalResult Kernel::checkMaps(Decline decline) const {
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), maps)) {
    llvm::SmallBitVector seen(getNumLoops());
    for (auto [expr, size] : llvm::zip(map.getResults(), getShapeOf(operand))) {
      if (expr == 0 && size == 1)
        continue;
      auto loopExpr = dyn_cast<AffineDimExpr>(expr);
      if (!loopExpr || seen.test(loopExpr.getPosition()))
        return decline("it indexes an operand with more than plain loops");
      unsigned loop = loopExpr.getPosition();
      seen.set(loop);
      if (ShapedType::isDynamic(size) && loopSizes[loop] == 1)
        return decline("it pairs a dynamic size with a size of 1");
    }
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

AffineMap Kernel::getIdentityMap() const {
  return AffineMap::getMultiDimIdentityMap(getNumLoops(), op->getContext());
}

std::optional<unsigned> Kernel::getVaryingLoop(AffineExpr expr) const {
  auto loop = dyn_cast<AffineDimExpr>(expr);
  if (!loop || loopSizes[loop.getPosition()] == 1)
    return std::nullopt;
  return loop.getPosition();
}

SmallVector<unsigned> Kernel::getVaryingLoops(AffineMap map) const {
  SmallVector<unsigned> loops;
  for (AffineExpr expr : map.getResults())
    if (std::optional<unsigned> loop = getVaryingLoop(expr))
      loops.push_back(*loop);
  return loops;
}

bool Kernel::spansParallelLoops(AffineMap map) const {
  return llvm::all_of(llvm::seq(getNumLoops()), [&](unsigned loop) {
    return loopKinds[loop] == utils::IteratorType::reduction ||
           loopSizes[loop] == 1 || map.isFunctionOfDim(loop);
  });
}

bool Kernel::spansBodyLoops(AffineMap map) const {
  return spansParallelLoops(map) && (isGemm() || areReductionsSizedBy(map));
}

bool Kernel::areReductionsSizedBy(ArrayRef<AffineMap> maps) const {
  return llvm::all_of(llvm::seq(getNumLoops()), [&](unsigned loop) {
    return loopKinds[loop] == utils::IteratorType::parallel ||
           loopSizes[loop] == 1 || llvm::any_of(maps, [&](AffineMap map) {
             return map.isFunctionOfDim(loop);
           });
  });
}

bool Kernel::areEquivalent(AffineMap a, AffineMap b) const {
  return llvm::equal(a.getResults(), b.getResults(),
                     [&](AffineExpr x, AffineExpr y) {
                       return getVaryingLoop(x) == getVaryingLoop(y);
                     });
}

AffineMap fuse::mapLoopsThroughTensor(AffineMap from, AffineMap to) {
  MLIRContext *context = from.getContext();
  SmallVector<AffineExpr> loops(to.getNumDims(),
                                getAffineConstantExpr(0, context));
  for (auto [fromExpr, toExpr] :
       llvm::zip_equal(from.getResults(), to.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(toExpr))
      loops[loop.getPosition()] = fromExpr;
  return AffineMap::get(from.getNumDims(), 0, loops, context);
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

bool Kernel::isFactor(OpOperand &operand) const {
  return operand.getOwner() == op && operand.getOperandNumber() < numFactors;
}

bool Kernel::isPlainFactor(OpOperand &operand) const {
  return isFactor(operand) && operand.getOperandNumber() < 2 &&
         !cast<GemmOp>(op).getDecoder(operand.getOperandNumber());
}

bool Kernel::isInput(OpOperand &operand) const {
  return operand.getOwner() == op && !isFactor(operand) &&
         operand.getOperandNumber() < getReads().size();
}

AffineMap Kernel::getResultMap(Value result) const {
  return getMap(getInits()[cast<OpResult>(result).getResultNumber()]);
}

IndexedValue Kernel::getAccess(OpOperand &operand) const {
  return {operand.get(), getMap(operand)};
}

LogicalResult Kernel::checkAccess(OpOperand &operand, IndexedValue access,
                                  Decline decline) const {
  for (auto [expr, size] :
       llvm::zip_equal(access.map.getResults(), getShapeOf(access.value))) {
    std::optional<unsigned> loop = getVaryingLoop(expr);
    if (loop.has_value() == (size == 1) ||
        (loop && ShapedType::isStaticShape({size, loopSizes[*loop]}) &&
         size != loopSizes[*loop]))
      return decline("the static sizes on its two sides disagree");
  }
  SmallVector<AffineMap> newMaps = maps;
  newMaps[operand.getOperandNumber()] = access.map;
  if (getUnusedDimsBitVector(newMaps).any())
    return decline("no operand would be left to give a loop its size");
  return success();
}

void Kernel::setAccess(RewriterBase &rewriter, OpOperand &operand,
                       IndexedValue access) const {
  SmallVector<AffineMap> newMaps = maps;
  newMaps[operand.getOperandNumber()] = access.map;
  Operation *oldSource = operand.get().getDefiningOp();
  rewriter.modifyOpInPlace(op, [&] {
    operand.set(access.value);
    op->setAttr(kMapsAttrName, rewriter.getAffineMapArrayAttr(newMaps));
  });
  // A dead user would make its source look needed elsewhere.
  while (oldSource && isOpTriviallyDead(oldSource)) {
    Operation *next =
        isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(oldSource)
            ? oldSource->getOperand(0).getDefiningOp()
            : nullptr;
    rewriter.eraseOp(std::exchange(oldSource, next));
  }
}

//===----------------------------------------------------------------------===//
// The body
//===----------------------------------------------------------------------===//

BlockArgument Kernel::getArgument(OpOperand &input) const {
  assert(input.getOwner() == op && !isFactor(input) && "it has no argument");
  // The factors of a gemm share one argument, the sum.
  return getBody().getArgument(input.getOperandNumber() - numFactors +
                               isGemm());
}

BlockArgument Kernel::getAccumulator(OpOperand &init) const {
  return isGemm() || getArgument(init).use_empty() ? nullptr
                                                   : getArgument(init);
}

ValueRange Kernel::getYielded() const {
  return getBody().getTerminator()->getOperands();
}

bool Kernel::sumsExponentials() const {
  return reduction && !getBody().getOps<math::ExpOp>().empty();
}

bool Kernel::usesLoopIndices() const {
  return !getBody().getOps<linalg::IndexOp>().empty();
}

OpOperand *Kernel::getTensorInput(Value scalar) const {
  for (OpOperand &input : getInputs())
    if (getArgument(input) == scalar && isa<TensorType>(input.get().getType()))
      return &input;
  return nullptr;
}

OpOperand *Kernel::getMovedOperand() const {
  if (!elementwise || op->getNumResults() != 1 ||
      !llvm::hasSingleElement(getBody()))
    return nullptr;
  return getTensorInput(getYielded().front());
}

Operation *Kernel::getWideningCast() const {
  if (!elementwise || op->getNumResults() != 1 ||
      !llvm::hasNItems(getBody(), 2))
    return nullptr;
  Operation *castOp = &getBody().front();
  if (!isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(castOp) ||
      castOp->getResult(0) != getYielded().front() ||
      !getTensorInput(castOp->getOperand(0)))
    return nullptr;
  return castOp;
}

BlockArgument fuse::appendInput(RewriterBase &rewriter, Operation *op,
                                IndexedValue access) {
  KernelView kernel(op);
  SmallVector<AffineMap> maps(kernel.getMaps());
  maps.insert(maps.begin() + kernel.getReads().size(), access.map);
  unsigned position = kernel.getInputs().size() + kernel.isGemm();
  rewriter.modifyOpInPlace(op, [&] {
    auto gemm = dyn_cast<GemmOp>(op);
    (gemm ? gemm.getExtrasMutable()
          : cast<linalg::GenericOp>(op).getInputsMutable())
        .append(access.value);
    op->setAttr(kMapsAttrName, rewriter.getAffineMapArrayAttr(maps));
    kernel.getBody().insertArgument(
        position, getElementTypeOrSelf(access.value), op->getLoc());
  });
  return kernel.getBody().getArgument(position);
}

Value fuse::createCopy(OpBuilder &builder, Location loc, IndexedValue from,
                       IndexedValue to) {
  SmallVector<AffineMap> maps = compressUnusedDims({from.map, to.map});
  SmallVector<utils::IteratorType> kinds(maps.front().getNumDims(),
                                         utils::IteratorType::parallel);
  return linalg::GenericOp::create(
             builder, loc, to.value.getType(), from.value, to.value, maps,
             kinds,
             [](OpBuilder &body, Location own, ValueRange elements) {
               linalg::YieldOp::create(body, own, elements.front());
             })
      .getResult(0);
}

Value fuse::skipFloatCasts(Value scalar) {
  while (
      isa_and_present<arith::ExtFOp, arith::TruncFOp>(scalar.getDefiningOp()))
    scalar = scalar.getDefiningOp()->getOperand(0);
  return scalar;
}

std::optional<IndexedValue> fuse::matchRead(const Kernel &kernel,
                                            Value scalar) {
  for (OpOperand &input : kernel.getInputs())
    if (kernel.getArgument(input) == skipFloatCasts(scalar))
      return kernel.getAccess(input);
  return std::nullopt;
}

Location fuse::fuseLocations(ArrayRef<Location> locations) {
  llvm::SmallSetVector<Location, 8> parts;
  for (Location location : locations) {
    auto fused = dyn_cast<FusedLoc>(location);
    if (fused && !fused.getMetadata())
      parts.insert_range(fused.getLocations());
    else
      parts.insert(location);
  }
  return FusedLoc::get(locations.front().getContext(),
                       parts.getArrayRef().take_front(kMaxLocations));
}
