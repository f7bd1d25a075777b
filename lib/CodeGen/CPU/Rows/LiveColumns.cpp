//===- LiveColumns.cpp - The columns that a mask leaves to a block --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Rows/LiveColumns.h"

#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::fuse;

using arith::CmpIPredicate;

/// What is known of scalars, or of a buffer's elements, in the hidden columns.
using Constants = DenseMap<Value, Attribute>;

static bool isZero(Attribute value) {
  return value && (matchPattern(value, m_AnyZeroFloat()) ||
                   matchPattern(value, m_Zero()));
}

static bool isMinusInfinity(Attribute value) {
  return value && matchPattern(value, m_NegInfFloat());
}

/// The result of `op`, if `operands` decide it. What is unknown is taken to be
/// finite: a hidden NaN then spoils nothing.
static Attribute evaluate(Operation &op, ArrayRef<Attribute> operands) {
  for (auto [index, operand] : llvm::enumerate(operands))
    if ((isZero(operand) &&
         (isa<arith::AndIOp, arith::MulIOp, arith::MulFOp>(op) ||
          (isa<arith::DivFOp>(op) && index == 0))) ||
        (isMinusInfinity(operand) &&
         (isa<arith::AddFOp>(op) || (isa<arith::SubFOp>(op) && index == 0))) ||
        (isa<arith::OrIOp>(op) && operand &&
         op.getResult(0).getType().isInteger(1) && !isZero(operand)))
      return operand;
  if (isa<arith::SelectOp>(op))
    return operands[0]                  ? operands[isZero(operands[0]) ? 2 : 1]
           : operands[1] == operands[2] ? operands[1]
                                        : nullptr;
  if (llvm::is_contained(operands, nullptr) || op.getNumRegions() != 0)
    return nullptr;
  // A folder may change its op.
  OwningOpRef<Operation *> copy = op.clone();
  SmallVector<OpFoldResult> results;
  return succeeded(copy->fold(operands, results)) && results.size() == 1
             ? dyn_cast<Attribute>(results.front())
             : nullptr;
}

static Attribute lookUp(Value scalar, const Constants &known) {
  Attribute value = known.lookup(scalar);
  if (!value)
    matchPattern(scalar, m_Constant(&value));
  return value;
}

/// Whether `scalar`, yielded in a hidden column, is `accumulator` again.
static bool keepsValue(Value scalar, Value accumulator,
                       const Constants &known) {
  Operation *op = scalar.getDefiningOp();
  if (!op || op->getNumOperands() != 2 ||
      !llvm::is_contained(op->getOperands(), accumulator))
    return false;
  Attribute term =
      lookUp(op->getOperand(op->getOperand(0) == accumulator), known);
  return isa<arith::AddFOp>(op)
             ? isZero(term)
             : isa<arith::MaxNumFOp, arith::MaximumFOp>(op) &&
                   isMinusInfinity(term);
}

static Value getArgument(const RowKernel &kernel, OpOperand &operand) {
  return kernel.getBody().getArgument(operand.getOperandNumber() -
                                      kernel.getFactors().size() +
                                      kernel.isGemm());
}

static std::optional<unsigned> getLastLoop(const RowKernel &kernel,
                                           OpOperand &operand) {
  ArrayRef<AffineExpr> results = kernel.getMap(operand).getResults();
  auto loop =
      results.empty() ? nullptr : dyn_cast<AffineDimExpr>(results.back());
  return loop && !llvm::is_contained(kernel.rowLoops, loop.getPosition())
             ? std::optional(loop.getPosition())
             : std::nullopt;
}

/// Follows the hidden columns through one kernel, whose `loop` counts them.
static LogicalResult follow(const RowGroup &group, const RowKernel &kernel,
                            unsigned loop, Constants &known) {
  if (!llvm::all_of(kernel.getMaps(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
      }))
    return failure();
  if (kernel.isGemm() &&
      kernel.getLoopKinds()[loop] == utils::IteratorType::reduction)
    return success(kernel.getFactors().size() == 2 &&
                   cast<GemmOp>(kernel.getOp()).getDecoders().empty() &&
                   llvm::any_of(kernel.getFactors(), [&](OpOperand &factor) {
                     return isZero(known.lookup(stripReshapes(factor.get())));
                   }));

  for (OpOperand &input : kernel.getInputs())
    if (Attribute element = known.lookup(stripReshapes(input.get())))
      known[getArgument(kernel, input)] = element;
  for (Operation &op : kernel.getBody().without_terminator()) {
    if (!isMemoryEffectFree(&op))
      return failure();
    if (op.getNumResults() == 1 && !known.contains(op.getResult(0))) {
      Attribute result = evaluate(
          op, llvm::map_to_vector(op.getOperands(), [&](Value operand) {
            return lookUp(operand, known);
          }));
      known[op.getResult(0)] = result;
    }
  }
  for (auto [init, scalar] :
       llvm::zip_equal(kernel.getInits(),
                       kernel.getBody().getTerminator()->getOperands())) {
    Value buffer = stripReshapes(init.get());
    if (!kernel.getMap(init).isFunctionOfDim(loop)) {
      if (kernel.isGemm() ||
          !keepsValue(scalar, getArgument(kernel, init), known))
        return failure();
    } else if (getLastLoop(kernel, init) != loop ||
               !ShapedType::isDynamic(group.getRowBuffers().lookup(buffer)) ||
               !group.isInternal(buffer) ||
               (!kernel.isGemm() && !getArgument(kernel, init).use_empty())) {
      return failure();
    } else {
      Attribute element = lookUp(scalar, known);
      known[buffer] = element;
    }
  }
  return success();
}

/// Whether the columns in which the masker's `condition` has this `outcome`
/// change no result of the group.
bool LiveColumns::isHarmless(Value condition, bool outcome) {
  Constants known;
  known[condition] = BoolAttr::get(condition.getContext(), outcome);
  DenseMap<Operation *, unsigned> found;
  for (const RowKernel &kernel :
       llvm::make_range(masker, group.getKernels().end())) {
    SmallVector<std::optional<unsigned>> own;
    if (&kernel == masker)
      own.push_back(getLastLoop(kernel, kernel.getInits().front()));
    for (OpOperand &operand : kernel->getOpOperands())
      if (known.contains(stripReshapes(operand.get())))
        own.push_back(getLastLoop(kernel, operand));
    if (own.empty())
      continue;
    if (!llvm::all_equal(own) || !own.front() ||
        failed(follow(group, kernel, *own.front(), known)))
      return false;
    found[kernel.getOp()] = *own.front();
  }
  loops = std::move(found);
  return true;
}

/// The loops along which `scalar` varies, unless it needs more than inputs.
static std::optional<llvm::SmallBitVector> findLoops(const RowGroup &group,
                                                     const RowKernel &kernel,
                                                     Value scalar,
                                                     unsigned depth = 8) {
  llvm::SmallBitVector loops(kernel.getNumLoops());
  if (scalar.getParentBlock() != &kernel.getBody())
    return loops;
  if (auto index = scalar.getDefiningOp<linalg::IndexOp>())
    return loops.set(index.getDim());
  if (Operation *op = scalar.getDefiningOp()) {
    if (depth == 0 || !isPure(op) || op->getNumRegions() != 0)
      return std::nullopt;
    for (Value operand : op->getOperands()) {
      std::optional<llvm::SmallBitVector> own =
          findLoops(group, kernel, operand, depth - 1);
      if (!own)
        return std::nullopt;
      loops |= *own;
    }
    return loops;
  }
  for (OpOperand &input : kernel.getInputs())
    if (getArgument(kernel, input) == scalar && !group.writes(input.get()))
      return ~getUnusedDimsBitVector(kernel.getMap(input));
  return std::nullopt;
}

void LiveColumns::addBound(arith::CmpIOp compare, bool outcome) {
  CmpIPredicate predicate =
      outcome ? compare.getPredicate()
              : arith::invertPredicate(compare.getPredicate());
  std::optional<unsigned> loop =
      getLastLoop(*masker, masker->getInits().front());
  constexpr CmpIPredicate kOrders[] = {CmpIPredicate::slt, CmpIPredicate::sle,
                                       CmpIPredicate::sge, CmpIPredicate::sgt};
  const CmpIPredicate *order = llvm::find(kOrders, predicate);
  std::optional<llvm::SmallBitVector> column = findLoops(group, *masker,
                                                         compare.getLhs()),
                                      row = findLoops(group, *masker,
                                                      compare.getRhs());
  if (!loop || order == std::end(kOrders) || !column || !row)
    return;
  Bound bound{compare.getLhs(), compare.getRhs(), predicate};
  if (row->test(*loop)) {
    std::swap(column, row);
    bound = {bound.row, bound.column, std::rbegin(kOrders)[order - kOrders]};
  }
  if (!column->test(*loop) || column->test(masker->rowLoops.back()) ||
      row->test(*loop))
    return;
  llvm::SmallBitVector others = (*column | *row).reset(*loop);
  if (llvm::all_of(others.set_bits(),
                   [&](unsigned other) {
                     return llvm::is_contained(masker->rowLoops, other) ||
                            masker->getLoopSizes()[other] == 1;
                   }) &&
      isHarmless(compare, outcome))
    bounds.push_back(bound);
}

LiveColumns::LiveColumns(const RowGroup &group) : group(group) {
  for (const RowKernel &kernel : group.getKernels()) {
    if (!kernel.takesBlocksOf(group.getLeader()))
      continue;
    masker = &kernel;
    for (arith::CmpIOp compare : kernel.getBody().getOps<arith::CmpIOp>())
      for (bool outcome : {false, true})
        addBound(compare, outcome);
    if (canSkip())
      return;
  }
}

std::optional<unsigned> LiveColumns::getLoop(const RowKernel &kernel) const {
  auto found = loops.find(kernel.getOp());
  return found == loops.end() ? std::nullopt : std::optional(found->second);
}

/// Computes a scalar of the body of `kernel` at one point of its loops.
static Value emitAt(ImplicitLocOpBuilder &b, const RowKernel &kernel,
                    Value scalar, ArrayRef<Index> point) {
  if (scalar.getParentBlock() != &kernel.getBody())
    return scalar;
  if (auto index = scalar.getDefiningOp<linalg::IndexOp>())
    return point[index.getDim()].getValue(b);
  if (auto result = dyn_cast<OpResult>(scalar)) {
    IRMapping mapping;
    for (Value operand : result.getOwner()->getOperands())
      mapping.map(operand, emitAt(b, kernel, operand, point));
    return b.clone(*result.getOwner(), mapping)
        ->getResult(result.getResultNumber());
  }
  OpOperand &input = *llvm::find_if(kernel.getInputs(), [&](OpOperand &own) {
    return getArgument(kernel, own) == scalar;
  });
  if (!isa<MemRefType>(input.get().getType()))
    return input.get();
  return memref::LoadOp::create(
      b, input.get(),
      llvm::map_to_vector(
          kernel.getMap(input).getResults(), [&](AffineExpr expr) {
            auto loop = dyn_cast<AffineDimExpr>(expr);
            return (loop ? point[loop.getPosition()] : 0).getValue(b);
          }));
}

/// The multiple at which a block's columns have to start.
static int64_t getGranule(const RowGroup &group) {
  int64_t granule = 16;
  for (const RowKernel &kernel : group.getKernels())
    if (auto widths = kernel->getAttrOfType<DenseI64ArrayAttr>(kPanelsAttrName))
      for (int64_t width : widths.asArrayRef())
        granule = std::lcm(granule, std::max<int64_t>(width, 1));
  return granule;
}

Span LiveColumns::find(ImplicitLocOpBuilder &b, ArrayRef<Index> begins,
                       Index rows, Index count) const {
  unsigned columnLoop = loops.at(masker->getOp()),
           rowLoop = masker->rowLoops.back();
  SmallVector<Index> point(masker->getNumLoops());
  for (auto [loop, begin] : llvm::zip_equal(masker->rowLoops, begins))
    point[loop] = begin;
  auto emitWith = [&](Value scalar, unsigned loop, Index position) {
    SmallVector<Index> own = point;
    own[loop] = position;
    return emitAt(b, *masker, scalar, own);
  };
  Index begin = 0, end = count;
  for (const Bound &bound : bounds) {
    bool hidesEnd = llvm::is_contained({CmpIPredicate::sgt, CmpIPredicate::sge},
                                       bound.predicate);
    // What the row that sees furthest does not see, none does.
    Value limit =
        emitLoop(b, begins.back(), begins.back() + rows, 1,
                 emitWith(bound.row, rowLoop, begins.back()),
                 [&](Index row, ValueRange furthest) -> Values {
                   Value own = emitWith(bound.row, rowLoop, row);
                   if (hidesEnd)
                     return {arith::MaxSIOp::create(b, own, furthest.front())};
                   return {arith::MinSIOp::create(b, own, furthest.front())};
                 })
            .front();
    // One column stays, so that a row that sees none gives what it would.
    Value zero = Index(0).getValue(b);
    Index most = end - begin - 1;
    auto scan =
        scf::WhileOp::create(b, b.getIndexType(), zero, nullptr, nullptr);
    {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPointToStart(scan.getBeforeBody());
      Index hidden(b, scan.getBeforeArguments().front());
      Value goesOn =
          emitIfLess(
              b, hidden, most,
              arith::ConstantIntOp::create(b, 0, 1).getResult(),
              [&]() -> Values {
                return {arith::CmpIOp::create(
                    b, bound.predicate,
                    emitWith(bound.column, columnLoop,
                             hidesEnd ? end - 1 - hidden : begin + hidden),
                    limit)};
              })
              .front();
      scf::ConditionOp::create(b, goesOn, hidden.getValue(b));
      b.setInsertionPointToStart(scan.getAfterBody());
      scf::YieldOp::create(
          b, (Index(b, scan.getAfterArguments().front()) + 1).getValue(b));
    }
    Index hidden(b, scan.getResult(0));
    if (hidesEnd)
      end = end - hidden;
    else
      begin = roundDown(begin + hidden, getGranule(group));
  }
  return {begin, (end - begin).withUpperBound(count)};
}
