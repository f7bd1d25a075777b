//===- PackedConstants.cpp - Weights, each stored once --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Tile/PackedConstants.h"

#include "Support/Reindex.h"
#include "Support/SubBytes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fuse;

Value PackedConstants::pack(ImplicitLocOpBuilder &b, Value memref,
                            const StridedView &view, unsigned numOuter,
                            const PackedLayout &layout) {
  std::optional<ArrayRef<char>> bytes = globals.getBytes(memref);
  if (!bytes || llvm::any_of(view.getSizes(),
                             [](Index size) { return size.getStatic() <= 0; }))
    return nullptr;
  AsmResourceBlob packed = layout.packConstant(b, *bytes, view, numOuter);
  Type element = layout.planes == 1 ? view.getElementType() : b.getI8Type();
  auto type = MemRefType::get(
      {llvm::size(packed.getData()) / getElementBytes(element)}, element);
  StringAttr name = globals.add("packed", std::move(packed), b.getLoc());
  copies.try_emplace(
      bytes->data(),
      Copy{name, type, {nullptr, 0, view.dims}, numOuter, layout});
  return globals.createView(b, name, type);
}

/// The element at a row-major `position` of the original.
Value PackedConstants::load(ImplicitLocOpBuilder &b, Value packed,
                            const Copy &copy, Index position, Type type) {
  SmallVector<Index> sizes = copy.view.getSizes(), indices;
  for (auto [size, stride] : copy.view.dims)
    indices.push_back(size.is(1) || stride.is(0) ? 0
                                                 : position / stride % size);
  const PackedLayout &layout = copy.layout;
  ArrayRef<Index> blockSizes = ArrayRef(sizes).drop_front(copy.numOuter);
  Index block = StridedView::contiguous(
                    nullptr, ArrayRef(sizes).take_front(copy.numOuter))
                    .getDistance(ArrayRef(indices).take_front(copy.numOuter));
  Index line = indices[copy.numOuter], step = indices.back();

  SmallVector<Index> inTile(ArrayRef(indices).drop_front(copy.numOuter));
  inTile.front() = line % layout.width;
  inTile.back() = step / (layout.group * layout.planes);
  inTile.push_back(step % layout.group);
  StridedView element =
      layout.view(packed, block * layout.countElements(blockSizes), blockSizes)
          .getTile(roundDown(line, layout.width), 1)
          .at(inTile);
  return layout.unpack(
      b, memref::LoadOp::create(b, packed, element.offset.getValue(b)),
      step / layout.group % layout.planes, type);
}

void PackedConstants::redirectGathers() {
  module.walk([&](memref::LoadOp gather) {
    Value table = gather.getMemRef();
    MemRefType type = gather.getMemRefType();
    auto kernel = dyn_cast<linalg::LinalgOp>(gather->getParentOp());
    std::optional<ArrayRef<char>> bytes = globals.getBytes(table);
    if (!kernel || !bytes || !type.hasStaticShape())
      return;
    ImplicitLocOpBuilder b(gather.getLoc(), kernel);
    if (isSubByte(type.getElementType()) && !copies.contains(bytes->data()))
      pack(b, table, StridedView::contiguous(table, {1, type.getNumElements()}),
           /*numOuter=*/0,
           {Packing::Rows, 1, 1, countPerByte(type.getElementType())});
    auto copy = copies.find(bytes->data());
    // A small table is quicker to read as it is.
    constexpr size_t kMinBytes = 4096;
    if (copy == copies.end() ||
        (bytes->size() < kMinBytes && !isSubByte(type.getElementType())))
      return;

    Value packed = globals.createView(b, copy->second.name, copy->second.type);
    b.setInsertionPoint(gather);
    Value position =
        reindex(b, gather.getIndices(), type.getShape(), type.getNumElements())
            .front();
    gather.replaceAllUsesWith(
        load(b, packed, copy->second, Index(b, position), gather.getType()));
    gather.erase();
  });
}
