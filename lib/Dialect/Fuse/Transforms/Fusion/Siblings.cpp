//===- Siblings.cpp - Gemms that have the same left operand ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Fusion/Siblings.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "Dialect/Fuse/Transforms/Constants/ConstantData.h"
#include "Dialect/Fuse/Transforms/Layout/Shapes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::siblings;

/// With many rows, a gemm reads its left operand at no cost once its columns
/// fill a register tile, so only narrower ones gain from sharing that read.
static constexpr int64_t kMaxColumns = 8;
static constexpr int64_t kMaxCombinedColumns = 64;
/// With so few rows, a gemm waits for its weights. One long stream of them
/// comes faster than several short ones, and threads meet once instead.
static constexpr int64_t kFewRows = 16;
/// Searching the block, not the operand's users, keeps the time linear.
static constexpr unsigned kSearchDistance = 512;

static bool areSameValue(Value a, Value b) {
  Attribute first, second;
  return a == b || (matchPattern(a, m_Constant(&first)) &&
                    matchPattern(b, m_Constant(&second)) && first == second);
}

static bool areSameTensor(Value a, Value b) {
  if (a == b)
    return true;
  if (a.getType() != b.getType())
    return false;
  if (skipReshapes(a) != skipReshapes(b))
    return areSameValue(a, b);
  std::optional<ShapeMatch> match = matchShapes(a, b);
  return match && match->isOneToOne();
}

/// The siblings of `gemm` among `ops`, which lead away from it.
template <typename Range>
static SmallVector<Kernel> findSiblings(const Kernel &gemm, Range ops) {
  SmallVector<Kernel> siblings;
  for (auto [op, distance] : llvm::zip(ops, llvm::seq(kSearchDistance)))
    if (isa<GemmOp>(op) && areSameTensor(op.getOperand(0), gemm->getOperand(0)))
      if (FailureOr<Kernel> sibling = Kernel::get(&op); succeeded(sibling))
        siblings.push_back(*sibling);
  return siblings;
}

SmallVector<Kernel> siblings::findLater(const Kernel &gemm) {
  return findSiblings(gemm, llvm::make_range(std::next(gemm->getIterator()),
                                             gemm->getBlock()->end()));
}

SmallVector<Kernel> siblings::findFamily(const Kernel &gemm) {
  SmallVector<Kernel> family =
      findSiblings(gemm, llvm::make_range(gemm->getReverseIterator(),
                                          gemm->getBlock()->rend()));
  std::reverse(family.begin(), family.end());
  llvm::append_range(family, findLater(gemm));
  return family;
}

SmallVector<unsigned> siblings::getOwnLoops(const Kernel &gemm, unsigned side) {
  ArrayRef<AffineMap> maps = gemm.getMaps();
  SmallVector<unsigned> loops;
  for (AffineExpr expr : maps[side].getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(expr);
        loop && maps.back().isFunctionOfDim(loop.getPosition()) &&
        !maps[1 - side].isFunctionOfDim(loop.getPosition()))
      loops.push_back(loop.getPosition());
  return loops;
}

unsigned siblings::getColumnLoop(const Kernel &gemm) {
  return getOwnLoops(gemm, 1).front();
}

int64_t siblings::getWidth(const Kernel &gemm) {
  return gemm.getLoopSizes()[getColumnLoop(gemm)];
}

/// The fewest rows, for `side` 0, or columns.
static double countLines(const Kernel &gemm, unsigned side) {
  double count = 1;
  for (unsigned loop : getOwnLoops(gemm, side))
    count *= static_cast<double>(gemm.getLoopRange(loop).fewest);
  return count;
}

bool siblings::isProjection(const Kernel &gemm) {
  Value weights = gemm->getOperand(1);
  return countLines(gemm, 0) <= kFewRows && skipReshapes(weights).hasOneUse() &&
         llvm::all_of(getReshapeChain(weights),
                      std::mem_fn(&Operation::hasOneUse)) &&
         isInStatefulFunction(gemm.getOp());
}

std::optional<unsigned> siblings::getColumnDim(const Kernel &gemm,
                                               OpOperand &operand) {
  return gemm.getMap(operand).getResultPosition(
      getAffineDimExpr(getColumnLoop(gemm), gemm->getContext()));
}

LogicalResult siblings::checkCandidate(const Kernel &gemm, Decline decline) {
  if (gemm->getNumResults() != 1 || getOwnLoops(gemm, 1).empty())
    return decline("one has several results, or no columns");
  if (cast<GemmOp>(gemm.getOp()).getScheduleAttr())
    return decline("one has a schedule of its own");
  for (OpOperand &operand : gemm.getReads())
    if (getColumnDim(gemm, operand) &&
        (!ConstantData::get(operand.get()) ||
         ShapedType::isDynamicShape(getShapeOf(operand.get())) ||
         llvm::is_contained(getShapeOf(operand.get()), 0)))
      return decline("a weight or another operand with columns is not a "
                     "constant, or is empty");
  if (auto columns = static_cast<int64_t>(countLines(gemm, 1));
      columns > kMaxColumns && !isProjection(gemm))
    return decline("with " + Twine(columns) +
                   " columns, a matmul is as fast on its own");
  return success();
}

bool siblings::haveSameRegions(Operation *a, Operation *b) {
  return llvm::equal(
      a->getRegions(), b->getRegions(), [](Region &x, Region &y) {
        IRMapping counterparts;
        return OperationEquivalence::isRegionEquivalentTo(
            &x, &y,
            [&](Value own, Value other) {
              return success(
                  areSameValue(counterparts.lookupOrDefault(own), other));
            },
            [&](Value own, Value other) { counterparts.map(own, other); },
            OperationEquivalence::IgnoreLocations);
      });
}

/// True if two gemms differ only in their columns, and in the order of their
/// results' dimensions.
static bool differOnlyInColumns(const Kernel &a, const Kernel &b) {
  auto first = cast<GemmOp>(a.getOp()), second = cast<GemmOp>(b.getOp());
  SmallVector<int64_t> sizes(a.getLoopSizes());
  sizes[getColumnLoop(a)] = getWidth(b);
  if (a.getMaps().drop_back() != b.getMaps().drop_back() ||
      a.getLoopKinds() != b.getLoopKinds() || sizes != b.getLoopSizes() ||
      first.getLhsUnsigned() != second.getLhsUnsigned() ||
      first.getRhsUnsigned() != second.getRhsUnsigned() ||
      a->getDiscardableAttrDictionary() != b->getDiscardableAttrDictionary())
    return false;
  for (auto [x, y] : llvm::zip_equal(a.getReads(), b.getReads())) {
    std::optional<unsigned> dim = getColumnDim(a, x);
    if (!dim) {
      if (!areSameTensor(x.get(), y.get()))
        return false;
      continue;
    }
    auto type = cast<RankedTensorType>(x.get().getType());
    SmallVector<int64_t> shape(type.getShape());
    shape[*dim] = getWidth(b);
    if (type.clone(shape) != y.get().getType())
      return false;
  }
  return true;
}

LogicalResult siblings::checkCombinable(ArrayRef<Kernel> group,
                                        const Kernel &sibling,
                                        Decline decline) {
  const Kernel &first = group.front();
  if (failed(checkCandidate(first, decline)) ||
      failed(checkCandidate(sibling, decline)))
    return failure();
  bool areProjections = isProjection(first) && isProjection(sibling);
  if (!differOnlyInColumns(first, sibling) ||
      (!areProjections && first.getMaps().back() != sibling.getMaps().back()))
    return decline("their layouts, types or extra operands differ");
  if (!haveSameRegions(first.getOp(), sibling.getOp()))
    return decline("their epilogues or decoders differ");
  if (areProjections)
    return success();
  double columns = countLines(sibling, 1);
  for (const Kernel &member : group)
    columns += countLines(member, 1);
  if (columns > kMaxCombinedColumns)
    return decline("together they have more than " +
                   Twine(kMaxCombinedColumns) + " columns");
  return success();
}
