//===- RowGroup.cpp - Kernels that can run row by row together ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/RowGroup.h"

#include "CodeGen/Common/Globals.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fuse;

/// These bound the search, and the code in one loop.
static constexpr unsigned kMaxKernels = 48, kMaxBystanders = 8;

static bool isKernel(Operation *op) {
  return KernelView::isKernel(op) &&
         cast<DestinationStyleOpInterface>(op).hasPureBufferSemantics();
}

static bool isWritten(OpOperand &operand) {
  return cast<DestinationStyleOpInterface>(operand.getOwner())
      .isDpsInit(&operand);
}

static auto getMemRefOperands(Operation *op) {
  return llvm::make_filter_range(op->getOpOperands(), [](OpOperand &operand) {
    return isa<MemRefType>(operand.get().getType());
  });
}

static Value getRoot(Value memref) {
  return memref::skipViewLikeOps(cast<MemrefValue>(memref));
}

/// The buffers that a kernel's body loads from, as a gather does.
static SmallVector<Value> getCapturedRoots(Operation *op) {
  SmallVector<Value> roots;
  for (Operation &inner : op->getRegion(0).getOps())
    inner.walk([&](Operation *nested) {
      for (OpOperand &operand : getMemRefOperands(nested))
        roots.push_back(getRoot(operand.get()));
    });
  return roots;
}

/// How many leading dimensions of a reshaped buffer count its rows.
static std::optional<unsigned> countRowDims(Value view, int64_t rowLength) {
  ArrayRef<int64_t> shape = getShapeOf(view);
  if (ShapedType::isDynamic(rowLength)) {
    if (shape.empty())
      return std::nullopt;
    Value buffer = stripReshapes(view);
    return Size::ofDim(view, shape.size() - 1) ==
                   Size::ofDim(buffer, getShapeOf(buffer).size() - 1)
               ? std::optional<unsigned>(shape.size() - 1)
               : std::nullopt;
  }
  int64_t length = 1;
  for (; !shape.empty() && length < rowLength &&
         ShapedType::isStatic(shape.back());
       shape = shape.drop_back())
    length *= shape.back();
  return length == rowLength ? std::optional<unsigned>(shape.size())
                             : std::nullopt;
}

/// The loops of the first `numDims` dimensions, but for those of size 1.
static std::optional<SmallVector<unsigned>>
getLeadingLoops(const RowKernel &kernel, OpOperand &operand, unsigned numDims) {
  SmallVector<unsigned> loops;
  AffineMap map = kernel.getMap(operand);
  for (unsigned dim : llvm::seq(numDims)) {
    auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim));
    if (getShapeOf(operand.get())[dim] == 1)
      continue;
    if (!loop)
      return std::nullopt;
    loops.push_back(loop.getPosition());
  }
  return loops;
}

/// Whether each operand can be cut along the row loops, and each result is.
static bool canBeSliced(const RowKernel &kernel) {
  ArrayRef<utils::IteratorType> kinds = kernel.getLoopKinds();
  for (unsigned loop : kernel.rowLoops) {
    for (OpOperand &operand : getMemRefOperands(kernel.getOp())) {
      AffineMap map = kernel.getMap(operand);
      size_t uses = llvm::count_if(map.getResults(), [&](AffineExpr expr) {
        return expr.isFunctionOfDim(loop);
      });
      bool isPlain = uses == 1 && map.getResultPosition(
                                      getAffineDimExpr(loop, map.getContext()));
      // Even an empty slice of an empty dimension does not verify.
      if (kinds[loop] != utils::IteratorType::parallel ||
          llvm::is_contained(getShapeOf(operand.get()), 0) ||
          (!isPlain && (uses != 0 || isWritten(operand))))
        return false;
      // Only whole weights are packed at compile time.
      if (uses != 0 && kernel.isGemm() && operand.getOperandNumber() < 2 &&
          isWholeConstant(operand.get()))
        return false;
    }
  }
  return !kernel.rowLoops.empty();
}

/// The elements in a row of a result, if it is a whole buffer that starts with
/// the row loops.
static std::optional<int64_t> findRowLength(const RowKernel &kernel,
                                            OpOperand &result) {
  if (!stripReshapes(result.get()).getDefiningOp<memref::AllocOp>())
    return std::nullopt;
  ArrayRef<int64_t> shape = getShapeOf(result.get());
  for (unsigned numDims :
       llvm::reverse(llvm::seq<unsigned>(shape.size() + 1))) {
    if (getLeadingLoops(kernel, result, numDims) != kernel.rowLoops)
      continue;
    ArrayRef<int64_t> row = shape.drop_front(numDims);
    int64_t length = ShapedType::isStaticShape(row)
                         ? ShapedType::getNumElements(row)
                         : ShapedType::kDynamic;
    if (length != 0 && countRowDims(result.get(), length) == numDims)
      return length;
  }
  return std::nullopt;
}

/// A reduction's rows are its results; any other kernel's run along its
/// result's last dimension.
static SmallVector<unsigned> chooseRowLoops(Operation *seed) {
  RowKernel kernel(seed);
  ArrayRef<utils::IteratorType> kinds = kernel.getLoopKinds();
  OpOperand &result = seed->getOpOperands().back();
  SmallVector<unsigned> loops =
      getLeadingLoops(kernel, result, getShapeOf(result.get()).size())
          .value_or(SmallVector<unsigned>());
  if (!isa<GemmOp>(seed) &&
      llvm::is_contained(kinds, utils::IteratorType::reduction))
    llvm::erase_if(loops, [&](unsigned loop) {
      return kinds[loop] == utils::IteratorType::reduction;
    });
  else if (!loops.empty())
    loops.pop_back();
  return loops;
}

/// Whether `use` may change the elements of its memref.
static bool mayWrite(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<DestinationStyleOpInterface>(op))
    return isWritten(use);
  return !isMemoryEffectFree(op) && !isa<memref::LoadOp, scf::ForOp>(op);
}

bool RowGroup::conflictsWith(Operation *op) const {
  auto conflicts = [&](OpOperand &use) {
    Value root = getRoot(use.get());
    // What a loop carries may be any buffer.
    bool isCarried = isa<BlockArgument>(root) &&
                     op->isAncestor(root.getParentBlock()->getParentOp());
    return isCarried || written.contains(root) ||
           (mayWrite(use) && read.contains(root));
  };
  return op
      ->walk([&](Operation *inner) {
        return WalkResult(
            failure(llvm::any_of(getMemRefOperands(inner), conflicts)));
      })
      .wasInterrupted();
}

/// The slice behind `view`, if it has the same columns of each row of a buffer
/// whose rows have `length` elements.
static memref::SubViewOp matchColumns(Value view, int64_t length) {
  auto slice = stripReshapes(view).getDefiningOp<memref::SubViewOp>();
  if (!slice || ShapedType::isDynamic(length) || slice.getDroppedDims().any())
    return nullptr;
  std::optional<unsigned> numDims = countRowDims(slice.getSource(), length);
  if (!numDims || !slice.hasUnitStride() ||
      !ShapedType::isStaticShape(slice.getStaticOffsets()) ||
      !ShapedType::isStaticShape(getShapeOf(slice).drop_front(*numDims)))
    return nullptr;
  for (unsigned dim : llvm::seq(*numDims))
    if (slice.getStaticOffsets()[dim] != 0 ||
        !(Size::ofDim(slice, dim) == Size::ofDim(slice.getSource(), dim)))
      return nullptr;
  return slice;
}

Value RowGroup::findRowBuffer(Value view) const {
  Value source = stripReshapes(view);
  if (rowBuffers.contains(source))
    return source;
  auto slice = source.getDefiningOp<memref::SubViewOp>();
  if (!slice || !rules.takesParts)
    return nullptr;
  const auto *buffer = rowBuffers.find(stripReshapes(slice.getSource()));
  return buffer != rowBuffers.end() && matchColumns(view, buffer->second)
             ? buffer->first
             : nullptr;
}

/// How many leading dimensions of a view of a row buffer count its rows.
std::optional<unsigned> RowGroup::countRowDimsOf(Value view) const {
  Value buffer = findRowBuffer(view);
  if (!buffer)
    return std::nullopt;
  int64_t length = rowBuffers.lookup(buffer);
  if (memref::SubViewOp slice = matchColumns(view, length))
    length = ShapedType::getNumElements(
        getShapeOf(slice).drop_front(*countRowDims(slice.getSource(), length)));
  return countRowDims(view, length);
}

/// The loops along which `op` takes the group's rows, if that is all that it
/// has to do with the group.
std::optional<SmallVector<unsigned>>
RowGroup::findRowLoops(Operation *op) const {
  if (llvm::any_of(getCapturedRoots(op),
                   [&](Value root) { return written.contains(root); }))
    return std::nullopt;
  std::optional<SmallVector<unsigned>> loops;
  for (OpOperand &operand : getMemRefOperands(op)) {
    Value root = getRoot(operand.get());
    if (!written.contains(root) && !(isWritten(operand) && read.contains(root)))
      continue;
    if (isWritten(operand) &&
        !rowBuffers.contains(stripReshapes(operand.get())))
      return std::nullopt;
    std::optional<unsigned> numDims = countRowDimsOf(operand.get());
    std::optional<SmallVector<unsigned>> own =
        numDims ? getLeadingLoops(RowKernel(op), operand, *numDims)
                : std::nullopt;
    if (!own || (loops && own != loops))
      return std::nullopt;
    loops = own;
  }
  return loops;
}

/// Adds the dynamic factors of `size` to `factors`, and returns the static one.
static int64_t factorize(Size size, Sizes &factors, unsigned depth = 4) {
  if (!size.isDynamic())
    return size.getStatic();
  Sizes parts = size.getFactors();
  if (auto product = size.getSource().getDefiningOp<arith::MulIOp>())
    parts = {Size::ofIndex(getAsOpFoldResult(product.getLhs())),
             Size::ofIndex(getAsOpFoldResult(product.getRhs()))};
  if (parts.empty() || depth == 0) {
    factors.push_back(size);
    return 1;
  }
  uint64_t constant = 1;
  for (Size part : parts)
    constant *= factorize(part, factors, depth - 1);
  return static_cast<int64_t>(constant);
}

static bool isMultiple(Size multiple, Size size) {
  if (multiple == size)
    return true;
  Sizes have, need;
  int64_t dividend = factorize(multiple, have), divisor = factorize(size, need);
  return divisor > 0 && dividend % divisor == 0 &&
         llvm::all_of(need, [&](Size factor) {
           return llvm::count(have, factor) >= llvm::count(need, factor);
         });
}

bool RowKernel::takesBlocksOf(const RowKernel &leader) const {
  return rowLoops.size() == 1 ||
         isMultiple(getInnerRows(), leader.getInnerRows());
}

/// Whether the two can take the same blocks of rows.
static bool haveCommonBlocks(const RowKernel &lhs, const RowKernel &rhs) {
  if (lhs.rowLoops.size() > rhs.rowLoops.size())
    return haveCommonBlocks(rhs, lhs);
  if (rhs.rowLoops.size() == 1)
    return true;
  if (lhs.rowLoops.size() == 1 && !lhs.isGemm())
    return true;
  Size left = lhs.getInnerRows(), right = rhs.getInnerRows();
  if (lhs.rowLoops.size() == rhs.rowLoops.size())
    return isMultiple(left, right) && isMultiple(right, left);
  // Shorter blocks would cost a gemm the reuse of its weights.
  bool hasWeights = llvm::any_of(lhs.getFactors(), [](OpOperand &factor) {
    return ShapedType::isStaticShape(getShapeOf(factor.get()));
  });
  return isMultiple(left, right) &&
         (!hasWeights || (lhs.rowLoops.size() > 1 && isMultiple(right, left)));
}

bool RowGroup::tryToAdd(RowKernel kernel) {
  if (!canBeSliced(kernel) ||
      !llvm::all_of(kernels, [&](const RowKernel &member) {
        return haveCommonBlocks(member, kernel) ||
               (rules.takesParts && !(member.isGemm() && kernel.isGemm()));
      }))
    return false;
  read.insert_range(getCapturedRoots(kernel.getOp()));
  for (OpOperand &operand : getMemRefOperands(kernel.getOp())) {
    (isWritten(operand) ? written : read).insert(getRoot(operand.get()));
    if (std::optional<int64_t> length =
            isWritten(operand) ? findRowLength(kernel, operand) : std::nullopt)
      rowBuffers.insert({stripReshapes(operand.get()), *length});
  }
  auto getRank = [&](const RowKernel &own) {
    return std::pair(rules.takesParts && own.isGemm(), own.rowLoops.size());
  };
  if (!kernels.empty() && getRank(kernel) > getRank(getLeader()))
    leader = kernels.size();
  kernels.push_back(std::move(kernel));
  return true;
}

bool RowGroup::writes(Value view) const {
  return isa<MemRefType>(view.getType()) && written.contains(getRoot(view));
}

bool RowGroup::hasGemm() const {
  return llvm::any_of(kernels,
                      [](const RowKernel &kernel) { return kernel.isGemm(); });
}

void RowGroup::growFrom(RowKernel seed) {
  Operation *op = seed->getNextNode();
  if (!tryToAdd(std::move(seed)))
    return;
  for (unsigned bystanders = 0;
       op != rules.end && kernels.size() < kMaxKernels &&
       bystanders < kMaxBystanders;
       op = op->getNextNode()) {
    if (isMemoryEffectFree(op) || isa<memref::AllocOp, cf::AssertOp>(op))
      continue;
    bool mayJoin = isKernel(op) && (rules.takesGemms || !isa<GemmOp>(op));
    // These write a state between the queries and their product.
    bool isWriter = rules.takesParts && kernels.size() == 1 &&
                    isa<scf::ForOp, KernelOp>(op);
    if (!mayJoin && !isWriter)
      break;
    if (!conflictsWith(op)) {
      ++bystanders;
      continue;
    }
    std::optional<SmallVector<unsigned>> loops =
        mayJoin ? findRowLoops(op) : std::nullopt;
    if (!loops || !tryToAdd(RowKernel(op, *loops)))
      break;
    bystanders = 0;
  }
}

RowGroup RowGroup::grow(Operation *seed, Rules rules) {
  RowGroup group(rules);
  if (!isKernel(seed) || isa<linalg::FillOp>(seed) ||
      (isa<GemmOp>(seed) && !rules.takesGemms))
    return group;
  RowKernel first(seed, chooseRowLoops(seed));
  group.growFrom(first);
  // Longer rows may let a gemm join, or spare the kernels tiny blocks.
  constexpr int64_t kTinyBlock = 8;
  while (rules.takesParts && !group.hasGemm() && first.rowLoops.size() > 1) {
    int64_t innerRows = first.getLoopSizes()[first.rowLoops.pop_back_val()];
    if (ShapedType::isDynamic(innerRows))
      break;
    RowGroup coarser(rules);
    coarser.growFrom(first);
    if (coarser.kernels.size() >= group.kernels.size() &&
        (coarser.hasGemm() || innerRows < kTinyBlock))
      group = std::move(coarser);
  }
  return group;
}

bool RowGroup::isInternal(Value buffer) const {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    if (isa<memref::ExpandShapeOp, memref::CollapseShapeOp, memref::CastOp,
            memref::SubViewOp>(user))
      return isInternal(user->getResult(0));
    return llvm::any_of(kernels, [&](const RowKernel &kernel) {
      return kernel.getOp() == user;
    });
  });
}
