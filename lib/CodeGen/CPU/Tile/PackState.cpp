//===- PackState.cpp - Keep a state in the panels that gemms read ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Machine.h"
#include "CodeGen/CPU/Schedule/GemmShape.h"
#include "CodeGen/CPU/Schedule/Legality.h"
#include "CodeGen/CPU/Schedule/Ranking.h"
#include "CodeGen/Common/Kernels.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_PACKSTATE
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// All that reaches the elements of a state.
struct Accesses {
  SmallVector<OpOperand *> factors;
  /// Elementwise kernels that write whole rows of it.
  SmallVector<linalg::LinalgOp> writers;
  bool hasOthers = false;

  /// `length` is the size of the growing dimension of `view`, if that starts at
  /// the state's first row and has whole rows.
  void collect(Value view, StateOp state, std::optional<Size> length);
  DenseMap<OpOperand *, Size> lengths;
};
} // namespace

/// A loop that updates a buffer in place is left to carry it.
static bool isCarriedInVain(OpOperand &use) {
  Operation *user = use.getOwner();
  bool isYield = isa<scf::YieldOp>(user);
  auto loop = dyn_cast<scf::ForOp>(isYield ? user->getParentOp() : user);
  if (!loop)
    return false;
  unsigned index =
      use.getOperandNumber() - (isYield ? 0 : loop.getNumControlOperands());
  return loop.getResult(index).use_empty() &&
         loop.getRegionIterArg(index).use_empty();
}

/// How many leading dimensions of `view` count its rows of `depth` elements.
static std::optional<unsigned> countRowDims(Value view, int64_t depth) {
  ArrayRef<int64_t> shape = getShapeOf(view);
  int64_t length = 1;
  for (; !shape.empty() && length < depth && shape.back() > 0;
       shape = shape.drop_back())
    length *= shape.back();
  auto type = cast<MemRefType>(view.getType());
  if (length != depth ||
      !type.areTrailingDimsContiguous(type.getRank() - llvm::size(shape)))
    return std::nullopt;
  return shape.size();
}

static bool writesRows(OpOperand &use, int64_t depth) {
  auto writer = dyn_cast<linalg::LinalgOp>(use.getOwner());
  return writer && writer.isDpsInit(&use) && writer.getNumDpsInits() == 1 &&
         writer.isAllParallelLoops() &&
         llvm::all_of(writer.getIndexingMapsArray(),
                      [](AffineMap map) {
                        return map.isProjectedPermutation(
                            /*allowZeroInResults=*/true);
                      }) &&
         countRowDims(use.get(), depth);
}

void Accesses::collect(Value view, StateOp state, std::optional<Size> length) {
  for (OpOperand &use : view.getUses()) {
    Operation *user = use.getOwner();
    if (auto slice = dyn_cast<memref::SubViewOp>(user)) {
      bool isStart = view == state && slice.getType().getRank() >= 2 &&
                     slice.hasZeroOffset() && slice.getDroppedDims().none();
      hasOthers |= !slice.hasUnitStride();
      collect(slice, state,
              isStart ? std::optional(
                            Size::ofDim(slice, slice.getType().getRank() - 2))
                      : std::nullopt);
    } else if (isa<memref::CastOp, memref::ExpandShapeOp,
                   memref::CollapseShapeOp>(user)) {
      collect(user->getResult(0), state, length);
    } else if (isa<GemmOp>(user) && use.getOperandNumber() < 2) {
      factors.push_back(&use);
      if (length)
        lengths.try_emplace(&use, *length);
    } else if (writesRows(use, state.getType().getShape().back())) {
      writers.push_back(cast<linalg::LinalgOp>(user));
    } else {
      hasOthers |= !isa<memref::DimOp>(user) && !isCarriedInVain(use);
    }
  }
}

/// The best width of panels for a factor whose columns are `length` rows of
/// `depth` elements. None if the factor is anything else.
static std::optional<int64_t> chooseWidth(OpOperand &factor, Size length,
                                          int64_t depth,
                                          const Machine &machine) {
  auto gemm = cast<GemmOp>(factor.getOwner());
  bool swap = factor.getOperandNumber() == 0;
  GemmShape shape(gemm, swap, /*hasLanes=*/false);
  const Factor &columns = shape.columns;
  if (gemm.getScheduleAttr() || columns.isDecoded || shape.rows.keptWidth > 1 ||
      !shape.n.outer.empty() || !shape.k.outer.empty() ||
      shape.k.size != depth || shape.k.getStride(columns.strides) != 1 ||
      shape.n.getStride(columns.strides) != depth ||
      !(KernelView(gemm).getLoopSize(shape.n.main) == length))
    return std::nullopt;
  // A width that suits these few rows suits many too, if their unit has it.
  const Microkernel &forMany = *machine.findMicrokernel(
      rankSchedules(gemm, machine).front().getInstruction());
  constexpr int64_t kFewRows = 3;
  for (ScheduleAttr schedule : rankSchedules(
           gemm, machine,
           SizeHint{shape.m.main, std::max(shape.m.range.fewest, kFewRows)}))
    if (schedule.getSwap() == swap && schedule.getForm() == TileForm::Outer &&
        StateOp::kGranule % schedule.getTileN() == 0 &&
        hasTileOfWidth(schedule.getTileN(), shape, forMany, machine))
      return machine.findMicrokernel(schedule.getInstruction())->group == 1
                 ? std::optional(schedule.getTileN())
                 : std::nullopt;
  return std::nullopt;
}

static void mark(OpOperand &factor, int64_t width) {
  Operation *gemm = factor.getOwner();
  SmallVector<int64_t, 2> widths(2);
  if (auto old = gemm->getAttrOfType<DenseI64ArrayAttr>(kPanelsAttrName))
    widths.assign(old.asArrayRef());
  widths[factor.getOperandNumber()] = width;
  gemm->setAttr(kPanelsAttrName,
                DenseI64ArrayAttr::get(gemm->getContext(), widths));
}

/// Makes `writer` put each row where the panels have it.
static void writeToPanels(linalg::LinalgOp writer, int64_t depth,
                          int64_t width) {
  ImplicitLocOpBuilder b(writer.getLoc(), writer);
  beginKernel(b);
  OpOperand &init = *writer.getDpsInitOperand(0);
  SmallVector<Index> sizes = StridedView::of(b, init.get()).getSizes();
  SmallVector<Span> box;
  KernelView kernel(writer);
  for (unsigned loop : llvm::seq(kernel.getNumLoops()))
    box.push_back(
        {0, Index(b, kernel.getLoopSize(loop).materialize(b, b.getLoc()))});
  emitLoopNest(
      b, ArrayRef(sizes).take_front(*countRowDims(init.get(), depth)),
      [&](ArrayRef<Index> point) {
        for (auto [expr, position] : llvm::zip(
                 writer.getMatchingIndexingMap(&init).getResults(), point))
          if (auto loop = dyn_cast<AffineDimExpr>(expr))
            box[loop.getPosition()] = {position, 1};
        cloneOnBox(b, writer, box, [&](OpOperand &operand, StridedView view) {
          if (&operand != &init)
            return view;
          Index row = view.offset / depth;
          view.offset = roundDown(row, width) * depth + row % width;
          for (StridedView::Dim &dim : view.dims)
            dim.stride = dim.stride * width;
          return view;
        });
      });
  writer.erase();
}

namespace {
///   linalg.copy ins(%new) outs(<rows of %state : memref<?x64xf32>>)
///   fuse.gemm ins(%q[m, k], %state[n, k])
///
/// becomes
///
///   <copy row n of %new to %state[n / 24, :, n % 24]>
///   fuse.gemm ins(%q[m, k], %state[n, k]) {fuse.panels = array<i64: 0, 24>}
struct PackStatePass : TargetPass<fuse::impl::PackStateBase<PackStatePass>> {
  using TargetPass::TargetPass;

  void pack(StateOp state, const Machine &machine) {
    ArrayRef<int64_t> shape = state.getType().getShape();
    bool hasRows = shape.size() >= 2 &&
                   state.getGrowingDim() == shape.size() - 2 &&
                   shape.back() > 1;
    Accesses accesses;
    accesses.collect(state, state, std::nullopt);
    SmallVector<std::optional<int64_t>> widths;
    for (OpOperand *factor : accesses.factors) {
      auto length = accesses.lengths.find(factor);
      widths.push_back(
          hasRows && length != accesses.lengths.end()
              ? chooseWidth(*factor, length->second, shape.back(), machine)
              : std::nullopt);
    }
    int64_t width =
        !accesses.hasOthers && !widths.empty() && llvm::all_equal(widths)
            ? widths.front().value_or(1)
            : 1;
    for (OpOperand *factor : accesses.factors)
      mark(*factor, width);
    if (width > 1)
      for (linalg::LinalgOp writer : accesses.writers)
        writeToPanels(writer, shape.back(), width);
    if (explain)
      emitRemark(state.getLoc())
          << "stays in the state as " << state.getType().getElementType()
          << (width > 1 ? ", packed in panels of " + Twine(width) + " rows"
                        : Twine());
  }

  void runFor(const TargetAnalysis &analysis) override {
    Machine machine(analysis);
    SmallVector<StateOp> states;
    getOperation()->walk([&](StateOp state) { states.push_back(state); });
    for (StateOp state : states)
      pack(state, machine);
  }
};
} // namespace
