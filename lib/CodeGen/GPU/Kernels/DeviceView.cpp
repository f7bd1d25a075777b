//===- DeviceView.cpp - Operands as a thread reaches them -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Kernels/DeviceView.h"

#include "CodeGen/GPU/Kernels/Launch.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

Index DeviceView::getOffset(ImplicitLocOpBuilder &b,
                            ArrayRef<Index> point) const {
  if (!map)
    return offset + getDistance(point);
  Values loops = llvm::map_to_vector(
      point, [&](Index position) { return position.getValue(b); });
  return offset + getDistance(llvm::map_to_vector(
                      map.getResults(), [&](AffineExpr expr) {
                        return Index(b, affine::expandAffineExpr(
                                            b, b.getLoc(), expr, loops, {}));
                      }));
}

static Index getStart(ImplicitLocOpBuilder &b, Value memref) {
  return {
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref).getResult()};
}

Index DeviceView::getAddress(ImplicitLocOpBuilder &b, Index at) const {
  return getStart(b, base) + at / perByte * getElementBytes(element);
}

Value DeviceView::getPointer(ImplicitLocOpBuilder &b, Index at) const {
  Value start = LLVM::IntToPtrOp::create(
      b,
      b.getType<LLVM::LLVMPointerType>(
          llvm::to_underlying(NVVM::NVVMMemorySpace::Global)),
      arith::IndexCastOp::create(b, b.getI64Type(),
                                 getStart(b, base).getValue(b))
          .getResult());
  return advance(b, start, at / perByte * getElementBytes(element));
}

/// The `element` at a place in the integer `word`.
static Value takeElement(ImplicitLocOpBuilder &b, Value word, Index place,
                         Type element) {
  Value shift = b.createOrFold<arith::IndexCastOp>(
      word.getType(), (place * element.getIntOrFloatBitWidth()).getValue(b));
  return arith::TruncIOp::create(b, element,
                                 b.createOrFold<arith::ShRUIOp>(word, shift));
}

Value DeviceView::load(ImplicitLocOpBuilder &b, Index at) const {
  Value stored = loadAdjacent(b, getPointer(b, at),
                              perByte == 1 ? element : b.getI8Type(), 1)
                     .front();
  return perByte == 1 ? stored : takeElement(b, stored, at % perByte, element);
}

DeviceView DeviceViews::get(ImplicitLocOpBuilder &b, Value memref) {
  DeviceView view{StridedView::of(b, memref), getElementTypeOrSelf(memref)};
  Value whole = memref;
  while (isa_and_present<memref::SubViewOp, memref::ReinterpretCastOp>(
      stripReshapes(whole).getDefiningOp()))
    whole = stripReshapes(whole).getDefiningOp()->getOperand(0);
  std::optional<ArrayRef<char>> bytes =
      isSubByte(view.element) ? globals.getBytes(whole) : std::nullopt;
  if (!bytes) {
    // A kernel then takes no sizes and strides that it does not need.
    view.base = StridedView{view.base, 0, {}}.materialize(b);
    return view;
  }

  view.perByte = countPerByte(view.element);
  StringAttr &name = packed[bytes->data()];
  if (!name) {
    AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
        llvm::divideCeil(bytes->size(), view.perByte), kWorkspaceAlignment);
    packElements(view.element, *bytes, blob.getMutableData());
    name = globals.add("packed", std::move(blob), b.getLoc());
  }
  view.base = globals.createView(b, name, MemRefType::get({}, b.getI8Type()));
  return view;
}

DeviceView DeviceViews::get(ImplicitLocOpBuilder &b, const KernelView &kernel,
                            OpOperand &operand) {
  DeviceView view = get(b, operand.get());
  AffineMap map = kernel.getMap(operand);
  // Only the strides are used.
  if (getLinearResults(map))
    static_cast<StridedView &>(view) =
        view.alongLoops(map, SmallVector<Index>(kernel.getNumLoops()));
  else
    view.map = map;
  return view;
}

Axis::Axis(ImplicitLocOpBuilder &b, const KernelView &kernel,
           ArrayRef<unsigned> loops)
    : loops(loops) {
  for (unsigned loop : loops) {
    sizes.emplace_back(b, kernel.getLoopSize(loop).materialize(b, b.getLoc()));
    size = size * sizes.back();
  }
}

Point Axis::moveTo(Point point, Index place) const {
  for (auto [loop, length] : llvm::reverse(llvm::zip_equal(loops, sizes))) {
    if (loop == loops.front()) {
      point[loop] = place;
      break;
    }
    // LLVM hoists only a division that cannot be by zero.
    Index divisor = max(length, 1);
    point[loop] = place % divisor;
    place = place / divisor;
  }
  return point;
}

std::optional<Index> Axis::getRunStride(const DeviceView &view,
                                        int64_t count) const {
  if (loops.empty() || count == 1)
    return Index(1);
  if (view.map)
    return std::nullopt;
  Index stride = view.dims[loops.back()].stride;
  int64_t length = 1;
  for (auto [loop, own] : llvm::reverse(llvm::zip_equal(loops, sizes))) {
    Index step = view.dims[loop].stride;
    if (length != 1 &&
        !(stride.isConstant() && step.is(stride.getStatic() * length)))
      return std::nullopt;
    if (loop == loops.front())
      break;
    if (!own.isConstant())
      return std::nullopt;
    length *= own.getStatic();
    if (length % count == 0)
      break;
  }
  return stride;
}

void cuda::sortByStride(MutableArrayRef<unsigned> loops,
                        const KernelView &kernel, OpOperand &operand) {
  AffineMap map = kernel.getMap(operand);
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  if (!type || !getLinearResults(map))
    return;
  SmallVector<int64_t> strides = getStaticLoopStrides(type, map);
  auto getSlowness = [&](unsigned loop) {
    int64_t dim = llvm::find_if(map.getResults(),
                                [&](AffineExpr expr) {
                                  return expr.isFunctionOfDim(loop);
                                }) -
                  map.getResults().begin();
    return std::tuple(strides[loop] == 0,
                      ShapedType::isDynamic(strides[loop]) ? INT64_MAX
                                                           : strides[loop],
                      -dim, ~loop);
  };
  llvm::sort(loops, [&](unsigned lhs, unsigned rhs) {
    return getSlowness(lhs) > getSlowness(rhs);
  });
}

Index Run::countValid() const {
  return count == 1 ||
                 (axis.size.isConstant() && axis.size.getStatic() % count == 0)
             ? count
             : axis.size - first;
}

Point Run::getPoint(int64_t index) const {
  return axis.moveTo(point,
                     first + (index == 0 ? 0 : min(index, countValid() - 1)));
}

Value Run::isWholeAndAligned(ImplicitLocOpBuilder &b, const DeviceView &view,
                             Index at) const {
  Index misfit =
      view.perByte == 1
          ? view.getAddress(b, at) %
                std::min(count * getElementBytes(view.element), kChunkBytes)
          : at % count;
  Value isAligned = isLess(b, misfit, 1);
  return b.createOrFold<arith::AndIOp>(isAligned,
                                       isLess(b, count - 1, countValid()));
}

Values Run::load(ImplicitLocOpBuilder &b, const DeviceView &view) const {
  std::optional<Index> stride = axis.getRunStride(view, count);
  Index at = view.getOffset(b, getPoint(0));
  if (count == 1 || (stride && stride->is(0)))
    return Values(count, view.load(b, at));
  auto loadEach = [&] {
    return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
      return view.load(b, stride ? at + min(index, countValid() - 1) * *stride
                                 : view.getOffset(b, getPoint(index)));
    });
  };
  if (!stride || !stride->is(1) || count < view.perByte)
    return loadEach();
  return emitIfElse(
      b, isWholeAndAligned(b, view, at), SmallVector<Type>(count, view.element),
      [&]() -> Values {
        if (view.perByte == 1)
          return loadAdjacent(b, view.getPointer(b, at), view.element, count);
        Value word = loadAdjacent(b, view.getPointer(b, at),
                                  b.getIntegerType(8 * count / view.perByte), 1)
                         .front();
        return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
          return takeElement(b, word, index, view.element);
        });
      },
      loadEach);
}

void Run::store(ImplicitLocOpBuilder &b, const DeviceView &view,
                ValueRange elements) const {
  assert(view.perByte == 1 && "only constants are packed");
  std::optional<Index> stride = axis.getRunStride(view, count);
  Index at = view.getOffset(b, getPoint(0));
  auto storeEach = [&] {
    for (int64_t index : llvm::seq(count))
      emitIfLess(b, index, index == 0 ? 1 : countValid(), [&] {
        storeAdjacent(
            b,
            view.getPointer(b, stride ? at + *stride * index
                                      : view.getOffset(b, getPoint(index))),
            elements[index]);
      });
    return Values();
  };
  if (count == 1 || !stride || !stride->is(1)) {
    storeEach();
    return;
  }
  emitIfElse(
      b, isWholeAndAligned(b, view, at), {},
      [&] {
        storeAdjacent(b, view.getPointer(b, at), elements);
        return Values();
      },
      storeEach);
}
