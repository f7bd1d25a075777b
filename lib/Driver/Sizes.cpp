//===- Sizes.cpp - The dynamic sizes of an entry point --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Entry.h"
#include "Support/Errors.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::Error;

RankedTensorType Signature::resolveInput(unsigned index,
                                         ArrayRef<int64_t> values) const {
  SmallVector<int64_t> shape(inputs[index].getShape());
  for (auto [dim, size] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(size))
      size = values[findInputSize(sizes, index, dim)];
  return inputs[index].clone(shape);
}

Error fuse::checkSizeNames(const llvm::StringMap<int64_t> &given,
                           ArrayRef<InputSize> sizes) {
  SmallVector<StringRef> names = llvm::map_to_vector(
      sizes, [](const InputSize &size) -> StringRef { return size.name; });
  for (StringRef name : given.keys())
    if (!llvm::is_contained(names, name))
      return makeError("the model has no dynamic size '{0}'; it has {1}", name,
                       names.empty() ? "none" : llvm::join(names, ", "));
  return Error::success();
}

/// Gives `argument` a more static type behind a cast, so that its users stay
/// valid. The sizes that remain keep their names.
static void pinArgument(func::FuncOp entry, BlockArgument argument,
                        ArrayRef<InputSize> sizes,
                        const llvm::StringMap<int64_t> &pinned) {
  auto type = dyn_cast<RankedTensorType>(argument.getType());
  if (!type || type.hasStaticShape())
    return;
  SmallVector<int64_t> shape(type.getShape());
  SmallVector<StringRef> names;
  unsigned index = argument.getArgNumber();
  for (auto [dim, size] : llvm::enumerate(shape)) {
    if (ShapedType::isStatic(size))
      continue;
    StringRef name = sizes[findInputSize(sizes, index, dim)].name;
    if (pinned.contains(name))
      size = pinned.at(name);
    else
      names.push_back(name);
  }
  auto builder = OpBuilder::atBlockBegin(&entry.front());
  entry.setArgAttr(index, kSizeNamesAttrName, builder.getStrArrayAttr(names));
  if (type.getShape().equals(shape))
    return;
  argument.setType(type.clone(shape));
  auto dynamic =
      tensor::CastOp::create(builder, argument.getLoc(), type, argument);
  argument.replaceAllUsesExcept(dynamic, dynamic);
}

Error fuse::pinSizes(ModuleOp model, StringRef entryName,
                     const llvm::StringMap<int64_t> &pinned) {
  if (pinned.empty())
    return Error::success();
  func::FuncOp entry;
  if (Error error = selectEntry(model, entryName).moveInto(entry))
    return error;
  if (failed(verifyNames(entry)) || !entry.symbolKnownUseEmpty(model))
    return makeError("cannot pin the sizes of '{0}', which must have valid "
                     "names and no callers",
                     entry.getSymName());
  SmallVector<InputSize> sizes = getInputSizes(entry);
  if (Error error = checkSizeNames(pinned, sizes))
    return error;

  model.getContext()->loadDialect<tensor::TensorDialect>();
  for (BlockArgument argument : entry.getArguments())
    pinArgument(entry, argument, sizes, pinned);
  entry.setType(FunctionType::get(model.getContext(),
                                  entry.front().getArgumentTypes(),
                                  entry.getResultTypes()));
  return Error::success();
}
