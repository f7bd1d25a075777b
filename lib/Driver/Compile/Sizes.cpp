//===- Sizes.cpp - The dynamic sizes of an entry point --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/Entry.h"
#include "Support/Errors.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::fuse;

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

Error fuse::hintSizes(func::FuncOp entry,
                      const llvm::StringMap<int64_t> &hints) {
  SmallVector<InputSize> sizes = getInputSizes(entry);
  if (Error error = checkSizeNames(hints, sizes))
    return error;
  for (const InputSize &size : sizes) {
    if (!hints.contains(size.name))
      continue;
    // Tracing ends at the first dimension of a name.
    auto [input, dim] = size.uses.front();
    auto type = cast<ShapedType>(entry.getArgumentTypes()[input]);
    SmallVector<int64_t> values;
    if (auto old = entry.getArgAttrOfType<DenseI64ArrayAttr>(
            input, kSizeHintsAttrName))
      values.assign(old.asArrayRef());
    values.resize(type.getNumDynamicDims(), -1);
    values[type.getDynamicDimIndex(dim)] = hints.at(size.name);
    entry.setArgAttr(input, kSizeHintsAttrName,
                     DenseI64ArrayAttr::get(entry.getContext(), values));
  }
  return Error::success();
}

/// Keeps the users of `value` valid, whose type has become more static.
static void castBack(OpBuilder &builder, Value value, Type oldType) {
  auto cast = tensor::CastOp::create(builder, value.getLoc(), oldType, value);
  value.replaceAllUsesExcept(cast, cast);
}

/// The sizes that remain keep their names.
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
  for (StringRef name : {kSizeHintsAttrName, kSizeLimitsAttrName}) {
    auto old = entry.getArgAttrOfType<DenseI64ArrayAttr>(index, name);
    if (!old || old.size() != static_cast<int64_t>(type.getNumDynamicDims()))
      continue;
    SmallVector<int64_t> kept;
    for (auto [dim, size] : llvm::enumerate(shape))
      if (ShapedType::isDynamic(size))
        kept.push_back(old[type.getDynamicDimIndex(dim)]);
    entry.setArgAttr(index, name, builder.getDenseI64ArrayAttr(kept));
  }
  argument.setType(type.clone(shape));
  castBack(builder, argument, type);
}

/// Makes a graph op read through the casts that hide static sizes, and casts
/// its more static result back. Leaves an op that would not be valid so.
static void refineTypes(InferShapedTypeOpInterface op) {
  if (!isa<FuseDialect>(op->getDialect()) || op->getNumResults() != 1 ||
      op->getNumRegions() != 0)
    return;
  Value result = op->getResult(0);
  auto type = dyn_cast<RankedTensorType>(result.getType());
  SmallVector<Value> operands(op->getOperands());
  if (!type || failed(tensor::foldTensorCast(op)))
    return;

  SmallVector<ShapedTypeComponents> inferred;
  SmallVector<int64_t> shape(type.getShape());
  if (succeeded(op.inferReturnTypeComponents(
          op->getContext(), /*location=*/std::nullopt, op->getOperands(),
          op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
          op->getRegions(), inferred)) &&
      inferred.front().hasRank())
    for (auto [size, known] : llvm::zip(shape, inferred.front().getDims()))
      if (ShapedType::isDynamic(size))
        size = known;
  result.setType(type.clone(shape));

  ScopedDiagnosticHandler silence(op->getContext(), [](Diagnostic &) {});
  if (failed(op->getName().verifyInvariants(op))) {
    op->setOperands(operands);
    result.setType(type);
  } else if (result.getType() != type) {
    OpBuilder builder(op->getContext());
    builder.setInsertionPointAfter(op);
    castBack(builder, result, type);
  }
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
  entry.walk(refineTypes);
  // Upstream's patterns carry the sizes through linalg.
  PassManager pm(model.getContext());
  pm.addPass(createCanonicalizerPass());
  if (failed(pm.run(model)))
    return makeError("the model is not valid with these sizes");
  return Error::success();
}
