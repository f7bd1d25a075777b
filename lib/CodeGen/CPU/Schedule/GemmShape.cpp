//===- GemmShape.cpp - A gemm's loops, sorted by role ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Schedule/GemmShape.h"

#include "Analysis/KernelView.h"
#include "CodeGen/CPU/Machine.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/Math/Library.h"
#include "CodeGen/Common/StridedView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fuse;

SmallVector<unsigned> LoopGroup::getAll() const {
  SmallVector<unsigned> all = outer;
  all.push_back(main);
  return all;
}

int64_t LoopGroup::getStride(ArrayRef<int64_t> strides) const {
  return main == StridedView::kUnitDim ? 1 : strides[main];
}

static SmallVector<int64_t> getStrides(GemmOp gemm, OpOperand &operand) {
  return getStaticLoopStrides(cast<ShapedType>(operand.get().getType()),
                              gemm.getMatchingIndexingMap(&operand));
}

static Factor getFactor(GemmOp gemm, unsigned side) {
  OpOperand &operand = gemm->getOpOperand(side);
  Type type = gemm.getDecodedType(side);
  Block *decoder = gemm.getDecoder(side);
  auto widths = gemm->getAttrOfType<DenseI64ArrayAttr>(kPanelsAttrName);
  return {&operand,
          isSubByte(type) ? IntegerType::get(gemm.getContext(), 8) : type,
          gemm.isUnsigned(side),
          isWholeConstant(operand.get()),
          getStrides(gemm, operand),
          decoder || isSubByte(type),
          decoder,
          gemm.getParameters(side),
          AffineDecoding::match(gemm, side),
          widths && widths.size() == 2 ? widths[side] : 0};
}

static bool hasParameterAlong(GemmOp gemm, unsigned loop) {
  return loop != StridedView::kUnitDim &&
         llvm::any_of(KernelView(gemm).getFactors().drop_front(2),
                      [&](OpOperand &parameter) {
                        return gemm.getMatchingIndexingMap(&parameter)
                            .isFunctionOfDim(loop);
                      });
}

/// The main loop is the longest, unless one of a useful length is contiguous in
/// `strides`, or is static: a dynamic size beside it is mostly a small batch.
/// In the sum, a loop counts together with the one that continues it, and one
/// within a block comes first.
/// Hints have no say, so that a schedule means the same with and without them.
static LoopGroup makeGroup(SmallVector<unsigned> loops, const KernelView &gemm,
                           ArrayRef<int64_t> strides, bool isSum = false) {
  if (loops.empty())
    return {{}, StridedView::kUnitDim, 1, {1, 1, 1}, 1};
  ArrayRef<int64_t> ranges = gemm.getLoopSizes();
  auto getLikelySize = [](int64_t size) {
    return ShapedType::isDynamic(size) ? SizeRange::kLikely : size;
  };
  auto getMerit = [&](unsigned loop) {
    constexpr int64_t kUsefulSize = 7;
    int64_t size = getLikelySize(ranges[loop]), run = size;
    for (unsigned next : loops)
      if (isSum && strides[next] == size)
        run = size * getLikelySize(ranges[next]);
    bool isInBlock = isSum && gemm.getFactors().size() > 2 &&
                     size >= kUsefulSize &&
                     !hasParameterAlong(cast<GemmOp>(gemm.getOp()), loop);
    return std::tuple(isInBlock, strides[loop] == 1 && run >= kUsefulSize,
                      ranges[loop] >= kUsefulSize, size, loop);
  };
  unsigned main = *llvm::max_element(loops, [&](unsigned lhs, unsigned rhs) {
    return getMerit(lhs) < getMerit(rhs);
  });
  llvm::erase(loops, main);
  double repeats = 1;
  for (unsigned loop : loops)
    repeats *= gemm.getLoopRange(loop).fewest;
  bool isContinued = !loops.empty() &&
                     ShapedType::isStatic(ranges[loops.back()]) &&
                     ShapedType::isStatic(ranges[main]) && strides[main] == 1 &&
                     strides[loops.back()] == ranges[main];
  return {loops,
          main,
          ranges[main],
          gemm.getLoopRange(main),
          repeats,
          isContinued ? std::max<int64_t>(ranges[loops.back()], 1) : 1};
}

GemmShape::GemmShape(GemmOp gemm, bool swap, bool hasLanes)
    : swap(swap), isStep(isInStatefulFunction(gemm)),
      callsLibrary(needsLibrary(gemm)), sumType(gemm.getAccumulatorType()),
      productType(sumType), rows(getFactor(gemm, swap)),
      columns(getFactor(gemm, !swap)) {
  for (OpOperand &operand :
       gemm->getOpOperands().drop_front(gemm.getNumSummedOperands()))
    epilogueStrides.push_back(getStrides(gemm, operand));

  KernelView view(gemm);
  auto uses = [&](const Factor &factor, unsigned loop) {
    auto isAlong = [&](OpOperand &operand) {
      return view.getMap(operand).isFunctionOfDim(loop);
    };
    return isAlong(*factor.operand) || llvm::any_of(factor.parameters, isAlong);
  };
  SmallVector<unsigned> mLoops, nLoops, kLoops;
  for (auto [loop, range] : llvm::enumerate(view.getLoopSizes())) {
    if (range == 1)
      continue;
    if (gemm.isReductionLoop(loop))
      kLoops.push_back(loop);
    else if (!uses(columns, loop))
      mLoops.push_back(loop);
    else if (!uses(rows, loop))
      nLoops.push_back(loop);
    else
      batch.push_back(loop);
  }
  resultStrides = epilogueStrides[view.getInputs().size()];
  m = makeGroup(mLoops, view, resultStrides);
  n = makeGroup(nLoops, view, resultStrides);
  k = makeGroup(kLoops, view, rows.strides, /*isSum=*/true);
  if (hasLanes && !batch.empty()) {
    this->hasLanes = true;
    LoopGroup lanes = makeGroup(batch, view, rows.strides);
    batch = lanes.outer;
    n = {nLoops, lanes.main, lanes.size, lanes.range,
         n.repeats * n.range.likely};
  }
  for (unsigned loop : batch)
    batchRepeats *= view.getLoopRange(loop).likely;

  // Whatever else is decoded, is decoded as it is packed.
  fitsPanels =
      columns.isConstant && !hasParameterAlong(gemm, k.main) &&
      !llvm::is_contained(view.getLoopSizes(), 0) &&
      llvm::all_of(columns.parameters,
                   [](OpOperand &parameter) {
                     return isWholeConstant(parameter.get());
                   }) &&
      llvm::all_of(llvm::concat<const unsigned>(batch, nLoops, kLoops),
                   [&](unsigned loop) {
                     return view.getMap(*columns.operand).isFunctionOfDim(loop);
                   });
  hasNarrowColumns = columns.isDecoded && fitsPanels;
  rows.isConstant &= !rows.isDecoded;
  columns.isConstant &= !columns.isDecoded || hasNarrowColumns;
}

LogicalResult GemmShape::widenColumns() {
  if (!fitsPanels || !hasNarrowFloatColumns())
    return failure();
  columns.isDecoded = hasNarrowColumns = true;
  columns.elementType = sumType;
  return success();
}

void GemmShape::joinRows(GemmOp gemm) {
  // All their sums wait for the epilogue.
  constexpr int64_t kMaxPlaces = 1024;
  if (m.outer.empty() || rows.isDecoded || rows.isConstant || hasLanes ||
      ShapedType::isDynamic(k.size))
    return;
  unsigned outer = m.outer.back(), inner = m.main;
  if (rows.strides[outer] < rows.strides[inner])
    std::swap(outer, inner);
  SmallVector<int64_t> sizes = gemm.getStaticLoopRanges();
  int64_t step = rows.strides[inner];
  if (step <= 0 || rows.strides[outer] % step != 0 || sizes[outer] <= 0 ||
      sizes[inner] <= 0)
    return;
  int64_t pitch = rows.strides[outer] / step;
  if (pitch < sizes[inner] || pitch > kMaxPlaces / sizes[outer])
    return;
  joined = {outer, sizes[outer], sizes[inner], pitch};
  m.repeats /= static_cast<double>(sizes[m.outer.pop_back_val()]);
  m.main = inner;
  m.size = (sizes[outer] - 1) * pitch + sizes[inner];
  m.range = SizeRange::of(Size(m.size));
}

GemmShape GemmShape::withBytesFor(const Microkernel &instruction) const {
  // So many products of bytes fit an i32, with the zero point's share.
  constexpr int64_t kMaxBlock = 1 << 14;
  if (!fitsPanels || !(rows.isDecoded || columns.isDecoded) ||
      suits(instruction) || instruction.offsetsColumns || !rows.affine ||
      rows.affine->hasZero() || !rows.getStoredType().isInteger(8) ||
      !columns.affine || k.size > kMaxBlock)
    return *this;
  GemmShape bytes = *this;
  bytes.hasNarrowColumns = true;
  bytes.productType = IntegerType::get(sumType.getContext(), 32);
  bytes.rows.isDecoded = false;
  bytes.rows.isUnsigned = rows.affine->isUnsigned();
  bytes.rows.elementType = bytes.columns.elementType = rows.getStoredType();
  // The columns are packed with the sign that the instruction takes, and best
  // with one that leaves no zero point.
  bool isUnsigned = columns.affine->isUnsigned() &&
                    columns.affine->getConstantZero() != -INT8_MIN;
  for (bool choice : {isUnsigned, !isUnsigned}) {
    bytes.columns.isUnsigned = choice;
    if (bytes.suits(instruction) && bytes.canSumBlocks(instruction))
      return bytes;
  }
  return *this;
}

bool GemmShape::canSumBlocks(const Microkernel &instruction) const {
  // The blocks' sums stay in registers only if their size is known.
  const SumArray *array = instruction.unit->array;
  bool hasRoom =
      array ? array->sumsBlocks && productType != sumType && countPlanes() <= 2
            : !instruction.unit->isScalable;
  return hasNarrowColumns && !hasLanes && hasRoom && sumType.isF32() &&
         columns.affine &&
         columns.getStoredType().getIntOrFloatBitWidth() <= 8 &&
         !columns.getStoredType().isInteger(1) &&
         (productType != sumType || instruction.operandBits == 0) &&
         k.size % (instruction.group * countPlanes()) == 0;
}

bool GemmShape::readsKeptPanels(TileForm form, int64_t tileN,
                                const Microkernel &instruction) const {
  return rows.keptWidth <= 1 &&
         (columns.keptWidth <= 1 ||
          (form == TileForm::Outer && tileN == columns.keptWidth &&
           instruction.group == 1));
}

bool GemmShape::areColumnsFar(const Machine &machine) const {
  constexpr double kCachesAway = 8;
  Type stored = columns.getStoredType();
  double bytes = k.repeats * k.range.likely * n.repeats * n.range.likely *
                 getElementBytes(stored) / countPerByte(stored);
  return columns.keptWidth != 0 ||
         (columns.isConstant &&
          (isStep || bytes > kCachesAway * machine.l2Bytes));
}

bool GemmShape::canStream(TileForm form, Packing packN,
                          const Microkernel &instruction) const {
  return form == TileForm::Outer && !joined && !instruction.finishesSums() &&
         !instruction.unit->array &&
         (packN == Packing::InPlace ||
          (packN == Packing::Panels &&
           (columns.isConstant || columns.keptWidth > 1)));
}

bool GemmShape::isResultTransposed() const {
  return n.getStride(resultStrides) != 1 && m.main != StridedView::kUnitDim &&
         m.getStride(resultStrides) == 1;
}

Products GemmShape::getProducts() const {
  return {rows.elementType,   columns.elementType,
          productType,        rows.isUnsigned,
          columns.isUnsigned, productType != sumType && countPlanes() > 1};
}

bool GemmShape::suits(const Microkernel &instruction) const {
  return !(instruction.unit->mode && callsLibrary) &&
         instruction.accepts(getProducts());
}

Type GemmShape::getOperandType(const Microkernel &instruction) const {
  if (instruction.operandBits == 0)
    return productType;
  return isa<FloatType>(productType)
             ? rows.elementType
             : IntegerType::get(sumType.getContext(), instruction.operandBits);
}

Type GemmShape::getColumnType(const Microkernel &instruction,
                              Packing packN) const {
  // Floats that each call copies anyway are widened on the way.
  bool isWidened = hasNarrowFloatColumns() && packN == Packing::Panels &&
                   !columns.isConstant && columns.keptWidth <= 1 &&
                   !instruction.unit->array;
  return columns.isDecoded || isWidened ? getOperandType(instruction)
                                        : columns.elementType;
}

bool GemmShape::hasWholeGroups(const Factor &factor,
                               const Microkernel &instruction) const {
  return instruction.group == 1 ||
         (ShapedType::isStatic(k.size) && k.size % instruction.group == 0 &&
          k.getStride(factor.strides) == 1);
}
