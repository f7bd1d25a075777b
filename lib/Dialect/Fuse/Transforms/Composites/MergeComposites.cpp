//===- MergeComposites.cpp - Merges patterns into composites --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Decompositions.h"
#include "Dialect/Fuse/Transforms/Composites/Matcher.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

#include <set>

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

/// The numbers in an attribute of `op`, as a vector of i64 or f64. It is empty
/// if the attribute is absent, or holds something else.
static Value createAttributeTensor(OpBuilder &builder, Operation *op,
                                   StringAttr name) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(op->getBlock());
  Attribute attr = op->getAttr(name);
  SmallVector<int64_t> integers;
  if (auto array = dyn_cast_if_present<DenseI64ArrayAttr>(attr))
    integers.assign(array.asArrayRef());
  else if (auto elements = dyn_cast_if_present<DenseIntElementsAttr>(attr))
    for (const APInt &element : elements)
      integers.push_back(element.getSExtValue());
  else if (auto integer = dyn_cast_if_present<IntegerAttr>(attr))
    integers.push_back(integer.getType().isInteger(1)
                           ? integer.getValue().getZExtValue()
                           : integer.getValue().getSExtValue());
  TypedAttr value = builder.getI64TensorAttr(integers);
  if (auto real = dyn_cast_if_present<FloatAttr>(attr))
    value =
        DenseElementsAttr::get(RankedTensorType::get({1}, builder.getF64Type()),
                               real.getValueAsDouble());
  return arith::ConstantOp::create(builder, op->getLoc(), value);
}

static bool canMatchLifted(const CompositePattern &pattern) {
  return llvm::all_of(pattern.order, [](Operation *op) {
    return isa_and_present<FuseDialect>(op->getDialect())
               ? op->getNumRegions() == 0
               : op->hasTrait<OpTrait::ConstantLike>();
  });
}

static std::string getName(const CompositePattern &pattern) {
  return cast<func::FuncOp>(pattern.body->getParentOp()).getName().str();
}

namespace {
/// Applies patterns one after the other, and keeps track of the ops that are
/// gone.
class Merger : RewriterBase::Listener {
public:
  Merger(ModuleOp module, const MergeCompositesConfig &config)
      : config(config), decompositions(module),
        rewriter(module.getContext(), this), lifting(rewriter) {}

  void run(ArrayRef<CompositePattern> patterns);

private:
  void notifyOperationErased(Operation *op) override { erased.insert(op); }
  void applyAll(ArrayRef<CompositePattern> patterns, bool isLifted);
  void lift(ArrayRef<Respelling *> respellings);
  void apply(const CompositePattern &pattern, bool isLifted);
  void merge(const CompositePattern &pattern, const Matcher &match);

  /// Where a pattern came closest to a match.
  struct Attempt {
    bool hasMatched = false;
    size_t progress = 0;
    std::optional<Location> place;
    std::string reason;
  };

  const MergeCompositesConfig &config;
  Decompositions decompositions;
  IRRewriter rewriter;
  DenseMap<OperationName, SmallVector<Operation *>> opsByName;
  DenseSet<Operation *> erased;
  Lifting lifting;
  DenseMap<const CompositePattern *, Attempt> attempts;
  SmallVector<std::pair<Operation *, std::string>> nearMisses;
  /// Several spellings may miss in the same place, for the same reason.
  std::set<std::pair<const void *, std::string>> reported;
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

  Subgraph subgraph = match.getSubgraph();
  for (Operation *op : subgraph.getOps()) {
    lifting.keep(op);
    // An original that reads one of several results might have to move.
    for (Value value : op->getResults())
      if (results.size() > 1 || value != results.front())
        lifting.release(value);
  }
  subgraph.forget([&](Operation *op) { return erased.contains(op); });
  for (Operation &wanted : *pattern.body)
    if (auto names = wanted.getAttrOfType<ArrayAttr>(kPassAttrName))
      for (StringAttr name : names.getAsRange<StringAttr>())
        inputs.push_back(
            createAttributeTensor(rewriter, match.lookup(&wanted), name));
  CompositeOp composite = decompositions.outline(
      rewriter, subgraph, pattern.name, inputs, results,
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

void Merger::apply(const CompositePattern &pattern, bool isLifted) {
  Matcher matcher(pattern, config, lifting);
  Attempt &best = attempts[&pattern];
  // From the outputs, so that of two overlapping matches the later one wins.
  for (Operation *op :
       llvm::reverse(opsByName[pattern.getAnchor()->getName()])) {
    if (erased.contains(op) || lifting.isShadow(op))
      continue;
    if (matcher.matchAt(op)) {
      best.hasMatched = true;
      merge(pattern, matcher);
      continue;
    }
    if (auto [progress, reason] = matcher.getBestAttempt();
        progress > best.progress)
      best = {best.hasMatched, progress, op->getLoc(), reason};
    if (std::optional<std::string> reason = matcher.getNearMiss();
        reason && (!isLifted || lifting.isStandIn(op)))
      nearMisses.emplace_back(op, "did not match the pattern '" +
                                      getName(pattern) + "': " + *reason);
  }
}

void Merger::applyAll(ArrayRef<CompositePattern> patterns, bool isLifted) {
  opsByName.clear();
  erased.clear();
  for (func::FuncOp function : decompositions.getGraphs())
    function.getBody().walk(
        [&](Operation *op) { opsByName[op->getName()].push_back(op); });
  for (const CompositePattern &pattern : patterns)
    if (!isLifted || canMatchLifted(pattern))
      apply(pattern, isLifted);
  // An op that another pattern took needs no explanation.
  for (const auto &[op, text] : std::exchange(nearMisses, {}))
    if (!erased.contains(op) &&
        reported.emplace(op->getLoc().getAsOpaquePointer(), text).second)
      emitRemark(op->getLoc(), text);
}

void Merger::lift(ArrayRef<Respelling *> respellings) {
  for (func::FuncOp function : decompositions.getGraphs())
    lifting.lift(function, respellings);
}

/// Ops that are spelled as in a pattern match first, then the largest graph ops
/// that they amount to, and last the smallest.
void Merger::run(ArrayRef<CompositePattern> patterns) {
  applyAll(patterns, /*isLifted=*/false);
  lift(createGraphOps);
  size_t numPlain = lifting.size();
  lift({createChannelsFirst, createWithoutRoundTrips, createForIdiom});
  if (lifting.size() > numPlain)
    applyAll(patterns, /*isLifted=*/true);
  lifting.restore(numPlain);
  if (numPlain != 0) {
    applyAll(patterns, /*isLifted=*/true);
    lifting.restore(0);
  }

  for (const CompositePattern &pattern : patterns) {
    const Attempt &best = attempts[&pattern];
    if (!config.explain || best.hasMatched)
      continue;
    InFlightDiagnostic remark =
        emitRemark(best.place.value_or(pattern.getAnchor()->getLoc()))
        << "the pattern '" << getName(pattern) << "' never matched";
    if (best.place)
      remark << ", and came closest here: " << best.reason;
    else
      remark << ": no '" << pattern.getAnchor()->getName()
             << "' is left for it to end in";
  }
}

void mlir::fuse::mergeComposites(ModuleOp module,
                                 const CompositePatterns &patterns,
                                 const MergeCompositesConfig &config) {
  module.getContext()->loadDialect<FuseDialect>();
  Merger(module, config).run(patterns.getStorage().patterns);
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
