//===- Groups.cpp - SME2's ops on groups of vectors -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Groups.h"

#include "CodeGen/Common/Globals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::sme;

VectorType sme::getRegisterType(Type element) {
  return VectorType::get({16 / getElementBytes(element)}, element,
                         /*scalableDims=*/true);
}

Values Groups::call(const Twine &name, Type result, int64_t count,
                    ValueRange operands) {
  StringAttr intrinsic = b.getStringAttr("llvm.aarch64." + name);
  if (count == 0) {
    LLVM::CallIntrinsicOp::create(b, intrinsic, operands);
    return {};
  }
  Type type = count == 1
                  ? result
                  : LLVM::LLVMStructType::getLiteral(
                        b.getContext(), SmallVector<Type>(count, result));
  Value all =
      LLVM::CallIntrinsicOp::create(b, type, intrinsic, operands).getResult(0);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
    return count == 1 ? all : LLVM::ExtractValueOp::create(b, all, index);
  });
}

Value Groups::createI32(Index value) {
  return b.createOrFold<arith::IndexCastOp>(b.getI32Type(), value.getValue(b));
}

Value Groups::getAddress(const StridedView &view, Index at) {
  auto toInteger = [&](Value index) {
    return b.createOrFold<arith::IndexCastOp>(b.getI64Type(), index);
  };
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  Value base = LLVM::IntToPtrOp::create(
      b, pointer,
      toInteger(memref::ExtractAlignedPointerAsIndexOp::create(b, view.base)));
  return LLVM::GEPOp::create(b, pointer, view.getElementType(), base,
                             toInteger((view.offset + at).getValue(b)));
}

Value Groups::createPredicate(Type element, int64_t count,
                              std::optional<Index> active) {
  Type counter =
      LLVM::LLVMTargetExtType::get(b.getContext(), "aarch64.svcount", {}, {});
  int64_t bits = 8 * getElementBytes(element);
  if (!active)
    return call("sve.ptrue.c" + Twine(bits), counter, 1, {}).front();
  Value operands[] = {
      arith::ConstantIntOp::create(b, 0, 64),
      b.createOrFold<arith::IndexCastOp>(b.getI64Type(), active->getValue(b)),
      createI32(count)};
  return call("sve.whilelt.c" + Twine(bits), counter, 1, operands).front();
}

Values Groups::load(const StridedView &view, Index at, int64_t count,
                    std::optional<Index> active) {
  Value operands[] = {createPredicate(view.getElementType(), count, active),
                      getAddress(view, at)};
  return call("sve.ld1.pn.x" + Twine(count),
              getRegisterType(view.getElementType()), count, operands);
}

void Groups::store(ValueRange vectors, const StridedView &view, Index at,
                   Index active) {
  Values operands(vectors);
  operands.push_back(
      createPredicate(view.getElementType(), llvm::size(vectors), active));
  operands.push_back(getAddress(view, at));
  call("sve.st1.pn.x" + Twine(vectors.size()), {}, 0, operands);
}

Value Groups::loadWord(const StridedView &view, Index at) {
  return LLVM::LoadOp::create(b, b.getI32Type(), getAddress(view, at),
                              /*alignment=*/1);
}

void Groups::loadNibbleTable() {
  constexpr int32_t kEntries = 16;
  auto atEntry = ImplicitLocOpBuilder::atBlockBegin(
      b.getLoc(), &b.getBlock()
                       ->getParent()
                       ->getParentOfType<FunctionOpInterface>()
                       .front());
  Value table = memref::AllocaOp::create(
      atEntry, MemRefType::get({kEntries}, b.getI32Type()));
  emitLoop(b, 0, kEntries, 1, [&](Index entry) {
    memref::StoreOp::create(b, createI32(entry), table, entry.getValue(b));
  });
  call("sme.ldr.zt", {}, 0,
       {createI32(0), getAddress(StridedView::contiguous(table, {}), 0)});
}

Values Groups::unpackNibbles(Value bytes) {
  Value zero = createI32(0);
  return call(
      "sve.uzp.x2", bytes.getType(), 2,
      call("sme.luti4.lane.zt.x2", bytes.getType(), 2, {zero, bytes, zero}));
}

void Groups::zeroZA() { call("sme.zero", {}, 0, createI32(0xFF)); }

Values Groups::readRows(VectorType type, int tile, Index first, int64_t count) {
  Values operands = {createI32(tile), createI32(first)};
  if (count != 1)
    return call("sme.read.hor.vg" + Twine(count), type, count, operands);
  operands.insert(
      operands.begin(),
      {arith::ConstantOp::create(b, b.getZeroAttr(type)),
       arith::ConstantOp::create(b, b.getOneAttr(type.clone(b.getI1Type())))});
  return call("sme.read.horiz", type, 1, operands);
}

void Groups::addToVectors(int group, ValueRange columns, Value row,
                          bool columnsUnsigned, bool rowUnsigned) {
  Type element = getElementTypeOrSelf(row);
  StringRef name =
      element.isF32()     ? "fmla.single"
      : element.isFloat() ? "fdot.single.za32"
      : columnsUnsigned
          ? (rowUnsigned ? "udot.single.za32" : "usdot.single.za32")
          : (rowUnsigned ? "sudot.single.za32" : "sdot.single.za32");
  Values operands = {createI32(group)};
  llvm::append_range(operands, columns);
  operands.push_back(row);
  call("sme." + name + ".vg1x" + Twine(columns.size()), {}, 0, operands);
}

Values Groups::readVectors(VectorType type, int group, int64_t count) {
  return call("sme.read.vg1x" + Twine(count), type, count, createI32(group));
}

void Groups::clampTogether(MutableArrayRef<Value> vectors) {
  constexpr size_t kCount = 4;
  // Each vector has a broadcast of its own of the bound.
  auto getBound = [](Operation *clamp) -> OpFoldResult {
    auto spread = clamp->getOperand(1).getDefiningOp<vector::BroadcastOp>();
    return getAsOpFoldResult(spread ? spread.getSource()
                                    : clamp->getOperand(1));
  };
  for (; vectors.size() >= kCount; vectors = vectors.drop_front(kCount)) {
    MutableArrayRef<Value> group = vectors.take_front(kCount);
    Operation *first = group.front().getDefiningOp();
    if (!isa_and_present<arith::MaximumFOp, arith::MinimumFOp>(first) ||
        !getElementTypeOrSelf(group.front()).isF32() ||
        !llvm::all_of(group, [&](Value vector) {
          Operation *own = vector.getDefiningOp();
          return own && own->getName() == first->getName() &&
                 getBound(own) == getBound(first);
        }))
      return;
    Values operands = llvm::map_to_vector(group, [](Value vector) {
      return vector.getDefiningOp()->getOperand(0);
    });
    clampTogether(operands);
    operands.push_back(first->getOperand(1));
    llvm::copy(call(isa<arith::MaximumFOp>(first) ? "sve.fmax.single.x4"
                                                  : "sve.fmin.single.x4",
                    group.front().getType(), kCount, operands),
               group.begin());
  }
}
