//===- EntryPointBuilder.cpp - The C functions of a model -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Entry/EntryPointBuilder.h"

#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Runtime.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::fuse;

EntryPointBuilder::EntryPointBuilder(func::FuncOp body,
                                     func::FuncOp sizeFunction,
                                     func::FuncOp stateSizeFunction,
                                     FunctionType signature,
                                     SymbolTable &symbols)
    : body(body), b(body.getLoc(), body.getContext()),
      pointerType(LLVM::LLVMPointerType::get(b.getContext())),
      sizeFunction(sizeFunction), stateSizeFunction(stateSizeFunction),
      symbols(symbols), name(body.getName()),
      bufferTypes(signature.getNumInputs() + signature.getNumResults() +
                      (stateSizeFunction != nullptr),
                  pointerType),
      sizeTypes(sizeFunction.getNumArguments() - 1, b.getI64Type()) {}

SmallVector<Type> EntryPointBuilder::getParameterTypes() const {
  SmallVector<Type> types(bufferTypes);
  types.append(sizeTypes);
  types.push_back(pointerType);
  return types;
}

func::FuncOp EntryPointBuilder::addFunction(StringRef suffix,
                                            TypeRange arguments,
                                            TypeRange results) {
  auto function = func::FuncOp::create(b.getLoc(), name + suffix.str(),
                                       b.getFunctionType(arguments, results));
  function->setAttr(kBaselineAttrName, b.getUnitAttr());
  symbols.insert(function);
  b.setInsertionPointToStart(function.addEntryBlock());
  return function;
}

Value EntryPointBuilder::createInteger(int64_t value, unsigned width) {
  return arith::ConstantIntOp::create(b, value, width);
}

Value EntryPointBuilder::createElementPointer(Value array, Type element,
                                              int32_t index) {
  return LLVM::GEPOp::create(b, pointerType, element, array,
                             ArrayRef<LLVM::GEPArg>(index));
}

Value fuse::createMemRefAt(ImplicitLocOpBuilder &b, Value pointer,
                           MemRefType type) {
  Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), LLVMTypeConverter(b.getContext()), type, pointer);
  return UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0);
}

/// Only views of it are accessed, and they bring their own sizes.
Value EntryPointBuilder::createBytesMemRef(Value pointer) {
  return memref::CastOp::create(
      b, MemRefType::get({ShapedType::kDynamic}, b.getI8Type()),
      createMemRefAt(b, pointer, MemRefType::get({INT64_MAX}, b.getI8Type())));
}

Value EntryPointBuilder::isSuccess(Value status) {
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq, status,
      createInteger(llvm::to_underlying(Status::Success), 32));
}

void EntryPointBuilder::returnUnless(Value condition, Value result) {
  Region &region = *b.getBlock()->getParent();
  Block *exit = &region.emplaceBlock();
  Block *next = &region.emplaceBlock();
  cf::CondBranchOp::create(b, condition, next, exit);
  b.setInsertionPointToStart(exit);
  func::ReturnOp::create(b, result);
  b.setInsertionPointToStart(next);
}

SmallVector<Value> EntryPointBuilder::castToIndex(ValueRange sizes) {
  return llvm::map_to_vector(sizes, [&](Value size) -> Value {
    return arith::IndexCastOp::create(b, b.getIndexType(), size);
  });
}

Value EntryPointBuilder::loadAnswer(Value answers, int64_t index) {
  Value position = arith::ConstantIndexOp::create(b, index);
  return arith::IndexCastOp::create(
      b, b.getI64Type(), memref::LoadOp::create(b, answers, position));
}

/// Returns the status, and the answers: a size in bytes, and any outputs'
/// sizes.
std::pair<Value, Value> EntryPointBuilder::callSizeFunction(func::FuncOp callee,
                                                            ValueRange sizes) {
  SmallVector<Value> arguments = castToIndex(sizes);
  auto atEntry = ImplicitLocOpBuilder::atBlockBegin(
      b.getLoc(), &b.getBlock()->getParent()->front());
  arguments.push_back(memref::AllocaOp::create(
      atEntry, cast<MemRefType>(callee.getArgumentTypes().back())));
  return {func::CallOp::create(b, callee, arguments).getResult(0),
          arguments.back()};
}

Value EntryPointBuilder::checkSizes(ValueRange parameters) {
  auto [status, answers] = callSizeFunction(
      sizeFunction, parameters.slice(bufferTypes.size(), sizeTypes.size()));
  returnUnless(isSuccess(status), status);
  return loadAnswer(answers, 0);
}

Value EntryPointBuilder::callBody(ValueRange parameters) {
  SmallVector<Value> arguments = llvm::map_to_vector(
      parameters.take_front(bufferTypes.size()),
      [&](Value buffer) { return createBytesMemRef(buffer); });
  arguments.append(
      castToIndex(parameters.slice(bufferTypes.size(), sizeTypes.size())));
  arguments.push_back(createBytesMemRef(parameters[arguments.size()]));
  llvm::append_range(arguments, parameters.drop_front(arguments.size()));
  return func::CallOp::create(b, body, arguments).getResult(0);
}

void EntryPointBuilder::createByteCount(StringRef suffix, func::FuncOp callee) {
  callee->setAttr(kBaselineAttrName, b.getUnitAttr());
  func::FuncOp function = addFunction(suffix, sizeTypes, b.getI64Type());
  auto [status, answers] = callSizeFunction(callee, function.getArguments());
  Value sizeMax = createInteger(-1);
  returnUnless(isSuccess(status), sizeMax);
  func::ReturnOp::create(b, loadAnswer(answers, 0));
}

void EntryPointBuilder::createOutputShapes() {
  SmallVector<Type> types(sizeTypes);
  types.push_back(pointerType);
  func::FuncOp function = addFunction("_output_shapes", types, b.getI32Type());
  auto [status, answers] =
      callSizeFunction(sizeFunction, function.getArguments().drop_back());
  returnUnless(isSuccess(status), status);
  for (int32_t index = 1;
       index < cast<MemRefType>(answers.getType()).getNumElements(); ++index) {
    Value size = loadAnswer(answers, index);
    LLVM::StoreOp::create(b, size,
                          createElementPointer(function.getArguments().back(),
                                               b.getI64Type(), index - 1));
  }
  func::ReturnOp::create(b, status);
}

void EntryPointBuilder::createInvoke(func::FuncOp main) {
  func::FuncOp function = addFunction(
      "_invoke", {pointerType, pointerType, pointerType}, b.getI32Type());
  SmallVector<Value> arguments;
  auto loadAll = [&](Value array, ArrayRef<Type> types) {
    for (auto [index, type] : llvm::enumerate(types))
      arguments.push_back(LLVM::LoadOp::create(
          b, type, createElementPointer(array, type, index)));
  };
  loadAll(function.getArgument(0), bufferTypes);
  loadAll(function.getArgument(1), sizeTypes);
  arguments.push_back(function.getArgument(2));
  func::ReturnOp::create(b,
                         func::CallOp::create(b, main, arguments).getResults());
}

LogicalResult EntryPointBuilder::run(MainFn createMain) {
  for (StringRef suffix : kEntrySuffixes)
    if (Operation *other = symbols.lookup(name + suffix.str()))
      return emitError(other->getLoc())
             << "the entry point '" << name << "' needs the name '" << name
             << suffix << "'";

  symbols.remove(body);
  body.setName(name + ".body");
  body->removeAttr(kEntryAttrName);
  symbols.insert(body);

  FailureOr<func::FuncOp> main = createMain(*this);
  if (failed(main))
    return failure();
  createByteCount("_workspace_size", sizeFunction);
  if (stateSizeFunction)
    createByteCount("_state_size", stateSizeFunction);
  createOutputShapes();
  createInvoke(*main);
  return success();
}

LogicalResult EntryPointBuilder::wrapAll(SymbolTable &symbols,
                                         MainFn createMain) {
  for (func::FuncOp body : llvm::to_vector(
           cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>())) {
    auto plan = body->getAttrOfType<DictionaryAttr>(kEntryAttrName);
    if (!plan)
      continue;
    auto signature =
        cast<FunctionType>(plan.getAs<TypeAttr>("signature").getValue());
    auto lookUp = [&](StringRef key) {
      auto name = plan.getAs<FlatSymbolRefAttr>(key);
      return name ? symbols.lookup<func::FuncOp>(name.getAttr()) : nullptr;
    };
    func::FuncOp sizeFunction = lookUp("sizes"),
                 stateSizeFunction = lookUp("state_size");
    if (!llvm::all_of(signature.getInputs(), llvm::IsaPred<MemRefType>))
      return emitError(body.getLoc(), "a C entry point takes only tensors");
    if (!sizeFunction || sizeFunction.getNumArguments() == 0 ||
        body.getNumArguments() !=
            signature.getNumInputs() + signature.getNumResults() +
                (stateSizeFunction != nullptr) + sizeFunction.getNumArguments())
      return emitError(body.getLoc())
             << "'" << kEntryAttrName
             << "' is not what --fuse-plan-memory wrote";
    if (failed(EntryPointBuilder(body, sizeFunction, stateSizeFunction,
                                 signature, symbols)
                   .run(createMain)))
      return failure();
  }
  return success();
}
