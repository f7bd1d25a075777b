//===- Transplant.cpp - Moves compiled functions into a host's module -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Host/Transplant.h"

#include "CodeGen/Common/StridedView.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fuse;

///   func.call @kernel(%x) : (memref<?xf32>) -> ()
///
/// becomes
///
///   llvm.call @kernel(%pointer, %pointer, %offset, %size, %stride)
static void callLowered(func::CallOp call, LLVM::LLVMFuncOp kernel) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  Values arguments;
  auto add = [&](Value value) {
    arguments.push_back(
        value.getType().isIndex()
            ? arith::IndexCastOp::create(b, b.getI64Type(), value)
            : value);
  };
  for (Value operand : call.getOperands()) {
    if (!isa<MemRefType>(operand.getType())) {
      add(operand);
      continue;
    }
    add(memref::ExtractAlignedPointerAsIndexOp::create(b, operand));
    Value pointer =
        LLVM::IntToPtrOp::create(b, LLVM::LLVMPointerType::get(b.getContext()),
                                 arguments.pop_back_val());
    arguments.append(2, pointer);
    llvm::for_each(memref::ExtractStridedMetadataOp::create(b, operand)
                       .getResults()
                       .drop_front(),
                   add);
  }
  call.replaceAllUsesWith(
      LLVM::CallOp::create(b, kernel, arguments).getResults());
  call.erase();
}

/// Attributes of the function itself go before the host's flags for LLVM.
static void pinTarget(Operation *function, const Target &target) {
  Builder b(function->getContext());
  SmallVector<Attribute> attrs;
  for (auto [name, value] : Architecture::of(target).getAttributes(target))
    attrs.push_back(b.getStrArrayAttr({name, value}));
  attrs.push_back(b.getStrArrayAttr({"target-features", target.getFeatures()}));
  // It switches to SME's mode for its kernels, which its caller might not.
  if (isa<func::FuncOp>(function)) {
    attrs.append({b.getStrArrayAttr({"target-cpu", target.getCpu()}),
                  b.getStringAttr("noinline"), b.getStringAttr("nounwind")});
  }
  function->setAttr("passthrough", b.getArrayAttr(attrs));
}

static void dropMarkers(Operation *op) {
  for (NamedAttribute attr : llvm::to_vector(op->getDiscardableAttrs()))
    if (attr.getName().strref().starts_with("fuse."))
      op->removeAttr(attr.getName());
}

LogicalResult Transplant::run(const Target &target,
                              function_ref<LogicalResult(ModuleOp)> lower) {
  OwningOpRef<ModuleOp> lowered = planned.clone();
  if (failed(lower(*lowered)))
    return failure();
  SymbolTable loweredSymbols(*lowered);
  for (Operation *root : roots)
    root->walk([&](func::CallOp call) {
      callLowered(call,
                  loweredSymbols.lookup<LLVM::LLVMFuncOp>(call.getCallee()));
    });

  llvm::SetVector<Operation *> moved(llvm::from_range, roots);
  for (size_t next = 0; next < moved.size(); ++next) {
    moved[next]->walk([&](Operation *user) {
      SymbolTable &source = isa<LLVM::LLVMDialect>(user->getDialect())
                                ? loweredSymbols
                                : plannedSymbols;
      if (isa<LLVM::CallOp, LLVM::AddressOfOp, memref::GetGlobalOp>(user))
        user->getAttrDictionary().walk([&](FlatSymbolRefAttr symbol) {
          moved.insert(source.lookup(symbol.getAttr()));
        });
    });
  }

  auto findDeclared = [&](Operation *op) -> Operation * {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
    return function && function.isExternal()
               ? symbols.lookup(function.getName())
               : nullptr;
  };
  for (Operation *op : moved)
    if (Operation *own = findDeclared(op); own && !isa<LLVM::LLVMFuncOp>(own))
      return emitError(own->getLoc())
             << "the kernels call the library function "
             << SymbolTable::getSymbolName(own)
             << ", so this symbol must be an llvm.func or have another name";
  moved.remove_if(findDeclared);

  DenseMap<StringAttr, StringAttr> names;
  for (Operation *op : moved) {
    StringAttr name = SymbolTable::getSymbolName(op);
    op->remove();
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && !function.isExternal())
      pinTarget(op, target);
    op->walk(dropMarkers);
    names[name] = symbols.insert(op);
    if (auto function = dyn_cast<func::FuncOp>(op)) {
      function.setPrivate();
      op->setAttr(
          "llvm.linkage",
          LLVM::LinkageAttr::get(op->getContext(), LLVM::Linkage::Internal));
    }
  }
  AttrTypeReplacer renamer;
  renamer.addReplacement([&](FlatSymbolRefAttr symbol) {
    StringAttr name = names.lookup(symbol.getAttr());
    return name ? FlatSymbolRefAttr::get(name) : symbol;
  });
  for (Operation *op : moved)
    renamer.recursivelyReplaceElementsIn(op);
  return success();
}

/// A failed check stays a `cf.assert`, for the host to lower, so no status is
/// needed.
static void replaceStatus(func::FuncOp function, ValueRange results) {
  function->removeAttr(kReturnsStatusAttrName);
  function.front().getTerminator()->setOperands(results);
  function.setType(FunctionType::get(function.getContext(),
                                     function.front().getArgumentTypes(),
                                     results.getTypes()));
}

/// A host has its buffers as typed memrefs, which no op can view as bytes.
static void takeTyped(BlockArgument bytes, RankedTensorType tensor) {
  bytes.setType(MemRefType::get(tensor.getShape(), tensor.getElementType()));
  for (Operation *user : llvm::to_vector(bytes.getUsers())) {
    auto view = cast<memref::ViewOp>(user);
    ImplicitLocOpBuilder b(view.getLoc(), view);
    MemRefType type = view.getType();
    Value buffer = bytes;
    if (tensor.getElementType() != type.getElementType())
      buffer = UnrealizedConversionCastOp::create(
                   b, MemRefType::get(tensor.getShape(), type.getElementType()),
                   buffer)
                   .getResult(0);
    SmallVector<Index> sizes;
    for (OpFoldResult size :
         getMixedValues(type.getShape(), view.getSizes(), b))
      sizes.emplace_back(b, size);
    if (buffer.getType() != type)
      buffer = memref::CastOp::create(
          b, type, StridedView::contiguous(buffer, sizes).materialize(b));
    view.replaceAllUsesWith(buffer);
    view.erase();
  }
}

/// Makes a kernel of all of `body`, and returns a function that calls it.
static func::FuncOp wrap(func::FuncOp body, SymbolTable &symbols) {
  body.setType(FunctionType::get(body.getContext(),
                                 body.front().getArgumentTypes(),
                                 body.getResultTypes()));
  ImplicitLocOpBuilder b(body.getLoc(), body.getContext());
  body->setAttr(kKernelAttrName, b.getUnitAttr());
  auto wrapper =
      func::FuncOp::create(b, body.getName(), body.getFunctionType());
  symbols.insert(wrapper);
  b.setInsertionPointToStart(wrapper.addEntryBlock());
  Value status =
      func::CallOp::create(b, body, wrapper.getArguments()).getResult(0);
  Value zero = arith::ConstantIntOp::create(b, 0, 32);
  cf::AssertOp::create(
      b, arith::CmpIOp::create(b, arith::CmpIPredicate::eq, status, zero),
      "an assertion in a kernel failed");
  func::ReturnOp::create(b);
  return wrapper;
}

PlannedFunctions Transplant::adapt(StringAttr name, FunctionType type,
                                   bool hasOpenMP) {
  auto body = plannedSymbols.lookup<func::FuncOp>(name);
  auto sizes = plannedSymbols.lookup<func::FuncOp>(
      cast<DictionaryAttr>(body->removeAttr(kEntryAttrName))
          .getAs<FlatSymbolRefAttr>("sizes")
          .getAttr());
  for (auto [argument, own] :
       llvm::zip(body.getArguments(),
                 llvm::concat<const Type>(type.getInputs(), type.getResults())))
    if (auto tensor = dyn_cast<RankedTensorType>(own))
      takeTyped(argument, tensor);
  // Upstream's deallocation breaks OpenMP's ops, but leaves an llvm.func alone.
  if (hasOpenMP)
    body = wrap(body, plannedSymbols);
  body.setPublic();
  replaceStatus(body, {});

  Values answers;
  for (memref::StoreOp store :
       llvm::make_early_inc_range(sizes.getOps<memref::StoreOp>())) {
    answers.push_back(store.getValue());
    store.erase();
  }
  sizes.front().eraseArgument(sizes.front().getNumArguments() - 1);
  replaceStatus(sizes, answers);
  roots.append({sizes, body});
  return {sizes, body};
}
