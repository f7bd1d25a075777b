//===- FunctionPool.cpp - Shares equal functions --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/FunctionPool.h"

using namespace mlir;
using namespace mlir::fuse;

/// Some kinds of function keep their name among these.
static DictionaryAttr getOwnAttributes(FunctionOpInterface function) {
  NamedAttrList attributes(function->getDiscardableAttrDictionary());
  attributes.erase(SymbolTable::getSymbolAttrName());
  attributes.erase(SymbolTable::getVisibilityAttrName());
  return attributes.getDictionary(function.getContext());
}

static unsigned hashFunction(FunctionOpInterface function) {
  llvm::hash_code hash = llvm::hash_combine(function.getFunctionType(),
                                            getOwnAttributes(function));
  function.getFunctionBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return static_cast<unsigned>(hash) >>
         1; // DenseMap reserves the largest keys.
}

void FunctionPool::offer(FunctionOpInterface function) {
  functionsByHash[hashFunction(function)].push_back(function);
}

Operation *FunctionPool::addAny(OwningOpRef<FunctionOpInterface> function) {
  SmallVector<FunctionOpInterface> &candidates =
      functionsByHash[hashFunction(*function)];
  for (FunctionOpInterface other : candidates)
    if (getOwnAttributes(other) == getOwnAttributes(*function) &&
        OperationEquivalence::isRegionEquivalentTo(
            &other.getFunctionBody(), &function->getFunctionBody(),
            OperationEquivalence::IgnoreLocations))
      return other;

  std::string stem = function->getName().str();
  unsigned &suffix = nextSuffixes[stem];
  while (symbols.lookup(function->getName()))
    function->setName(stem + "_" + std::to_string(suffix++));
  function->setPrivate();
  candidates.push_back(function.release());
  symbols.insert(candidates.back());
  return candidates.back();
}
