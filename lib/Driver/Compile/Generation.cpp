//===- Generation.cpp - Options for generating step by step ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver/Compile/Generation.h"

#include "Support/Errors.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fuse;

using llvm::Error;
using llvm::Expected;

static constexpr llvm::StringLiteral kPast = "past_key_values.",
                                     kPresent = "present.";

namespace {
/// The names of a function's inputs or outputs. One without goes by its index.
struct Names {
  Names(func::FuncOp entry, bool areInputs)
      : role(areInputs ? "input" : "output") {
    for (unsigned index : llvm::seq(areInputs ? entry.getNumArguments()
                                              : entry.getNumResults())) {
      auto name =
          areInputs
              ? entry.getArgAttrOfType<StringAttr>(index, kValueNameAttrName)
              : entry.getResultAttrOfType<StringAttr>(index,
                                                      kValueNameAttrName);
      all.push_back(name ? name.str() : std::to_string(index));
    }
  }

  Expected<unsigned> find(StringRef name) const {
    if (const std::string *found = llvm::find(all, name); found != all.end())
      return found - all.begin();
    constexpr size_t kMaxShown = 8;
    return makeError(
        "the model has no {0} '{1}'; it has {2}{3}", role, name,
        all.empty() ? "none"
                    : llvm::join(ArrayRef(all).take_front(kMaxShown), ", "),
        all.size() > kMaxShown ? " and more" : "");
  }

  StringRef role;
  SmallVector<std::string> all;
};
} // namespace

/// Names may hold colons themselves, as in "h:0".
static std::pair<StringRef, StringRef> splitPair(StringRef pair,
                                                 const Names &inputs) {
  for (size_t colon = pair.find(':'); colon != StringRef::npos;
       colon = pair.find(':', colon + 1))
    if (llvm::is_contained(inputs.all, pair.take_front(colon)))
      return {pair.take_front(colon), pair.drop_front(colon + 1)};
  return pair.split(':');
}

Error fuse::markStates(func::FuncOp entry, ArrayRef<std::string> pairs) {
  Names inputs(entry, /*areInputs=*/true), outputs(entry, /*areInputs=*/false);
  auto mark = [&](StringRef past, StringRef present) -> Error {
    unsigned input = 0, output = 0;
    if (Error error = inputs.find(past).moveInto(input))
      return error;
    if (Error error = outputs.find(present).moveInto(output))
      return error;
    IntegerAttr index = Builder(entry).getI64IntegerAttr(output);
    if (auto old = entry.getArgAttrOfType<IntegerAttr>(input, kStateAttrName);
        old && old.getValue().getLimitedValue() != output)
      return makeError("--state pairs the input '{0}' with two outputs", past);
    entry.setArgAttr(input, kStateAttrName, index);
    return Error::success();
  };
  for (StringRef pair : pairs) {
    if (!pair.empty()) {
      if (!pair.contains(':'))
        return makeError("--state takes INPUT:OUTPUT, but got '{0}'", pair);
      if (Error error = std::apply(mark, splitPair(pair, inputs)))
        return error;
      continue;
    }
    auto pasts = llvm::make_filter_range(
        inputs.all, [](StringRef name) { return name.starts_with(kPast); });
    if (pasts.empty())
      return makeError("the model has no input called {0}*; name a pair, as in "
                       "--state=INPUT:OUTPUT",
                       kPast);
    for (StringRef past : pasts)
      if (Error error =
              mark(past, (kPresent + past.drop_front(kPast.size())).str()))
        return error;
  }
  return Error::success();
}

static BitVector findKeptOutputs(func::FuncOp entry) {
  BitVector kept(entry.getNumResults());
  for (unsigned input : llvm::seq(entry.getNumArguments()))
    if (auto output =
            entry.getArgAttrOfType<IntegerAttr>(input, kStateAttrName);
        output && output.getValue().ult(kept.size()))
      kept.set(output.getValue().getZExtValue());
  return kept;
}

Error fuse::keepLastPositions(func::FuncOp entry,
                              ArrayRef<std::string> outputs) {
  if (outputs.empty())
    return Error::success();
  if (!entry.getBody().hasOneBlock())
    return makeError("--last needs a function of a single block");
  entry.getContext()->loadDialect<arith::ArithDialect, tensor::TensorDialect>();
  Operation *exit = entry.front().getTerminator();
  ImplicitLocOpBuilder b(exit->getLoc(), exit);
  for (StringRef name : outputs) {
    unsigned index = 0;
    if (Error error =
            Names(entry, /*areInputs=*/false).find(name).moveInto(index))
      return error;
    Value all = exit->getOperand(index);
    auto type = dyn_cast<RankedTensorType>(all.getType());
    if (!type || type.getRank() < 2 || type.getShape().end()[-2] == 0)
      return makeError("the output '{0}' is a {1}, but --last needs positions "
                       "along the last dimension but one",
                       name, all.getType());
    if (findKeptOutputs(entry).test(index))
      return makeError(
          "the output '{0}' is kept in the state, so --last cannot shorten it",
          name);
    SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(b, b.getLoc(), all),
                              offsets(sizes.size(), b.getIndexAttr(0)),
                              ones(sizes.size(), b.getIndexAttr(1));
    Value length = getValueOrCreateConstantIndexOp(
        b, b.getLoc(), std::exchange(sizes.end()[-2], ones.front()));
    offsets.end()[-2] = getAsOpFoldResult(b.createOrFold<arith::SubIOp>(
        length, arith::ConstantIndexOp::create(b, 1)));
    exit->setOperand(
        index, tensor::ExtractSliceOp::create(b, all, offsets, sizes, ones));
  }
  entry.setType(
      b.getFunctionType(entry.getArgumentTypes(), exit->getOperandTypes()));
  return Error::success();
}

void fuse::hideStates(func::FuncOp entry, Signature &signature) {
  BitVector keptOutputs = findKeptOutputs(entry);
  signature.hasState = keptOutputs.any();
  if (!signature.hasState)
    return;
  for (unsigned output : llvm::reverse(llvm::seq(entry.getNumResults()))) {
    if (!keptOutputs.test(output))
      continue;
    signature.outputs.erase(signature.outputs.begin() + output);
    signature.outputNames.erase(signature.outputNames.begin() + output);
  }
  for (unsigned input : llvm::reverse(llvm::seq(entry.getNumArguments()))) {
    if (!entry.getArgAttr(input, kStateAttrName))
      continue;
    signature.inputs.erase(signature.inputs.begin() + input);
    signature.inputNames.erase(signature.inputNames.begin() + input);
    for (InputSize &size : signature.sizes) {
      llvm::erase_if(size.uses,
                     [&](InputSize::Use use) { return use.input == input; });
      for (InputSize::Use &use : size.uses)
        use.input -= use.input > input;
    }
  }
  std::string name = "capacity";
  while (llvm::any_of(signature.sizes,
                      [&](const InputSize &size) { return size.name == name; }))
    name += '_';
  signature.sizes.push_back({name, {}});
  signature.sizeLimits.emplace_back();
}
