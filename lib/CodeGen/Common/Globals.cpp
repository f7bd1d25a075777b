//===- Globals.cpp - Constants, stored as flat bytes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Globals.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;

StringAttr GlobalPool::add(StringRef name, ElementsAttr bytes, Location loc) {
  OpBuilder b(module.getContext());
  auto global = memref::GlobalOp::create(
      b, loc, name, b.getStringAttr("private"),
      MemRefType::get({bytes.getNumElements()}, b.getI8Type()), bytes,
      /*constant=*/true, b.getI64IntegerAttr(kWorkspaceAlignment));
  return symbols.insert(global);
}

StringAttr GlobalPool::add(StringRef name, AsmResourceBlob bytes,
                           Location loc) {
  StringAttr &known = names[llvm::toStringRef(bytes.getData())];
  if (known)
    return known;
  auto type =
      RankedTensorType::get({static_cast<int64_t>(bytes.getData().size())},
                            IntegerType::get(module.getContext(), 8));
  return known = add(
             name, DenseResourceElementsAttr::get(type, name, std::move(bytes)),
             loc);
}

Value GlobalPool::createView(ImplicitLocOpBuilder &b, StringAttr name,
                             MemRefType type) {
  auto bytes = memref::GetGlobalOp::create(
      b, symbols.lookup<memref::GlobalOp>(name).getType(), name);
  bytes->setAttr(kPooledAttrName, b.getUnitAttr());
  return memref::ViewOp::create(
      b, type, bytes, arith::ConstantIndexOp::create(b, 0), ValueRange());
}

Value mlir::fuse::stripReshapes(Value value) {
  while (isa_and_present<memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::CastOp, tensor::ExpandShapeOp,
                         tensor::CollapseShapeOp, tensor::CastOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

static memref::GetGlobalOp findPooledGlobal(Value memref) {
  auto view = stripReshapes(memref).getDefiningOp<memref::ViewOp>();
  auto bytes =
      view ? view.getSource().getDefiningOp<memref::GetGlobalOp>() : nullptr;
  return bytes && bytes->hasAttr(kPooledAttrName) ? bytes : nullptr;
}

std::optional<ArrayRef<char>> GlobalPool::getBytes(Value memref) {
  memref::GetGlobalOp bytes = findPooledGlobal(memref);
  if (!bytes)
    return std::nullopt;
  Attribute value =
      symbols.lookup<memref::GlobalOp>(bytes.getName()).getConstantInitValue();
  auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value);
  if (!resource || !resource.getRawHandle().getBlob())
    return std::nullopt;
  return resource.getData();
}

bool mlir::fuse::isWholeConstant(Value value) {
  return cast<ShapedType>(value.getType()).hasStaticShape() &&
         (findPooledGlobal(value) ||
          matchPattern(stripReshapes(value), m_Constant()));
}

int64_t mlir::fuse::getElementBytes(Type type) {
  return type.isIndex() ? 8
                        : llvm::PowerOf2Ceil(llvm::divideCeil(
                              type.getIntOrFloatBitWidth(), 8));
}
