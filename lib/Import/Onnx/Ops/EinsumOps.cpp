//===- EinsumOps.cpp - Imports Einsum -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Reduction.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::fuse::importer {

namespace {
/// A tensor with a label for each dimension: a letter, or for those of an
/// ellipsis a small number, which counts from the last.
struct Labelled {
  Tensor tensor;
  std::string labels;
};
using LabelSizes = llvm::SmallDenseMap<int, Size>;
} // namespace

/// Spells the ellipsis of `term` out as `count` labels.
static FailureOr<std::string> expandTerm(Builder &builder, StringRef term,
                                         int64_t count) {
  auto [before, after] = term.split("...");
  if (!llvm::all_of(before, llvm::isAlpha) ||
      !llvm::all_of(after, llvm::isAlpha))
    return builder.fail(
        "the term '{0}' must be letters, with one ellipsis at most", term);
  std::string labels = before.str();
  for (; term.contains("...") && count > 0; --count)
    labels.push_back(static_cast<char>(count));
  return labels + after.str();
}

/// Multiplies one or two `factors`, and sums over the labels that are not
/// `kept`.
static Labelled contract(Builder &builder, ArrayRef<Labelled> factors,
                         StringRef kept, const LabelSizes &sizes) {
  std::string loops = kept.str();
  for (const Labelled &factor : factors)
    for (char label : factor.labels)
      if (!llvm::is_contained(loops, label))
        loops.push_back(label);
  auto getShape = [&](StringRef labels) {
    return llvm::map_to_vector(labels,
                               [&](char label) { return sizes.at(label); });
  };
  auto getMap = [&](StringRef labels) {
    return AffineMap::getMultiDimMapWithTargets(
        loops.size(),
        llvm::map_to_vector(labels,
                            [&](char label) {
                              return static_cast<unsigned>(loops.find(label));
                            }),
        builder.getContext());
  };
  SmallVector<Tensor> inputs;
  SmallVector<AffineMap> maps;
  for (const Labelled &factor : factors) {
    inputs.push_back(builder.broadcast(factor.tensor, getShape(factor.labels)));
    maps.push_back(getMap(factor.labels));
  }
  maps.push_back(getMap(kept));
  if (!inputs.front())
    return {};
  Type type = inputs.front().getElementType();
  return {createReduction(
              builder, getArithKind(Combiner::Sum, type), getShape(kept), type,
              inputs, maps,
              [](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
                return elements.size() == 1
                           ? elements[0]
                           : ArithBuilder(body, body.getLoc())
                                 .mul(elements[0], elements[1]);
              }),
          kept.str()};
}

/// Contracts the inputs in pairs, from left to right.
static LogicalResult importEinsum(Builder &builder, Node &node) {
  std::string equation = node.getString("equation", "").str();
  llvm::erase(equation, ' ');
  auto [left, right] = StringRef(equation).split("->");
  SmallVector<StringRef> terms(llvm::split(left, ','));
  if (terms.size() != node.getInputs().size())
    return builder.fail("the equation '{0}' does not have {1} terms", equation,
                        node.getInputs().size());
  if (failed(requireSameType(builder, node.getInputs())))
    return failure();

  SmallVector<Labelled> factors;
  LabelSizes sizes;
  int64_t ellipsisRank = 0;
  std::string all;
  for (auto [term, input] : llvm::zip_equal(terms, node.getInputs())) {
    int64_t count = input.getRank() - llvm::count_if(term, llvm::isAlpha);
    FailureOr<std::string> labels = expandTerm(builder, term, count);
    if (failed(labels) || llvm::size(*labels) != input.getRank())
      return builder.fail("the term '{0}' does not fit the shape {1}", term,
                          toString(input.getShape()));
    for (auto [label, size] : llvm::zip_equal(*labels, input.getShape())) {
      FailureOr<Shape> both =
          builder.broadcastShapes(sizes.lookup_or(label, size), size);
      if (failed(both))
        return failure();
      sizes[label] = both->front();
    }
    ellipsisRank = std::max(ellipsisRank, count);
    all += *labels;
    factors.push_back({widen(builder, input), *labels});
  }

  std::string implicit;
  llvm::copy_if(all, std::back_inserter(implicit), [&](char label) {
    return llvm::isAlpha(label) && llvm::count(all, label) == 1;
  });
  llvm::sort(implicit);
  implicit = "..." + implicit;
  FailureOr<std::string> output = expandTerm(
      builder, StringRef(equation).contains("->") ? right : StringRef(implicit),
      ellipsisRank);
  if (failed(output))
    return failure();
  for (char label : *output)
    if (!sizes.contains(label) || llvm::count(*output, label) != 1)
      return builder.fail(
          "the result's label '{0}' is repeated, or no input has it", label);

  Labelled result = factors.front();
  ArrayRef<Labelled> rest = ArrayRef(factors).drop_front();
  for (; rest.size() > 1; rest = rest.drop_front()) {
    std::string needed = *output, kept;
    for (const Labelled &later : rest.drop_front())
      needed += later.labels;
    for (char label : result.labels + rest.front().labels)
      if (llvm::is_contained(needed, label) && !llvm::is_contained(kept, label))
        kept.push_back(label);
    result = contract(builder, {result, rest.front()}, kept, sizes);
  }
  SmallVector<Labelled> last = {result};
  llvm::append_range(last, rest);
  return node.setOutput(
      builder.convert(contract(builder, last, *output, sizes).tensor,
                      node.getInput(0).getElementType()));
}

void addEinsumOps(OpTable &table) {
  table["Einsum"] = {importEinsum, 1, OpInfo::kVariadic, 12};
}

} // namespace mlir::fuse::importer
