//===- Entry.cpp - Picks and names the function to compile ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/Entry.h"

#include "Driver/Compile/SystemNames.h"
#include "Driver/Emit/Identifiers.h"
#include "Support/Errors.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;

static std::string listNames(ArrayRef<func::FuncOp> functions) {
  auto getName = [](func::FuncOp function) { return function.getSymName(); };
  return llvm::join(llvm::map_range(functions, getName), ", ");
}

static Expected<func::FuncOp> findEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> defined, candidates;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function.isExternal())
      continue;
    defined.push_back(function);
    if (name.empty() ? function.isPublic() : function.getSymName() == name)
      candidates.push_back(function);
  }
  if (candidates.size() == 1)
    return candidates.front();
  if (defined.empty())
    return makeError("the model defines no function");
  if (!name.empty())
    return makeError("the model has no function '{0}'; it defines: {1}", name,
                     listNames(defined));
  return makeError(
      "the model has {0} public functions; pick one with --entry: {1}",
      candidates.size(), listNames(candidates.empty() ? defined : candidates));
}

Expected<func::FuncOp> fuse::selectEntry(ModuleOp module, StringRef name) {
  Expected<func::FuncOp> entry = findEntry(module, name);
  if (!entry)
    return entry;
  for (auto symbol : module.getOps<SymbolOpInterface>())
    if (symbol.getNameAttr())
      symbol.setPrivate();
  entry->setPublic();
  return entry;
}

static std::string makeIdentifier(StringRef text) {
  std::string name = text.str();
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !isIdentifierChar(c); },
      '_');
  return isIdentifier(name) ? name : "model_" + name;
}

static Error checkName(StringRef name, MLIRContext *context) {
  auto refuse = [&](StringRef reason) {
    return makeError("the name '{0}' {1}; choose another with --name", name,
                     reason);
  };
  if (!isIdentifier(name))
    return refuse("is not a C identifier");
  if (isReservedWord(name))
    return refuse("is reserved in C or C++");
  if (isLinkerSymbol(name))
    return refuse("belongs to the linker");
  if (mayBeCalledByCompiledCode(name))
    return refuse("belongs to the C library");
  if (std::optional<StringRef> library = findSystemLibrary(name))
    emitWarning(UnknownLoc::get(context))
        << "the name '" << name << "' belongs to " << *library
        << ", and a program's uses of it would reach the model instead; "
           "choose another with --name";
  return Error::success();
}

Error fuse::nameEntry(func::FuncOp entry, const CompileOptions &options) {
  std::string name = options.name;
  if (name.empty())
    name = entry.getSymName() == "main" ? makeIdentifier(options.nameForMain)
                                        : entry.getSymName().str();
  if (Error error = checkName(name, entry.getContext()))
    return error;
  if (name == entry.getSymName())
    return Error::success();

  SymbolTable symbols(entry->getParentOp());
  Operation *holder = symbols.lookup(name);
  if ((holder && failed(symbols.renameToUnique(holder, {}))) ||
      failed(symbols.rename(entry, name)))
    return makeError("cannot rename '{0}' to '{1}'", entry.getSymName(), name);
  return Error::success();
}
