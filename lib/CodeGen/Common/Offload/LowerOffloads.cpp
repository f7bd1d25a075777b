//===- LowerOffloads.cpp - The calling convention of offloads -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Offload/TypeCodes.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_LOWEROFFLOADS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Lowers the calls of one function. They share their stack space, so that it
/// does not grow with their number.
class CallEmitter {
public:
  CallEmitter(func::FuncOp function, ArrayRef<OffloadOp> calls)
      : function(function), b(ImplicitLocOpBuilder::atBlockBegin(
                                function.getLoc(), &function.front())),
        pointerType(LLVM::LLVMPointerType::get(b.getContext())),
        tensorType(LLVM::LLVMStructType::getLiteral(
            b.getContext(),
            {pointerType, pointerType, b.getI32Type(), b.getI32Type()})) {
    int64_t numTensors = 0, numSizes = 0;
    for (OffloadOp call : calls) {
      numTensors = std::max<int64_t>(numTensors, call.getNumOperands());
      numSizes = std::max(
          numSizes,
          llvm::sum_of(llvm::map_range(call.getOperandTypes(), [](Type type) {
            return cast<MemRefType>(type).getRank();
          })));
    }
    tensors = LLVM::AllocaOp::create(b, pointerType, tensorType,
                                     createInteger(numTensors));
    sizes = LLVM::AllocaOp::create(b, pointerType, b.getI64Type(),
                                   createInteger(numSizes));
  }

  void lower(OffloadOp call, LLVM::LLVMFuncOp callee);

private:
  Value createInteger(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 32);
  }
  Value getElement(Value array, Type type, int32_t index) {
    return LLVM::GEPOp::create(b, pointerType, type, array,
                               ArrayRef<LLVM::GEPArg>(index));
  }
  Value describe(Value memref, Type elementType, int32_t firstSize);

  func::FuncOp function;
  ImplicitLocOpBuilder b;
  Type pointerType, tensorType;
  Value tensors, sizes;
};
} // namespace

/// Builds a `fuse_tensor`.
Value CallEmitter::describe(Value memref, Type elementType, int32_t firstSize) {
  auto toI64 = [&](Value index) -> Value {
    return arith::IndexCastOp::create(b, b.getI64Type(), index);
  };
  int32_t rank = cast<MemRefType>(memref.getType()).getRank();
  for (int32_t dim : llvm::seq(rank)) {
    Value size = toI64(memref::DimOp::create(b, memref, dim));
    LLVM::StoreOp::create(b, size,
                          getElement(sizes, b.getI64Type(), firstSize + dim));
  }
  Value fields[] = {
      LLVM::IntToPtrOp::create(
          b, pointerType,
          toI64(memref::ExtractAlignedPointerAsIndexOp::create(b, memref))),
      getElement(sizes, b.getI64Type(), firstSize), createInteger(rank),
      createInteger(getOffloadTypeCode(elementType).value_or(-1))};
  Value tensor = LLVM::PoisonOp::create(b, tensorType);
  for (auto [index, field] : llvm::enumerate(fields))
    tensor = LLVM::InsertValueOp::create(
        b, tensor, field, ArrayRef<int64_t>{static_cast<int64_t>(index)});
  return tensor;
}

void CallEmitter::lower(OffloadOp call, LLVM::LLVMFuncOp callee) {
  b.setLoc(call.getLoc());
  b.setInsertionPoint(call);
  int32_t firstSize = 0;
  for (auto [index, memref, type] :
       llvm::enumerate(call.getOperands(),
                       call.getElementTypes().getAsValueRange<TypeAttr>())) {
    Value tensor = describe(memref, type, firstSize);
    LLVM::StoreOp::create(b, tensor, getElement(tensors, tensorType, index));
    firstSize += cast<MemRefType>(memref.getType()).getRank();
  }
  Value status = LLVM::CallOp::create(
                     b, callee,
                     ValueRange{tensors, getElement(tensors, tensorType,
                                                    call.getInputs().size())})
                     .getResult();
  Value isSuccess = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, status,
                                          createInteger(0));
  if (function->hasAttr(kReturnsStatusAttrName)) {
    Block *block = call->getBlock();
    Block *next = block->splitBlock(call);
    Block *exit = b.createBlock(next);
    func::ReturnOp::create(b, status);
    b.setInsertionPointToEnd(block);
    cf::CondBranchOp::create(b, isSuccess, next, exit);
  } else {
    cf::AssertOp::create(b, isSuccess, (call.getSymbol() + " failed").str());
  }
  call.erase();
}

namespace {
///   fuse.offload "my_dense" ins(%x) outs(%y)
///
/// becomes
///
///   %status = llvm.call @my_dense(<a description of each buffer>)
///   <return %status unless it is 0>
struct LowerOffloadsPass : fuse::impl::LowerOffloadsBase<LowerOffloadsPass> {
  FailureOr<LLVM::LLVMFuncOp> declare(OffloadOp call, SymbolTable &symbols,
                                      SetVector<Attribute> &declared) {
    if (!declared.insert(call.getSymbolAttr()))
      return symbols.lookup<LLVM::LLVMFuncOp>(call.getSymbolAttr());
    if (Operation *other = symbols.lookup(call.getSymbolAttr())) {
      // What is private can make way.
      if (SymbolTable::getSymbolVisibility(other) ==
              SymbolTable::Visibility::Public ||
          failed(symbols.renameToUnique(other, {})))
        return emitError(call.getLoc())
               << "cannot offload to '" << call.getSymbol()
               << "', since the compiled code itself has that name";
    }
    OpBuilder builder(&getContext());
    Type pointer = LLVM::LLVMPointerType::get(&getContext());
    auto callee = LLVM::LLVMFuncOp::create(
        builder, call.getLoc(), call.getSymbol(),
        LLVM::LLVMFunctionType::get(builder.getI32Type(), {pointer, pointer}));
    symbols.insert(callee);
    return callee;
  }

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    SetVector<Attribute> declared;
    for (func::FuncOp function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      SmallVector<OffloadOp> calls = llvm::filter_to_vector(
          function.getOps<OffloadOp>(),
          [](OffloadOp call) { return call.hasPureBufferSemantics(); });
      if (calls.empty())
        continue;
      CallEmitter emitter(function, calls);
      // Backwards, so that each split moves only the ops up to the next call.
      for (OffloadOp call : llvm::reverse(calls)) {
        FailureOr<LLVM::LLVMFuncOp> callee = declare(call, symbols, declared);
        if (failed(callee))
          return signalPassFailure();
        emitter.lower(call, *callee);
      }
    }
    if (!declared.empty())
      getOperation()->setAttr(
          kOffloadsAttrName,
          ArrayAttr::get(&getContext(), declared.getArrayRef()));
  }
};
} // namespace
