//===- Names.cpp - Names of inputs, outputs and sizes ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Names.h"

#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::fuse;

static ArrayRef<int64_t> getRankedShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() ? shaped.getShape() : ArrayRef<int64_t>();
}

static size_t countDynamicSizes(Type type) {
  return llvm::count_if(getRankedShape(type), ShapedType::isDynamic);
}

static bool namesEachSize(Attribute attr, Type type) {
  auto names = dyn_cast_if_present<ArrayAttr>(attr);
  return names && names.size() == countDynamicSizes(type) &&
         llvm::all_of(names, llvm::IsaPred<StringAttr>);
}

LogicalResult fuse::verifyNames(FunctionOpInterface function) {
  Location loc = function.getLoc();
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    Attribute names = function.getArgAttr(index, kSizeNamesAttrName);
    if (names && !namesEachSize(names, type))
      return emitError(loc) << "'" << kSizeNamesAttrName << "' of input "
                            << index << " must hold a string for each of the "
                            << countDynamicSizes(type)
                            << " dynamic sizes of its type, but is " << names;
  }
  for (unsigned index : llvm::seq(function.getNumResults()))
    if (function.getResultAttr(index, kSizeNamesAttrName))
      return emitError(loc)
             << "output " << index << " has '" << kSizeNamesAttrName
             << "', which only inputs may have";
  return success();
}

/// The name of each dimension of an input: empty if it is static or unnamed.
static SmallVector<StringRef> getDimNames(FunctionOpInterface function,
                                          unsigned input) {
  Type type = function.getArgumentTypes()[input];
  ArrayRef<int64_t> shape = getRankedShape(type);
  SmallVector<StringRef> names(shape.size());
  Attribute attr = function.getArgAttr(input, kSizeNamesAttrName);
  if (!namesEachSize(attr, type))
    return names;
  ArrayRef<Attribute> rest = cast<ArrayAttr>(attr).getValue();
  for (auto [name, size] : llvm::zip_equal(names, shape))
    if (ShapedType::isDynamic(size))
      name = cast<StringAttr>(rest.consume_front());
  return names;
}

SmallVector<InputSize> fuse::getInputSizes(FunctionOpInterface function) {
  SmallVector<InputSize> sizes;
  llvm::StringMap<unsigned> positions;
  for (auto [input, type] : llvm::enumerate(function.getArgumentTypes())) {
    for (auto [dim, name] : llvm::enumerate(getDimNames(function, input))) {
      if (ShapedType::isStatic(getRankedShape(type)[dim]))
        continue;
      unsigned position = sizes.size();
      if (!name.empty())
        position = positions.try_emplace(name, position).first->second;
      if (position == sizes.size())
        sizes.push_back({name.str(), {}});
      sizes[position].uses.push_back(
          {static_cast<unsigned>(input), static_cast<unsigned>(dim)});
    }
  }
  for (auto [position, size] : llvm::enumerate(sizes)) {
    if (!size.name.empty())
      continue;
    size.name = "size" + std::to_string(position);
    while (positions.contains(size.name))
      size.name += '_';
  }
  return sizes;
}

unsigned fuse::findInputSize(ArrayRef<InputSize> sizes, unsigned input,
                             unsigned dim) {
  const InputSize *found = llvm::find_if(sizes, [&](const InputSize &size) {
    return llvm::any_of(size.uses, [&](InputSize::Use use) {
      return use.input == input && use.dim == dim;
    });
  });
  assert(found != sizes.end() && "not a dynamic dimension of an input");
  return found - sizes.begin();
}

std::pair<Value, unsigned> fuse::getFirstAppearance(Value tensor,
                                                    unsigned dim) {
  auto argument = dyn_cast<BlockArgument>(tensor);
  auto function = dyn_cast_if_present<FunctionOpInterface>(
      argument ? argument.getOwner()->getParentOp() : nullptr);
  if (!function || !argument.getOwner()->isEntryBlock())
    return {tensor, dim};
  SmallVector<StringRef> ownNames =
      getDimNames(function, argument.getArgNumber());
  if (dim >= ownNames.size() || ownNames[dim].empty())
    return {tensor, dim};
  for (unsigned input = 0;; ++input) {
    SmallVector<StringRef> names = getDimNames(function, input);
    if (auto *found = llvm::find(names, ownNames[dim]); found != names.end())
      return {function.getArgument(input), found - names.begin()};
  }
}
