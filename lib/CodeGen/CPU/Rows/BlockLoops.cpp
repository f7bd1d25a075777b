//===- BlockLoops.cpp - The loops over blocks of rows ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Rows/BlockLoops.h"

#include "CodeGen/CPU/Rows/LiveColumns.h"
#include "CodeGen/CPU/Threads/Parts.h"
#include "CodeGen/CPU/Threads/Work.h"
#include "CodeGen/CPU/Vector/ScalarBody.h"
#include "CodeGen/Common/Globals.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

namespace {
class BlockEmitter {
public:
  BlockEmitter(const RowGroup &group, int64_t blockRows)
      : group(group), live(group), blockRows(blockRows),
        b(group.getKernels().back()->getLoc(),
          group.getKernels().back().getOp()) {}

  void run(Threads threads);

private:
  Index getSize(Size size) { return {b, size.materialize(b, b.getLoc())}; }
  Index getSize(Value memref, unsigned dim) {
    return getSize(Size::ofDim(memref, dim));
  }
  Value slice(const RowKernel &kernel, OpOperand &operand,
              ArrayRef<Index> begins, Span rows);
  bool isBlocked(Value view) const {
    Value buffer = group.findRowBuffer(view);
    return buffer && group.isInternal(buffer);
  }
  Value cutColumns(const RowKernel &kernel, OpOperand &operand, Value block,
                   Index firstRow, Span columns);
  Value getBlockBuffer(Value buffer);
  SmallVector<Index> locate(const RowKernel &kernel, Index outer, Index row);

  void addPrefetches(linalg::GenericOp copy, const RowKernel &busy, Index outer,
                     Index row, Index rows);
  Operation *emitKernel(const RowKernel &kernel, ArrayRef<Index> begins,
                        Span rows, Span columns);
  void emitRuns(const RowKernel &kernel, Index outer, Index row, Index rows,
                Span columns);
  void emitBlock(Index outer, Index row, Index rows);
  void emitRows(Index outer, Span rows);
  int64_t chooseGranule(Index outerRows, Part part) const;

  const RowGroup &group;
  LiveColumns live;
  int64_t blockRows;
  ImplicitLocOpBuilder b;
  Index innerRows, allColumns;
  DenseMap<Value, Value> blockBuffers;
  /// The slices that stay the same from block to block.
  DenseMap<OpOperand *, Value> outerSlices;
};
} // namespace

/// The position of each row loop of `kernel` at a row of the group.
SmallVector<Index> BlockEmitter::locate(const RowKernel &kernel, Index outer,
                                        Index row) {
  if (kernel.rowLoops.size() == 1)
    return {outer * innerRows + row};
  SmallVector<Index> begins(kernel.rowLoops.size(), row);
  if (const RowKernel &leader = group.getLeader();
      !(kernel.getInnerRows() == leader.getInnerRows())) {
    Index position = outer * innerRows + row,
          size = getSize(kernel.getInnerRows());
    begins.back() = position % size;
    outer = position / size;
  }
  for (unsigned index = begins.size() - 2; index > 0; --index) {
    Index size = getSize(kernel.getLoopSize(kernel.rowLoops[index]));
    begins[index] = outer % size;
    outer = outer / size;
  }
  begins.front() = outer;
  return begins;
}

Value BlockEmitter::getBlockBuffer(Value buffer) {
  Value &block = blockBuffers[buffer];
  if (!block) {
    int64_t length = group.getRowBuffers().lookup(buffer);
    Index elements =
        ShapedType::isStatic(length)
            ? length
            : getSize(buffer, cast<MemRefType>(buffer.getType()).getRank() - 1);
    block = memref::AllocOp::create(b, (elements * blockRows).getFoldResult(b),
                                    getElementTypeOrSelf(buffer));
  }
  return block;
}

static Value createSlice(ImplicitLocOpBuilder &b, Value memref,
                         ArrayRef<Index> offsets, ArrayRef<Index> sizes) {
  auto toFoldResults = [&](ArrayRef<Index> indices) {
    return llvm::map_to_vector(
        indices, [&](Index index) { return index.getFoldResult(b); });
  };
  return memref::SubViewOp::create(
      b, memref, toFoldResults(offsets), toFoldResults(sizes),
      toFoldResults(SmallVector<Index>(sizes.size(), 1)));
}

/// The part of `operand` for some `rows` of a block, which start at `begins` in
/// the kernel's own loops.
Value BlockEmitter::slice(const RowKernel &kernel, OpOperand &operand,
                          ArrayRef<Index> begins, Span rows) {
  AffineMap map = kernel.getMap(operand);
  if (llvm::none_of(kernel.rowLoops,
                    [&](unsigned loop) { return map.isFunctionOfDim(loop); }))
    return operand.get();
  SmallVector<Index> offsets, sizes;
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    const unsigned *rowLoop =
        loop ? llvm::find(kernel.rowLoops, loop.getPosition())
             : kernel.rowLoops.end();
    bool countsRows = rowLoop != kernel.rowLoops.end();
    offsets.push_back(countsRows ? begins[rowLoop - kernel.rowLoops.begin()]
                                 : 0);
    sizes.push_back(!countsRows ? getSize(operand.get(), dim)
                    : *rowLoop == kernel.rowLoops.back() ? rows.size
                                                         : 1);
  }
  if (!isBlocked(operand.get()))
    return createSlice(b, operand.get(), offsets, sizes);

  Value buffer = group.findRowBuffer(operand.get());
  StridedView view = StridedView::contiguous(getBlockBuffer(buffer), sizes);
  StridedView::Dim &inner = view.dims[*map.getResultPosition(
      b.getAffineDimExpr(kernel.rowLoops.back()))];
  if (auto columns =
          stripReshapes(operand.get()).getDefiningOp<memref::SubViewOp>()) {
    view.offset = columns.getType().getStridesAndOffset().second;
    for (auto [dim, stride] :
         llvm::zip_equal(view.dims, cast<MemRefType>(operand.get().getType())
                                        .getStridesAndOffset()
                                        .first))
      if (!dim.size.is(1))
        dim.stride = stride;
    inner.stride = group.getRowBuffers().lookup(buffer);
  }
  view.offset = view.offset + rows.begin * inner.stride;
  return view.materialize(b);
}

/// Cuts the slice `block` of `operand` to the live columns. Those of a buffer
/// of the group's own move to its start.
Value BlockEmitter::cutColumns(const RowKernel &kernel, OpOperand &operand,
                               Value block, Index firstRow, Span columns) {
  std::optional<unsigned> loop = live.getLoop(kernel);
  std::optional<unsigned> dim =
      loop ? kernel.getMap(operand).getResultPosition(b.getAffineDimExpr(*loop))
           : std::nullopt;
  if (!dim)
    return block;
  SmallVector<Index> sizes = StridedView::of(b, block).getSizes(),
                     offsets(sizes.size());
  sizes[*dim] = columns.size;
  offsets[*dim] = columns.begin;
  Value buffer = blockBuffers.lookup(stripReshapes(operand.get()));
  if (!buffer)
    return createSlice(b, block, offsets, sizes);
  StridedView view = StridedView::contiguous(buffer, sizes);
  view.offset = firstRow * columns.size;
  return view.materialize(b);
}

/// The elementwise kernel or reduction that computes so much that memory is
/// idle meanwhile.
static const RowKernel *findBusyKernel(const RowGroup &group) {
  constexpr int64_t kBusyCost = 16;
  const auto *found =
      llvm::find_if(group.getKernels(), [](const RowKernel &kernel) {
        auto generic = dyn_cast<linalg::GenericOp>(kernel.getOp());
        return generic && generic.getNumDpsInputs() > 0 &&
               estimateCost(*generic.getBody()) >= kBusyCost &&
               kernel.getMap(kernel->getOpOperand(0)).isIdentity() &&
               generic.getNumLoops() > kernel.rowLoops.size();
      });
  return found == group.getKernels().end() ? nullptr : found;
}

/// Whether a block's slice of `operand` has only its last two dimensions.
static bool isPlainMatrix(const RowKernel &kernel, OpOperand &operand) {
  return llvm::all_of(
      kernel.getMap(operand).getResults().drop_back(2), [&](AffineExpr expr) {
        auto loop = dyn_cast<AffineDimExpr>(expr);
        return !loop || llvm::is_contained(kernel.rowLoops, loop.getPosition());
      });
}

/// Lets the busy kernel fetch the whole rows that the group next reads or
/// writes outside itself.
void BlockEmitter::addPrefetches(linalg::GenericOp copy, const RowKernel &busy,
                                 Index outer, Index row, Index rows) {
  ArrayRef<int64_t> shape =
      cast<MemRefType>(busy->getOperand(0).getType()).getShape();
  if (ShapedType::isDynamic(shape.back()) ||
      copy.getNumLoops() != busy.rowLoops.size() + 1)
    return;
  SmallVector<AffineMap> maps = copy.getIndexingMapsArray();
  Index nextRow = min(row + rows, innerRows - rows);
  DenseSet<Value> fetched;
  for (const RowKernel &kernel : group.getKernels()) {
    for (OpOperand &operand : kernel->getOpOperands()) {
      AffineMap map = kernel.getMap(operand);
      Value buffer = stripReshapes(operand.get());
      unsigned rank = map.getNumResults();
      if (rank < 2 ||
          map.getResult(rank - 2) !=
              b.getAffineDimExpr(kernel.rowLoops.back()) ||
          cast<MemRefType>(operand.get().getType()).getShape().back() !=
              shape.back() ||
          !isPlainMatrix(kernel, operand) || isBlocked(operand.get()) ||
          !kernel.takesBlocksOf(group.getLeader()) ||
          !fetched.insert(buffer).second)
        continue;
      Value rowsAhead = slice(
          kernel, operand,
          locate(kernel, outer, &kernel <= &busy ? nextRow : row), {0, rows});
      SmallVector<AffineExpr> exprs(rank - 2, b.getAffineConstantExpr(0));
      exprs.append({b.getAffineDimExpr(busy.rowLoops.back()),
                    b.getAffineDimExpr(copy.getNumLoops() - 1)});

      unsigned position = copy.getNumDpsInputs();
      maps.insert(maps.begin() + position,
                  AffineMap::get(copy.getNumLoops(), 0, exprs, b.getContext()));
      copy.getInputsMutable().append(rowsAhead);
      copy.getBody()->insertArgument(position, getElementTypeOrSelf(rowsAhead),
                                     b.getLoc());
    }
  }
  copy.setIndexingMapsAttr(b.getAffineMapArrayAttr(maps));
  copy->setAttr(kPrefetchAttrName, b.getUnitAttr());
}

Operation *BlockEmitter::emitKernel(const RowKernel &kernel,
                                    ArrayRef<Index> begins, Span rows,
                                    Span columns) {
  Values operands;
  for (OpOperand &operand : kernel->getOpOperands()) {
    Value known = outerSlices.lookup(&operand);
    operands.push_back(cutColumns(
        kernel, operand, known ? known : slice(kernel, operand, begins, rows),
        rows.begin, columns));
  }
  Operation *copy = b.clone(*kernel.getOp());
  copy->setOperands(operands);
  offsetLoopIndices(b, copy, kernel.rowLoops, begins);
  if (std::optional<unsigned> loop = live.getLoop(kernel))
    offsetLoopIndices(b, copy, *loop, columns.begin);
  return copy;
}

/// Emits `kernel` for each run of its innermost row loop that the block meets,
/// as for each query head among the rows of one product.
void BlockEmitter::emitRuns(const RowKernel &kernel, Index outer, Index row,
                            Index rows, Span columns) {
  for (OpOperand &operand : kernel->getOpOperands())
    if (isBlocked(operand.get()))
      getBlockBuffer(group.findRowBuffer(operand.get()));
  Index length = getSize(kernel.getInnerRows()),
        first = outer * innerRows + row, end = first + rows;
  emitLoop(b, roundDown(first, length), end, length, [&](Index start) {
    Index skipped = max(start, first) - first;
    emitKernel(kernel, locate(kernel, outer, row + skipped),
               {skipped, min(start + length, end) - first - skipped}, columns);
  });
}

void BlockEmitter::emitBlock(Index outer, Index row, Index rows) {
  const RowKernel *busy = live.canSkip() ? nullptr : findBusyKernel(group);
  Span columns =
      live.canSkip()
          ? live.find(b, locate(live.getMasker(), outer, row), rows, allColumns)
          : Span();
  for (const RowKernel &kernel : group.getKernels()) {
    if (!kernel.takesBlocksOf(group.getLeader())) {
      emitRuns(kernel, outer, row, rows, columns);
      continue;
    }
    Operation *copy =
        emitKernel(kernel, locate(kernel, outer, row), {0, rows}, columns);
    if (&kernel == busy && !row.isConstant()) {
      OpBuilder::InsertionGuard guard(b);
      b.setInsertionPoint(copy);
      addPrefetches(cast<linalg::GenericOp>(copy), kernel, outer, row, rows);
    }
  }
}

/// Erases a buffer with its views, unless something still asks for a size of
/// it.
static void eraseIfUnused(Operation *op) {
  for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
    if (isa<ViewLikeOpInterface>(user))
      eraseIfUnused(user);
  if (op->use_empty())
    op->erase();
}

void BlockEmitter::emitRows(Index outer, Span rows) {
  // Sliced out here, so that a gemm can pack them once for all blocks.
  for (const RowKernel &kernel : group.getKernels())
    for (OpOperand &operand : kernel->getOpOperands())
      if (kernel.takesBlocksOf(group.getLeader()) &&
          !kernel.getMap(operand).isFunctionOfDim(kernel.rowLoops.back()))
        outerSlices[&operand] =
            slice(kernel, operand, locate(kernel, outer, 0), {0, 1});
  Block *outside = b.getBlock();
  forEachBlock(b, rows, blockRows, [&](Span block) {
    if (b.getBlock() != outside)
      b.getBlock()->getParentOp()->setAttr(kRowBlocksAttrName, b.getUnitAttr());
    emitBlock(outer, block.begin, block.size);
  });
}

static constexpr int64_t kTileRows = 8;

/// Threads take whole blocks if there are enough, and otherwise whole tiles.
int64_t BlockEmitter::chooseGranule(Index outerRows, Part part) const {
  constexpr int64_t kBlocksPerPart = 16;
  bool hasPlenty =
      innerRows.isConstant() &&
      innerRows.getStatic() / blockRows *
              (outerRows.isConstant() ? outerRows.getStatic() : 1) >=
          kBlocksPerPart * part.maxCount;
  if (hasPlenty)
    return blockRows;
  return group.hasGemm() ? kTileRows : 1;
}

void BlockEmitter::run(Threads threads) {
  constexpr int64_t kThreadsPerHead = 2, kCyclesWorthAFork = 12000;
  const RowKernel &leader = group.getLeader();
  Index outerRows = 1;
  innerRows = 1;
  for (unsigned loop : leader.rowLoops) {
    outerRows = outerRows * innerRows;
    innerRows = getSize(leader.getLoopSize(loop));
  }

  if (live.canSkip())
    allColumns =
        getSize(live.getMasker().getLoopSize(*live.getLoop(live.getMasker())));
  threads = getThreadsAt(leader.getOp(), threads);
  Index cycles = 0;
  if (threads.limit > 1)
    for (const RowKernel &kernel : group.getKernels())
      cycles = cycles + estimateCycles(b, kernel);
  SetVector<Value> blocked;
  auto emitPart = [&](Part part) {
    forEachBox(b, part,
               {{outerRows}, {innerRows, chooseGranule(outerRows, part)}},
               [&](ArrayRef<Span> box) {
                 forEachPoint(b, box.front(), [&](ArrayRef<Index> outer) {
                   emitRows(outer.front(), box.back());
                 });
               });
    blocked.insert_range(llvm::make_first_range(blockBuffers));
    blockBuffers.clear();
  };
  auto divideRows = [&] { emitParts(b, threads, cycles, emitPart); };
  if (threads.limit > kThreadsPerHead &&
      llvm::any_of(group.getKernels(), [](const RowKernel &kernel) {
        return kernel->hasAttr(kPanelsAttrName);
      })) {
    // Where a long context has far fewer heads than there are threads, the
    // heads take turns, and the threads divide each gemm instead.
    Index shares = outerRows * ceilDiv(innerRows, kTileRows),
          count = threads.limit;
    if (threads.isAuto)
      count = min(Index(b, ThreadCountOp::create(b).getResult()), count);
    Index enough =
        min(count, cycles / (shares + 1) / kCyclesWorthAFork) / kThreadsPerHead;
    emitIfLess(b, shares, enough, [&] { emitPart({}); });
    emitIfLess(b, enough, shares + 1, divideRows);
  } else {
    divideRows();
  }

  for (const RowKernel &kernel : group.getKernels())
    kernel->erase();
  for (Value buffer : blocked)
    eraseIfUnused(buffer.getDefiningOp());
}

void mlir::fuse::emitBlockLoops(const RowGroup &group, int64_t blockRows,
                                Threads threads) {
  assert(blockRows > 0 && group.getKernels().size() > 1 && "nothing to block");
  BlockEmitter(group, blockRows).run(threads);
}
