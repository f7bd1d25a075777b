//===- LowerLaunches.cpp - Makes the host drive the device ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Host/LowerLaunches.h"

#include "CodeGen/Common/Entry/EntryPointBuilder.h"
#include "CodeGen/Common/Globals.h"
#include "CodeGen/Common/StridedView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

namespace {
class LaunchLowering {
public:
  LaunchLowering(func::FuncOp function, Runtime &runtime, Slots &slots)
      : function(function), runtime(runtime), slots(slots),
        b(function.getLoc(), function.getContext()),
        pointerType(b.getType<LLVM::LLVMPointerType>()),
        converter(b.getContext()) {}

  void run();

private:
  Value getAddress(Value memref, Index bytes);
  void require(Value holds) {
    cf::AssertOp::create(b, holds, "the device failed");
  }
  void lower(gpu::LaunchFuncOp launch);
  void lower(memref::GetGlobalOp weights);
  Value copyElement(StringRef direction, Value memref, ValueRange indices,
                    Value element);

  func::FuncOp function;
  Runtime &runtime;
  Slots &slots;
  ImplicitLocOpBuilder b;
  Type pointerType;
  LLVMTypeConverter converter;
  Value call;
  /// The arguments of one launch at a time, and pointers to them.
  LLVM::AllocaOp words, pointers;
  int64_t mostArguments = 1;
};
} // namespace

Value LaunchLowering::getAddress(Value memref, Index bytes) {
  Index start(
      b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref).getResult());
  return LLVM::IntToPtrOp::create(
      b, pointerType,
      arith::IndexCastOp::create(b, b.getI64Type(), (start + bytes).getValue(b))
          .getResult());
}

void LaunchLowering::lower(gpu::LaunchFuncOp launch) {
  Values arguments;
  for (Value operand : launch.getKernelOperands()) {
    Type type = converter.convertType(operand.getType());
    Value converted =
        type == operand.getType()
            ? operand
            : UnrealizedConversionCastOp::create(b, type, operand).getResult(0);
    if (auto memref = dyn_cast<MemRefType>(operand.getType()))
      MemRefDescriptor::unpack(b, b.getLoc(), converted, memref, arguments);
    else
      arguments.push_back(converted);
  }
  if (launch->hasAttr(kReturnsStatusAttrName))
    arguments.back() = runtime.call(b, "getVerdict", call);

  mostArguments = std::max<int64_t>(mostArguments, llvm::size(arguments));
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    auto getElement =
        [&, index = static_cast<int32_t>(index)](LLVM::AllocaOp array) {
          return LLVM::GEPOp::create(b, pointerType, array.getElemType(), array,
                                     ArrayRef<LLVM::GEPArg>(index));
        };
    Value word = getElement(words);
    LLVM::StoreOp::create(b, argument, word);
    LLVM::StoreOp::create(b, word, getElement(pointers));
  }
  Value slot = Index(slots.get(launch.getKernel())).getValue(b),
        name = runtime.getText(b, launch.getKernelName());
  runtime.call(b, "launch",
               {call, slot, name, launch.getGridSizeX(), launch.getBlockSizeX(),
                launch.getDynamicSharedMemorySize(), pointers});
  launch.erase();
}

void LaunchLowering::lower(memref::GetGlobalOp weights) {
  if (weights->use_empty())
    return weights.erase();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(weights->getUses()));
  b.setInsertionPointAfter(weights);
  MemRefType type = weights.getType();
  Value slot = Index(slots.get(weights.getNameAttr())).getValue(b),
        bytes = getAddress(weights, 0);
  Value copy =
      createMemRefAt(b,
                     runtime.call(b, "getWeights",
                                  {call, slot, bytes,
                                   Index(type.getNumElements() *
                                         getElementBytes(type.getElementType()))
                                       .getValue(b)}),
                     type);
  for (OpOperand *use : uses)
    use->set(copy);
}

/// Moves one element through the stack, which holds `element` first, if given.
Value LaunchLowering::copyElement(StringRef direction, Value memref,
                                  ValueRange indices, Value element) {
  Type type = getElementTypeOrSelf(memref);
  Value local = createMemRefAt(b, words, MemRefType::get({}, type));
  if (element)
    memref::StoreOp::create(b, element, local);
  StridedView view = StridedView::of(b, memref).at(llvm::map_to_vector(
      indices, [&](Value index) { return Index(b, index); }));
  int64_t bytes = getElementBytes(type);
  Value address = getAddress(view.base, view.offset * bytes);
  require(runtime.call(b, direction,
                       {call, words, address, Index(bytes).getValue(b)}));
  return local;
}

void LaunchLowering::run() {
  (void)function.insertArgument(function.getNumArguments(), pointerType, {},
                                b.getLoc());
  call = function.getArguments().back();
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) { ops.push_back(op); });

  b.setInsertionPointToStart(&function.front());
  auto count = LLVM::ConstantOp::create(b, b.getI64Type(), 1);
  words = LLVM::AllocaOp::create(b, pointerType, b.getI64Type(), count);
  pointers = LLVM::AllocaOp::create(b, pointerType, pointerType, count);
  for (Operation *op : ops) {
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
      lower(launch);
    } else if (auto weights = dyn_cast<memref::GetGlobalOp>(op)) {
      lower(weights);
    } else if (auto load = dyn_cast<memref::LoadOp>(op)) {
      load.replaceAllUsesWith(
          memref::LoadOp::create(b, copyElement("copyToHost", load.getMemRef(),
                                                load.getIndices(), nullptr))
              .getResult());
      load.erase();
    } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
      copyElement("copyToDevice", store.getMemRef(), store.getIndices(),
                  store.getValue());
      store.erase();
    } else if (isa<OffloadOp>(op)) {
      // The user's function knows nothing of the stream.
      require(runtime.call(b, "waitForAll", call));
      b.setInsertionPointAfter(op);
      require(runtime.call(b, "waitForAll", call));
    }
  }
  count.setValueAttr(b.getI64IntegerAttr(mostArguments));
}

void cuda::lowerLaunches(func::FuncOp function, Runtime &runtime,
                         Slots &slots) {
  LaunchLowering(function, runtime, slots).run();
}
