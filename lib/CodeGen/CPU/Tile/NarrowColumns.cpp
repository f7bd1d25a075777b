//===- NarrowColumns.cpp - Tiles over quantized weights -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/NarrowColumns.h"

#include "CodeGen/CPU/Tile/ViewOps.h"
#include "CodeGen/Common/Widen.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::fuse;

PackedLayout NarrowColumns::getLayout(const GemmShape &shape,
                                      ScheduleAttr schedule,
                                      const Microkernel &instruction) {
  PackedLayout layout(Packing::Panels, schedule.getTileN(), instruction.group,
                      shape.countPlanes());
  // A shift and a mask take planes apart only if they are unsigned.
  if (const std::optional<AffineDecoding> &affine = shape.columns.affine;
      affine && layout.planes > 1)
    layout.flipsSign = !affine->isUnsigned();
  else if (affine && shape.productType != shape.sumType)
    layout.flipsSign = affine->isUnsigned() != shape.columns.isUnsigned;
  return layout;
}

const AffineDecoding &NarrowColumns::getAffine(const Factor &factor) {
  assert(factor.affine && "blocks are summed only if they decode so");
  return *factor.affine;
}

int64_t NarrowColumns::getOffset() const {
  const PackedLayout &layout = columns.getLayout();
  int64_t half = layout.flipsSign ? 1 << (8 / layout.planes - 1) : 0;
  return getAffine(shape.columns).isUnsigned() ? -half : half;
}

std::optional<int64_t> NarrowColumns::getConstantZero() const {
  std::optional<int64_t> zero = getAffine(shape.columns).getConstantZero();
  return zero && llvm::isInt<9>(*zero) ? std::optional(*zero + getOffset())
                                       : std::nullopt;
}

LogicalResult NarrowColumns::packParameters(PackedConstants &constants) {
  unsigned numOuter = columns.getNumOuter();
  PackedLayout layout(Packing::Panels, schedule.getTileN(), /*group=*/1);
  for (auto [operand, source] : llvm::zip_equal(
           shape.columns.parameters, columns.getSources().drop_front())) {
    // Each element is stored once, however many blocks share it.
    StridedView distinct = source;
    for (auto [dim, size] : llvm::enumerate(distinct.dims))
      if (size.stride.is(0) || dim + 1 == distinct.dims.size())
        size.size = 1;
    TiledFactor &parameter = parameters.emplace_back(TiledFactor{source, 0});
    parameter.first.dims.pop_back();
    if (source.dims[numOuter].stride.is(0))
      continue;

    Value packed = constants.pack(b, operand.get(), distinct, numOuter, layout);
    if (!packed)
      return failure();
    SmallVector<Index> sizes = distinct.getSizes();
    TiledFactor panels =
        layout.view(packed, 0, ArrayRef(sizes).drop_front(numOuter));
    sizes[numOuter] =
        layout.countElements(ArrayRef(sizes).drop_front(numOuter));
    StridedView blocks = StridedView::contiguous(
        packed, ArrayRef(sizes).take_front(numOuter + 1));
    for (auto [dim, own] : llvm::enumerate(parameter.first.dims))
      if (!own.stride.is(0))
        own.stride = (dim < numOuter ? blocks.dims[dim]
                                     : panels.first.dims[dim - numOuter])
                         .stride;
    parameter.first.base = packed;
    parameter.first.offset = 0;
    parameter.lineDistance = panels.lineDistance;
  }
  return success();
}

SmallVector<Index> NarrowColumns::getDecodedSizes(Index lines) const {
  SmallVector<Index> sizes = columns.getSources().front().getSizes();
  sizes.erase(sizes.begin(), sizes.begin() + columns.getNumOuter());
  sizes.front() = lines;
  sizes.back() = roundUp(sizes.back(), instruction.group * shape.countPlanes());
  return sizes;
}

void NarrowColumns::allocateBlocks(Index blockM, Index blockN) {
  if (!sumsBlocks())
    decoded =
        allocate(b, getDecodedLayout().countElements(getDecodedSizes(blockN)),
                 shape.getOperandType(instruction));
  if (!multipliesBytes() || getConstantZero() == 0)
    return;
  Index count = blockM * static_cast<int64_t>(shape.k.repeats);
  rowSums = allocate(b, count, shape.productType);
  rowTerms =
      allocate(b, count, startsFromTerms() ? shape.productType : shape.sumType);
}

SmallVector<TiledFactor> NarrowColumns::getParameters(ArrayRef<Index> outer,
                                                      Index line) const {
  return llvm::map_to_vector(parameters, [&](const TiledFactor &parameter) {
    return TiledFactor{
        TiledFactor{parameter.first.at(outer), parameter.lineDistance}.getTile(
            line, schedule.getTileN()),
        parameter.lineDistance};
  });
}

TiledFactor NarrowColumns::decode(const TiledFactor &panels,
                                  ArrayRef<TiledFactor> columnParameters,
                                  Index lines) {
  int64_t width = schedule.getTileN(), planes = shape.countPlanes();
  // The loops are the panels, the outer steps, the groups, the lines, and the
  // steps in a group.
  auto alongPanels = [&](const TiledFactor &factor) {
    StridedView view = factor.first;
    for (size_t dim : llvm::seq(view.dims.size(), panels.first.dims.size()))
      view.dims.push_back({panels.first.dims[dim].size, 0});
    std::rotate(view.dims.begin(), view.dims.begin() + 1, view.dims.end() - 1);
    view.dims.insert(view.dims.begin(),
                     {ceilDiv(lines, width), factor.lineDistance * width});
    return view;
  };
  SmallVector<StridedView> inputs = {alongPanels(panels)}, outputs;
  llvm::append_range(inputs, llvm::map_range(columnParameters, alongPanels));
  TiledFactor result =
      getDecodedLayout().view(decoded, 0, getDecodedSizes(lines));
  for (int64_t plane : llvm::seq(planes)) {
    StridedView &output = outputs.emplace_back(alongPanels(result));
    StridedView::Dim &groups = output.dims[result.getGroupsDim()];
    output.offset = output.offset + groups.stride * plane;
    groups = {groups.size / planes, groups.stride * planes};
  }
  emitElementwise(b, inputs, outputs, [&](ValueRange given) {
    return llvm::map_to_vector(llvm::seq(planes), [&](int64_t plane) {
      Values elements(given);
      elements.front() = columns.getLayout().unpack(
          b, given.front(), plane, shape.columns.getStoredType());
      return decodeElement(b, shape.columns, elements,
                           outputs.front().getElementType());
    });
  });
  return result;
}

void NarrowColumns::enterRows(ArrayRef<Index> outer, Span lines) {
  if (!multipliesBytes())
    return;
  auto getBlock = [&](const StridedView &source) {
    return source.at(outer).slice(0, lines.begin, lines.size);
  };
  rowParameters = llvm::map_to_vector(rows.getSources().drop_front(), getBlock);
  if (!rowSums)
    return;

  StridedView bytes = getBlock(rows.getSources().front());
  SmallVector<Index> sizes = bytes.getSizes();
  sizes.pop_back();
  StridedView sums = StridedView::contiguous(rowSums, sizes);
  blockTerms = StridedView::contiguous(rowTerms, sizes);
  emitZeroFill(b, sums);
  AffineMap loops = b.getMultiDimIdentityMap(bytes.dims.size());
  SmallVector kinds(sizes.size(), utils::IteratorType::parallel);
  kinds.push_back(utils::IteratorType::reduction);
  Value input = bytes.materialize(b);
  linalg::GenericOp::create(
      b, input, sums.materialize(b),
      ArrayRef{loops, loops.dropResult(sizes.size())}, kinds,
      [&](OpBuilder &, Location, ValueRange scalars) {
        Value term =
            widen(b, scalars[0], shape.productType, shape.rows.isUnsigned);
        linalg::YieldOp::create(
            b, arith::AddIOp::create(b, scalars[1], term).getResult());
      });
  emitElementwise(b, sums, blockTerms, [&](ValueRange sum) -> Values {
    if (std::optional<int64_t> zero = getConstantZero();
        zero && startsFromTerms())
      return {arith::MulIOp::create(
          b, sum.front(), arith::ConstantIntOp::create(b, -*zero, 32))};
    return {widen(b, sum.front(), shape.sumType, /*isUnsigned=*/false)};
  });
}

/// `lhs * rhs + addend`, in one instruction where the target has it.
static Value multiplyAdd(ImplicitLocOpBuilder &b, Value lhs, Value rhs,
                         Value addend) {
  constexpr auto kContract = arith::FastMathFlags::contract;
  return arith::AddFOp::create(b, arith::MulFOp::create(b, lhs, rhs, kContract),
                               addend, kContract);
}

/// For bytes and a constant zero point, this emits
///
///   %block[m, n] = -zero * <sum of row m in block %g>
///   fuse.tile ins(%rows[%g], %columns[%g]) outs(%block)
///   %sums[m, n] += sitofp %block[m, n] * (%scales[n] * %row_scales[m, %g])
void NarrowColumns::emitBlock(const Stream &stream, ArrayRef<Index> block,
                              Index row, Index column, Scratch scratch) {
  const TileViews &views = stream.views;
  const AffineDecoding &affine = getAffine(shape.columns);
  Index height = views.sums.dims[0].size, width = views.sums.dims[1].size;
  int64_t room = schedule.getTileN();
  StridedView blockSums =
      StridedView::contiguous(
          scratch(schedule.getTileM() * room, shape.productType),
          {height, room})
          .slice(1, 0, width);
  auto createLine = [&] {
    return StridedView::contiguous(scratch(room, shape.sumType), width);
  };
  bool needsZeros = getConstantZero() != 0 && !startsFromTerms();

  // Fixes the dimensions that follow the lines.
  auto atBlock = [&](StridedView view) {
    std::rotate(view.dims.begin(), view.dims.begin() + 1,
                view.dims.begin() + 1 + block.size());
    return view.at(block);
  };
  auto byRows = [&](const StridedView &all) {
    StridedView view = atBlock(all).slice(0, row, height);
    view.dims = {view.dims.front(), {width, 0}};
    return view;
  };
  auto byColumns = [&](StridedView line) {
    line.dims.insert(line.dims.begin(), {height, 0});
    return line;
  };
  auto emitLine = [&](function_ref<Value(ValueRange)> compute) {
    StridedView line = createLine();
    emitElementwise(
        b,
        llvm::map_to_vector(stream.parameters,
                            [&](const TiledFactor &parameter) {
                              return atBlock(parameter.getTile(column, width));
                            }),
        line, [&](ValueRange elements) { return Values{compute(elements)}; });
    return line;
  };
  auto createZero = [&](ValueRange elements) -> Value {
    Value offset = arith::ConstantOp::create(
              b, b.getF32FloatAttr(static_cast<float>(getOffset()))),
          zero = affine.createZero(b, elements, shape.sumType);
    return getOffset() == 0 ? zero : arith::AddFOp::create(b, zero, offset);
  };

  TileViews tile;
  tile.rows = atBlock(views.rows);
  tile.columns = atBlock(views.columns);
  tile.sums = blockSums;
  tile.planes = shape.countPlanes();
  if (views.prefetch)
    tile.prefetch = views.prefetch->at(block);
  if (needsZeros && !multipliesBytes())
    tile.zeros = emitLine(createZero);
  if (startsFromTerms())
    emitElementwise(b, byRows(blockTerms), blockSums,
                    [](ValueRange term) { return Values(term); });
  bool isUnsigned = multipliesBytes() ? shape.columns.isUnsigned
                                      : affine.isUnsigned() || tile.planes > 1;
  auto createTile = [&] {
    return tile.create(b, schedule, /*startsFromZero=*/!startsFromTerms(),
                       multipliesBytes() && shape.rows.isUnsigned, isUnsigned);
  };
  if (!instruction.finishesSums())
    createTile();

  SmallVector<StridedView> inputs = {
      blockSums, views.sums, byColumns(emitLine([&](ValueRange elements) {
        return affine.createScale(b, elements, shape.sumType);
      }))};
  bool subtractsZeros = needsZeros && multipliesBytes();
  if (subtractsZeros)
    inputs.append({byColumns(emitLine([&](ValueRange elements) {
                     return arith::NegFOp::create(b, createZero(elements));
                   })),
                   byRows(blockTerms)});
  llvm::append_range(inputs, llvm::map_range(rowParameters, byRows));
  OpBuilder::InsertionGuard guard(b);
  if (instruction.finishesSums())
    b.createBlock(&createTile().getEpilogue());
  emitElementwise(b, inputs, views.sums, [&](ValueRange elements) -> Values {
    Value sum = widen(b, elements[0], shape.sumType,
                      /*isUnsigned=*/false),
          scale = elements[2];
    if (subtractsZeros)
      sum = multiplyAdd(b, elements[3], elements[4], sum);
    if (multipliesBytes())
      scale = b.createOrFold<arith::MulFOp>(
          scale, getAffine(shape.rows)
                     .createScale(b, elements.take_back(rowParameters.size()),
                                  shape.sumType));
    return {multiplyAdd(b, sum, scale, elements[1])};
  });
}

void NarrowColumns::emitBlocks(ArrayRef<Stream> streams, Index row,
                               Index column, Scratch scratch) {
  SmallVector<Index> blocks = streams.front().views.rows.getSizes();
  emitLoopNest(b, ArrayRef(blocks).drop_front().drop_back(2),
               [&](ArrayRef<Index> block) {
                 for (const Stream &stream : streams)
                   emitBlock(stream, block, row, column, scratch);
               });
}
