//===- MergeComposites.cpp - Merges patterns into composites --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"
#include "Dialect/Fuse/Transforms/Composites/Matcher.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_MERGECOMPOSITES
#include "fuse/Dialect/Fuse/Transforms/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

/// Builds the graph's ops, with their types and attributes, in the pattern's
/// structure. So wildcards that bound one value stay apart, and matches that
/// differ only by commuting give the same function.
static void copyMatch(OpBuilder &builder, Block &pattern, const Matcher &match,
                      IRMapping &mapping) {
  for (Operation &wanted : pattern) {
    if (isa<func::ReturnOp>(wanted))
      continue;
    Operation *op = match.lookup(&wanted);
    Operation *copy = hasImpliedRegions(op) ? builder.clone(*op)
                                            : builder.cloneWithoutRegions(*op);
    copy->setOperands(
        llvm::map_to_vector(wanted.getOperands(), [&](Value operand) {
          return mapping.lookup(operand);
        }));
    mapping.map(wanted.getResults(), copy->getResults());
    for (auto [from, original, to] :
         llvm::zip(wanted.getRegions(), op->getRegions(), copy->getRegions())) {
      if (from.empty() || !to.empty())
        continue;
      OpBuilder::InsertionGuard guard(builder);
      builder.createBlock(&to);
      for (auto [argument, found] :
           llvm::zip_equal(from.getArguments(), original.getArguments()))
        mapping.map(argument, to.addArgument(found.getType(), found.getLoc()));
      copyMatch(builder, from.front(), match, mapping);
    }
  }
}

namespace {
/// Applies patterns one after the other, and keeps track of the ops that are
/// gone.
class Merger : RewriterBase::Listener {
public:
  Merger(ModuleOp module, const MergeCompositesConfig &config)
      : config(config), decompositions(module),
        rewriter(module.getContext(), this) {
    for (func::FuncOp function : decompositions.getGraphs())
      function.getBody().walk(
          [&](Operation *op) { opsByName[op->getName()].push_back(op); });
  }

  void apply(const CompositePattern &pattern);
  void explainNearMisses() const;

private:
  void notifyOperationErased(Operation *op) override { erased.insert(op); }
  void merge(const CompositePattern &pattern, const Matcher &match);

  const MergeCompositesConfig &config;
  Decompositions decompositions;
  IRRewriter rewriter;
  DenseMap<OperationName, SmallVector<Operation *>> opsByName;
  DenseSet<Operation *> erased;
  SmallVector<std::pair<Operation *, std::string>> nearMisses;
};
} // namespace

void Merger::merge(const CompositePattern &pattern, const Matcher &match) {
  SmallVector<Value> inputs;
  SetVector<Operation *> copied;
  for (auto [argument, wildcard] :
       llvm::zip_equal(pattern.body->getArguments(), pattern.wildcards)) {
    if (wildcard.isBound)
      copied.insert(match.lookup(argument).getDefiningOp());
    else
      inputs.push_back(match.lookup(argument));
  }
  for (Operation *wanted : pattern.order)
    if (isShareable(wanted))
      copied.insert(match.lookup(wanted));
  SmallVector<Value> results = llvm::map_to_vector(
      pattern.getResults(), [&](Value result) { return match.lookup(result); });

  CompositeOp composite = decompositions.outline(
      rewriter, match.getSubgraph(), pattern.name, inputs, results,
      [&](OpBuilder &builder, ValueRange arguments) {
        IRMapping mapping;
        for (auto [argument, wildcard] :
             llvm::zip_equal(pattern.body->getArguments(), pattern.wildcards)) {
          mapping.map(
              argument,
              wildcard.isBound
                  ? builder.clone(*match.lookup(argument).getDefiningOp())
                        ->getResult(0)
                  : arguments.front());
          arguments = arguments.drop_front(!wildcard.isBound);
        }
        copyMatch(builder, *pattern.body, match, mapping);
        return llvm::map_to_vector(pattern.getResults(), [&](Value result) {
          return mapping.lookup(result);
        });
      });
  composite.setSymbolAttr(pattern.symbol);
  for (Operation *op : copied)
    if (!erased.contains(op) && op->use_empty())
      rewriter.eraseOp(op);
  if (config.explain)
    emitRemark(composite.getLoc())
        << "merged into the composite '" << pattern.name.strref() << "'";
}

void Merger::apply(const CompositePattern &pattern) {
  Matcher matcher(pattern, config);
  // From the outputs, so that of two overlapping matches the later one wins.
  for (Operation *op :
       llvm::reverse(opsByName[pattern.getAnchor()->getName()])) {
    if (erased.contains(op))
      continue;
    if (matcher.matchAt(op))
      merge(pattern, matcher);
    else if (std::optional<std::string> reason = matcher.getNearMiss())
      nearMisses.emplace_back(
          op,
          "did not match the pattern '" +
              cast<func::FuncOp>(pattern.body->getParentOp()).getName().str() +
              "': " + *reason);
  }
}

/// An op that another pattern took needs no explanation.
void Merger::explainNearMisses() const {
  for (const auto &[op, text] : nearMisses)
    if (!erased.contains(op))
      emitRemark(op->getLoc(), text);
}

void mlir::fuse::mergeComposites(ModuleOp module,
                                 const CompositePatterns &patterns,
                                 const MergeCompositesConfig &config) {
  module.getContext()->loadDialect<FuseDialect>();
  Merger merger(module, config);
  for (const CompositePattern &pattern : patterns.getStorage().patterns)
    merger.apply(pattern);
  merger.explainNearMisses();
}

namespace {
/// With a pattern "dense" that holds these two ops:
///
///   %p = fuse.matmul %x, %w
///   %y = fuse.add %p, %bias
///
/// becomes
///
///   %y = fuse.composite "dense" %x, %w, %bias {decomposition = @dense}
struct MergeCompositesPass
    : fuse::impl::MergeCompositesBase<MergeCompositesPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    if (path.empty())
      return emitError(UnknownLoc::get(context),
                       "--fuse-merge-composites needs patterns=FILE");
    patterns = CompositePatterns::load(path, context);
    return success(patterns.has_value());
  }

  void runOnOperation() override {
    if (patterns)
      mergeComposites(getOperation(), *patterns, {/*accept=*/nullptr, explain});
  }

  std::optional<CompositePatterns> patterns;
};
} // namespace
