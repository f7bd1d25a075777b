//===- EntryPointBuilder.h - The C functions of a model -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTBUILDER_H
#define FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTBUILDER_H

#include "CodeGen/Common/Index.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::fuse {

/// Wraps a planned function and its size function in the C functions. A back
/// end writes the one that runs the model.
class EntryPointBuilder {
public:
  /// Returns that function, whose arguments are `getParameterTypes()`.
  using MainFn = function_ref<FailureOr<func::FuncOp>(EntryPointBuilder &)>;

  /// Wraps each planned function of a module.
  static LogicalResult wrapAll(SymbolTable &symbols, MainFn createMain);

  /// The buffers with any state, the sizes and the workspace.
  SmallVector<Type> getParameterTypes() const;

  /// Adds a function with this suffix to the model's name, and moves into it.
  func::FuncOp addFunction(StringRef suffix, TypeRange arguments,
                           TypeRange results);

  /// Returns from the current function unless the sizes among `parameters` are
  /// good. Gives the bytes of workspace that they need.
  Value checkSizes(ValueRange parameters);

  /// Calls the model on `parameters`, and any after them that a back end has
  /// added to the body. Returns its status.
  Value callBody(ValueRange parameters);

  Value createInteger(int64_t value, unsigned width = 64);
  Value isSuccess(Value status);
  void returnUnless(Value condition, Value result);

  func::FuncOp body;
  ImplicitLocOpBuilder b;
  Type pointerType;

private:
  EntryPointBuilder(func::FuncOp body, func::FuncOp sizeFunction,
                    func::FuncOp stateSizeFunction, FunctionType signature,
                    SymbolTable &symbols);

  LogicalResult run(MainFn createMain);
  Value createElementPointer(Value array, Type element, int32_t index);
  Value createBytesMemRef(Value pointer);
  SmallVector<Value> castToIndex(ValueRange sizes);
  Value loadAnswer(Value answers, int64_t index);
  std::pair<Value, Value> callSizeFunction(func::FuncOp callee,
                                           ValueRange sizes);
  void createByteCount(StringRef suffix, func::FuncOp callee);
  void createOutputShapes();
  void createInvoke(func::FuncOp main);

  /// The second is null without a state.
  func::FuncOp sizeFunction, stateSizeFunction;
  SymbolTable &symbols;
  std::string name;
  SmallVector<Type> bufferTypes, sizeTypes;
};

/// A memref of the static `type` at `pointer`.
Value createMemRefAt(ImplicitLocOpBuilder &b, Value pointer, MemRefType type);

} // namespace mlir::fuse

#endif // FUSE_LIB_CODEGEN_COMMON_ENTRY_ENTRYPOINTBUILDER_H
