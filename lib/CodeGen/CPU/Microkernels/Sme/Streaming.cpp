//===- Streaming.cpp - Entering streaming mode, and taking ZA -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Microkernels/Sme/Sme.h"
#include "CodeGen/Common/Index.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ArmSME/IR/ArmSME.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fuse;

static void callIntrinsic(ImplicitLocOpBuilder &b, StringRef name,
                          ValueRange operands = {}) {
  LLVM::CallIntrinsicOp::create(b, b.getStringAttr("llvm.aarch64.sme." + name),
                                operands);
}

/// A caller may have left its own data in ZA, with TPIDR2 pointing to where it
/// is to be saved if anyone needs ZA. LLVM would call `__arm_tpidr2_save` for
/// this, which older C toolchains lack.
static void commitLazySave(ImplicitLocOpBuilder &b) {
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  Value zero = arith::ConstantIntOp::create(b, 0, 64);
  Value address =
      LLVM::CallIntrinsicOp::create(
          b, b.getI64Type(), b.getStringAttr("llvm.aarch64.sme.get.tpidr2"),
          ValueRange())
          .getResult(0);
  scf::IfOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne, address, zero),
      [&](OpBuilder &, Location) {
        // The block holds a buffer's address, and a 16-bit count of slices.
        Value block = LLVM::IntToPtrOp::create(b, pointer, address);
        Value buffer = LLVM::LoadOp::create(b, pointer, block);
        Value count = LLVM::LoadOp::create(
            b, b.getI16Type(),
            LLVM::GEPOp::create(b, pointer, pointer, block,
                                ArrayRef<LLVM::GEPArg>(1)));
        Value hasBuffer =
            LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, buffer,
                                 LLVM::ZeroOp::create(b, pointer));
        Value slices = arith::SelectOp::create(
            b, hasBuffer,
            arith::IndexCastUIOp::create(b, b.getIndexType(), count),
            Index(0).getValue(b));
        Index sliceBytes(
            b, arm_sme::StreamingVLOp::create(b, arm_sme::TypeSize::Byte)
                   .getResult());
        emitLoop(b, 0, Index(b, slices), 1, [&](Index slice) {
          Value offset = arith::IndexCastOp::create(
              b, b.getI64Type(), (slice * sliceBytes).getValue(b));
          Value operands[] = {
              arith::IndexCastOp::create(b, b.getI32Type(), slice.getValue(b)),
              LLVM::GEPOp::create(b, pointer, b.getI8Type(), buffer, offset),
              arith::ConstantIntOp::create(b, 0, 32)};
          callIntrinsic(b, "str", operands);
        });
        callIntrinsic(b, "set.tpidr2", zero);
        scf::YieldOp::create(b);
      });
}

static bool enablesZA(Operation *op) {
  auto call = dyn_cast<LLVM::CallIntrinsicOp>(op);
  return call && call.getIntrin() == "llvm.aarch64.sme.za.enable";
}

static void enterStreamingMode(func::FuncOp function) {
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  // A kernel's caller switches modes, so that the kernel's whole frame has one
  // vector length.
  function->setAttr(function->hasAttr(kKernelAttrName)
                        ? "arm_streaming"
                        : "arm_locally_streaming",
                    b.getUnitAttr());

  // After the allocations, which must stay in the entry block.
  for (memref::AllocaOp alloca :
       llvm::make_early_inc_range(function.front().getOps<memref::AllocaOp>()))
    if (alloca->getNumOperands() == 0)
      alloca->moveBefore(&function.front(), function.front().begin());
  b.setInsertionPoint(
      &*llvm::find_if_not(function.front(), llvm::IsaPred<memref::AllocaOp>));
  commitLazySave(b);
  callIntrinsic(b, "za.enable");
  for (func::ReturnOp exit : function.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(exit);
    callIntrinsic(b, "za.disable");
  }
}

/// Tables for a function that switches modes record SVE's vector length. To
/// read that without SVE, LLVM calls `__arm_get_current_vg`, which libgcc 12
/// lacks. Darwin's tables do without it.
static bool allowsUnwindTable(Operation *function, const SymbolTable &symbols,
                              const Machine &machine) {
  if (machine.target.has("sve") || machine.target.getTriple().isOSDarwin())
    return true;
  auto findSwitch = [&](LLVM::CallOp call) {
    auto callee =
        symbols.lookup<LLVM::LLVMFuncOp>(call.getCallee().value_or(""));
    return WalkResult(failure(callee && callee.getArmStreaming()));
  };
  return !cast<LLVM::LLVMFuncOp>(function).getArmLocallyStreaming() &&
         !function->walk(findSwitch).wasInterrupted();
}

const Mode sme::kStreaming = {enterStreamingMode, enablesZA,
                              emitTransposingCopy, ::allowsUnwindTable};
