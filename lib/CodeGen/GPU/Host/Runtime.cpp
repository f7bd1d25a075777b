//===- Runtime.cpp - Calls of the code in Runtime.c -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/GPU/Host/Runtime.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::cuda;

/// Empty if the build had no Clang.
static constexpr StringLiteral kSource =
#include "Runtime.inc"
    ;

static constexpr StringLiteral kPrefix = "fuse.gpu.";

FailureOr<Runtime> Runtime::addTo(SymbolTable &symbols) {
  Operation *module = symbols.getOp();
  if (kSource.empty())
    return emitError(module->getLoc(),
                     "this build of Fuse has no GPU runtime, since CMake found "
                     "no clang and mlir-translate beside LLVM");
  OwningOpRef<ModuleOp> source =
      parseSourceString<ModuleOp>(kSource, module->getContext());
  if (!source)
    return failure();

  SymbolTable own(*source);
  auto ops = llvm::to_vector(source->getOps<SymbolOpInterface>());
  for (SymbolOpInterface op : ops) {
    auto function = dyn_cast<LLVM::LLVMFuncOp>(*op);
    if (function && function.isExternal())
      continue;
    if (failed(own.rename(op, (kPrefix + op.getName()).str())))
      return failure();
    op.setPrivate();
    if (function) {
      function.removeTargetFeaturesAttr();
      function.removeTuneCpuAttr();
    }
  }
  for (SymbolOpInterface op : ops) {
    if (Operation *other = symbols.lookup(op.getName())) {
      if (!isa<LLVM::LLVMFuncOp>(other))
        return emitError(other->getLoc())
               << "code for a GPU needs the name '" << op.getName() << "'";
      continue;
    }
    own.remove(op);
    op->remove();
    symbols.insert(op);
  }
  return Runtime(symbols);
}

Value Runtime::call(ImplicitLocOpBuilder &b, StringRef name,
                    ValueRange arguments) const {
  auto function = symbols->lookup<LLVM::LLVMFuncOp>((kPrefix + name).str());
  assert(function && "Runtime.c has no such function");
  SmallVector<Value> converted;
  for (auto [argument, type] :
       llvm::zip_equal(arguments, function.getArgumentTypes()))
    converted.push_back(argument.getType().isIndex()
                            ? arith::IndexCastOp::create(b, type, argument)
                            : argument);
  return LLVM::CallOp::create(b, function, converted).getResult();
}

Value Runtime::getText(ImplicitLocOpBuilder &b, StringRef text) {
  StringAttr bytes = b.getStringAttr(text.str() + '\0');
  LLVM::GlobalOp &global = texts[bytes];
  if (!global) {
    OpBuilder detached(b.getContext());
    global = LLVM::GlobalOp::create(
        detached, b.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Private,
        (kPrefix + "text." + Twine(texts.size())).str(), bytes);
    symbols->insert(global);
  }
  return LLVM::AddressOfOp::create(b, global);
}
