//===- CreateEntryPoints.cpp - The functions that C programs call ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/Common/Entry/CpuCheck.h"
#include "CodeGen/Common/TargetAnalysis.h"
#include "Dialect/Fuse/IR/Markers.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/CodeGen/Runtime.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_CREATEENTRYPOINTS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Wraps a planned function and its size function in the four C functions.
class EntryPointBuilder {
public:
  EntryPointBuilder(func::FuncOp body, func::FuncOp sizeFunction,
                    func::FuncOp cpuCheck, FunctionType signature,
                    SymbolTable &symbols)
      : body(body), sizeFunction(sizeFunction), cpuCheck(cpuCheck),
        symbols(symbols), name(body.getName()),
        b(body.getLoc(), body.getContext()),
        pointerType(LLVM::LLVMPointerType::get(b.getContext())),
        bufferTypes(signature.getNumInputs() + signature.getNumResults(),
                    pointerType),
        sizeTypes(sizeFunction.getNumArguments() - 1, b.getI64Type()) {}

  LogicalResult run();

private:
  func::FuncOp addFunction(StringRef suffix, ArrayRef<TypeRange> argumentGroups,
                           Type result);
  Value createInteger(int64_t value, unsigned width = 64) {
    return arith::ConstantIntOp::create(b, value, width);
  }
  Value createElementPointer(Value array, Type element, int32_t index);
  Value createBytesMemRef(Value pointer);
  Value isNull(Value pointer);
  Value isSuccess(Value status);
  void returnUnless(Value condition, Value result);
  SmallVector<Value> castToIndex(ValueRange sizes);
  Value loadAnswer(Value answers, int64_t index);
  std::pair<Value, Value> callSizeFunction(ValueRange sizes);

  func::FuncOp createMain(LLVM::LLVMFuncOp alignedAlloc, LLVM::LLVMFuncOp free);
  void createWorkspaceSize();
  void createOutputShapes();
  void createInvoke(func::FuncOp main);

  func::FuncOp body, sizeFunction;
  /// Null if there is nothing to check.
  func::FuncOp cpuCheck;
  SymbolTable &symbols;
  std::string name;
  ImplicitLocOpBuilder b;
  Type pointerType;
  SmallVector<Type> bufferTypes, sizeTypes;
};
} // namespace

static constexpr StringLiteral kWorkspaceSizeSuffix = "_workspace_size";
static constexpr StringLiteral kOutputShapesSuffix = "_output_shapes";
static constexpr StringLiteral kInvokeSuffix = "_invoke";

func::FuncOp EntryPointBuilder::addFunction(StringRef suffix,
                                            ArrayRef<TypeRange> argumentGroups,
                                            Type result) {
  SmallVector<Type> arguments;
  for (TypeRange group : argumentGroups)
    llvm::append_range(arguments, group);
  auto function = func::FuncOp::create(b.getLoc(), name + suffix.str(),
                                       b.getFunctionType(arguments, result));
  function->setAttr(kBaselineAttrName, b.getUnitAttr());
  symbols.insert(function);
  b.setInsertionPointToStart(function.addEntryBlock());
  return function;
}

Value EntryPointBuilder::createElementPointer(Value array, Type element,
                                              int32_t index) {
  return LLVM::GEPOp::create(b, pointerType, element, array,
                             ArrayRef<LLVM::GEPArg>(index));
}

/// Only views of it are accessed, and they bring their own sizes.
Value EntryPointBuilder::createBytesMemRef(Value pointer) {
  auto type =
      MemRefType::get({std::numeric_limits<int64_t>::max()}, b.getI8Type());
  Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), LLVMTypeConverter(b.getContext()), type, pointer);
  return UnrealizedConversionCastOp::create(b, body.getArgumentTypes().back(),
                                            descriptor)
      .getResult(0);
}

Value EntryPointBuilder::isNull(Value pointer) {
  return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, pointer,
                              LLVM::ZeroOp::create(b, pointerType));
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

/// Returns the status, and the workspace's size followed by the outputs' sizes.
std::pair<Value, Value> EntryPointBuilder::callSizeFunction(ValueRange sizes) {
  SmallVector<Value> arguments = castToIndex(sizes);
  arguments.push_back(memref::AllocaOp::create(
      b, cast<MemRefType>(sizeFunction.getArgumentTypes().back())));
  return {func::CallOp::create(b, sizeFunction, arguments).getResult(0),
          arguments.back()};
}

func::FuncOp EntryPointBuilder::createMain(LLVM::LLVMFuncOp alignedAlloc,
                                           LLVM::LLVMFuncOp free) {
  func::FuncOp main =
      addFunction("", {bufferTypes, sizeTypes, pointerType}, b.getI32Type());
  ValueRange buffers = main.getArguments().take_front(bufferTypes.size());
  ValueRange sizes =
      main.getArguments().slice(bufferTypes.size(), sizeTypes.size());
  Value given = main.getArguments().back();
  auto [status, answers] = callSizeFunction(sizes);
  if (cpuCheck) {
    Value isSupported = func::CallOp::create(b, cpuCheck).getResult(0);
    returnUnless(
        isSupported,
        createInteger(llvm::to_underlying(Status::UnsupportedCpu), 32));
  }
  returnUnless(isSuccess(status), status);

  Value bytes = loadAnswer(answers, 0);
  Value needsBytes = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, bytes,
                                           createInteger(0));
  Value allocates = arith::AndIOp::create(b, isNull(given), needsBytes);
  Value workspace =
      scf::IfOp::create(
          b, allocates,
          [&](OpBuilder &, Location) {
            Value arguments[] = {createInteger(kWorkspaceAlignment), bytes};
            scf::YieldOp::create(
                b,
                LLVM::CallOp::create(b, alignedAlloc, arguments).getResult());
          },
          [&](OpBuilder &, Location) { scf::YieldOp::create(b, given); })
          .getResult(0);
  Value isMissing = arith::AndIOp::create(b, isNull(workspace), needsBytes);
  Value isPresent = arith::XOrIOp::create(b, isMissing, createInteger(1, 1));
  returnUnless(isPresent,
               createInteger(llvm::to_underlying(Status::OutOfMemory), 32));

  SmallVector<Value> arguments = llvm::map_to_vector(
      buffers, [&](Value buffer) { return createBytesMemRef(buffer); });
  llvm::append_range(arguments, castToIndex(sizes));
  arguments.push_back(createBytesMemRef(workspace));
  Value result = func::CallOp::create(b, body, arguments).getResult(0);
  scf::IfOp::create(b, allocates, [&](OpBuilder &, Location) {
    LLVM::CallOp::create(b, free, workspace);
    scf::YieldOp::create(b);
  });
  func::ReturnOp::create(b, result);
  return main;
}

void EntryPointBuilder::createWorkspaceSize() {
  func::FuncOp function =
      addFunction(kWorkspaceSizeSuffix, {sizeTypes}, b.getI64Type());
  auto [status, answers] = callSizeFunction(function.getArguments());
  Value sizeMax = createInteger(-1);
  returnUnless(isSuccess(status), sizeMax);
  func::ReturnOp::create(b, loadAnswer(answers, 0));
}

void EntryPointBuilder::createOutputShapes() {
  func::FuncOp function = addFunction(kOutputShapesSuffix,
                                      {sizeTypes, pointerType}, b.getI32Type());
  auto [status, answers] =
      callSizeFunction(function.getArguments().drop_back());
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
      kInvokeSuffix, {pointerType, pointerType, pointerType}, b.getI32Type());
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

LogicalResult EntryPointBuilder::run() {
  for (StringRef suffix :
       {kWorkspaceSizeSuffix, kOutputShapesSuffix, kInvokeSuffix})
    if (Operation *other = symbols.lookup(name + suffix.str()))
      return emitError(other->getLoc())
             << "the entry point '" << name << "' needs the name '" << name
             << suffix << "'";
  Operation *module = symbols.getOp();
  FailureOr<LLVM::LLVMFuncOp> alignedAlloc =
      LLVM::lookupOrCreateAlignedAllocFn(b, module, b.getI64Type());
  FailureOr<LLVM::LLVMFuncOp> free = LLVM::lookupOrCreateFreeFn(b, module);
  if (failed(alignedAlloc) || failed(free))
    return failure();

  symbols.remove(body);
  body.setName(name + ".body");
  body->removeAttr(kEntryAttrName);
  symbols.insert(body);
  sizeFunction->setAttr(kBaselineAttrName, b.getUnitAttr());
  func::FuncOp main = createMain(*alignedAlloc, *free);
  createWorkspaceSize();
  createOutputShapes();
  createInvoke(main);
  return success();
}

namespace {
///   func.func private @f(...) attributes {fuse.entry = {sizes = @f.sizes,
///   ...}}
///
/// becomes
///
///   func.func private @f.body(...)
///   func.func @f(%in: !llvm.ptr, %out: !llvm.ptr, %size: i64, ...) -> i32
///   func.func @f_workspace_size, @f_output_shapes, @f_invoke
struct CreateEntryPointsPass
    : TargetPass<fuse::impl::CreateEntryPointsBase<CreateEntryPointsPass>> {
  void runFor(const TargetAnalysis &analysis) override {
    SmallVector<CpuProbe> probes =
        Architecture::of(analysis.target).getProbes(analysis.target);
    probes.append(findRequests(getOperation(), analysis.target));
    FailureOr<func::FuncOp> cpuCheck = func::FuncOp();
    SymbolTable symbols(getOperation());
    for (func::FuncOp body :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      auto plan = body->getAttrOfType<DictionaryAttr>(kEntryAttrName);
      if (!plan)
        continue;
      auto signature =
          cast<FunctionType>(plan.getAs<TypeAttr>("signature").getValue());
      auto sizeFunction = symbols.lookup<func::FuncOp>(
          plan.getAs<FlatSymbolRefAttr>("sizes").getAttr());
      if (!llvm::all_of(signature.getInputs(), llvm::IsaPred<MemRefType>)) {
        emitError(body.getLoc(), "a C entry point takes only tensors");
        return signalPassFailure();
      }
      if (!sizeFunction || sizeFunction.getNumArguments() == 0 ||
          body.getNumArguments() != signature.getNumInputs() +
                                        signature.getNumResults() +
                                        sizeFunction.getNumArguments()) {
        emitError(body.getLoc()) << "'" << kEntryAttrName
                                 << "' is not what --fuse-plan-memory wrote";
        return signalPassFailure();
      }
      if (!probes.empty() && !*cpuCheck)
        cpuCheck = createCpuCheck(probes, symbols);
      if (failed(cpuCheck) ||
          failed(EntryPointBuilder(body, sizeFunction, *cpuCheck, signature,
                                   symbols)
                     .run()))
        return signalPassFailure();
    }
  }
};
} // namespace
