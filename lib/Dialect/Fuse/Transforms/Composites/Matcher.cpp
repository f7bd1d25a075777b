//===- Matcher.cpp - Finds a pattern in a graph ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Matcher.h"

#include "Dialect/Fuse/Transforms/Composites/Compare.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fuse;
using llvm::formatv;

/// Each commutative op doubles the search, so one that keeps failing late is
/// cut off.
static constexpr int64_t kMaxSteps = 100000;

static std::string describe(Operation *op) {
  auto composite = dyn_cast<CompositeOp>(op);
  std::string text =
      composite ? formatv("the composite '{0}'", composite.getName()).str()
                : formatv("the '{0}'", op->getName()).str();
  if (auto place = op->getLoc()->findInstanceOf<FileLineColRange>())
    text += " of line " + std::to_string(place.getStartLine());
  return text;
}

bool Matcher::fail(size_t progress, function_ref<std::string()> describe) {
  if (config.explain && progress > bestProgress) {
    bestProgress = progress;
    bestReason = describe();
  }
  return false;
}

std::optional<std::string> Matcher::getNearMiss() const {
  // An op of the right name alone is no news, unless it is the whole pattern.
  if (bestProgress < std::min<size_t>(2, pattern.order.size()))
    return std::nullopt;
  return bestReason;
}

/// Where the model is spelled otherwise, it may index a constant in another
/// order than graph ops would.
bool Matcher::isConstant(Value value,
                         CompositePattern::Wildcard wildcard) const {
  while (!wildcard.isBound && lifting.isStandIn(anchor) &&
         isa_and_present<ReshapeOp, TransposeOp, tosa::ReshapeOp,
                         tosa::TransposeOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return matchPattern(value, m_Constant());
}

bool Matcher::bind(size_t step, Value wanted, Value value) {
  Operation *op = ops.lookup(pattern.order[step]);
  if (Value earlier = values.lookup(wanted)) {
    // Equal constants are one value in all but name.
    Attribute lhs, rhs;
    return earlier == value ||
           (matchPattern(earlier, m_Constant(&lhs)) &&
            matchPattern(value, m_Constant(&rhs)) && lhs == rhs) ||
           fail(step + 1, [&] {
             return "the pattern uses one value twice, but " + describe(op) +
                    " has another one there";
           });
  }
  if (!matchesType(wanted.getType(), value.getType(), pattern.anyElementType))
    return fail(step + 1, [&] {
      return formatv("{0} has {1} where the pattern has {2}", describe(op),
                     value.getType(), wanted.getType())
          .str();
    });
  auto argument = dyn_cast<BlockArgument>(wanted);
  if (argument && argument.getOwner() == pattern.body &&
      pattern.wildcards[argument.getArgNumber()].mustBeConstant &&
      !isConstant(value, pattern.wildcards[argument.getArgNumber()]))
    return fail(step + 1, [&] {
      return formatv("wildcard #{0} must be a constant, but that operand of "
                     "{1} is not",
                     argument.getArgNumber(), describe(op))
          .str();
    });
  values[wanted] = value;
  trail.push_back(wanted);
  return true;
}

bool Matcher::bindAll(size_t step, ValueRange wanted, ValueRange found) {
  return llvm::all_of(llvm::zip_equal(wanted, found), [&](auto pair) {
    return bind(step, std::get<0>(pair), std::get<1>(pair));
  });
}

static bool haveSameArity(Operation *wanted, Operation *op) {
  auto countArguments = [](Region &region) {
    return region.hasOneBlock() ? int(region.getNumArguments())
           : region.empty()     ? -1
                                : -2;
  };
  return wanted->getNumOperands() == op->getNumOperands() &&
         wanted->getNumResults() == op->getNumResults() &&
         (hasImpliedRegions(wanted) ||
          llvm::equal(llvm::map_range(wanted->getRegions(), countArguments),
                      llvm::map_range(op->getRegions(), countArguments)));
}

/// Compares everything but the values.
bool Matcher::isAlike(size_t step, Operation *op) {
  Operation *wanted = pattern.order[step];
  if (wanted->getName() != op->getName())
    return fail(step + isa<CompositeOp>(op), [&] {
      return formatv("it needs a '{0}' in place of {1}", wanted->getName(),
                     describe(op))
          .str();
    });
  if (!haveSameArity(wanted, op))
    return fail(step + 1, [&] {
      return describe(op) + " has other numbers of operands or results";
    });
  if (std::optional<NamedAttribute> attr =
          findOtherAttribute(wanted, op, pattern.anyElementType))
    return fail(step + 1, [&] {
      if (isShareable(op))
        return describe(op) + " has another value";
      return formatv("{0} does not have {1} = {2}", describe(op),
                     attr->getName().strref(), attr->getValue())
          .str();
    });

  Block *block = anchor->getBlock();
  if (wanted->getBlock() != pattern.body) {
    Operation *parent = ops.lookup(wanted->getParentOp());
    block =
        parent
            ? &parent->getRegion(wanted->getParentRegion()->getRegionNumber())
                   .front()
            : nullptr;
  }
  if (op->getBlock() != block && !op->hasTrait<OpTrait::ConstantLike>())
    return fail(step + 1,
                [&] { return describe(op) + " is in another block"; });
  return op->hasTrait<OpTrait::IsTerminator>() || isMemoryEffectFree(op) ||
         fail(step + 1, [&] { return describe(op) + " has side effects"; });
}

SmallVector<Operation *> Matcher::findCandidates(size_t step) {
  Operation *wanted = pattern.order[step];
  if (step == 0)
    return {anchor};
  if (wanted == &wanted->getBlock()->back())
    return {&ops.lookup(wanted->getParentOp())
                 ->getRegion(wanted->getParentRegion()->getRegionNumber())
                 .front()
                 .back()};
  for (Value result : wanted->getResults()) {
    Value value = values.lookup(result);
    if (value && value.getDefiningOp())
      return {value.getDefiningOp()};
    if (value) {
      fail(step, [&] {
        return formatv("it needs a '{0}' where the graph has an argument",
                       wanted->getName())
            .str();
      });
      return {};
    }
  }
  SetVector<Operation *> users;
  for (Value operand : wanted->getOperands())
    if (Value value = values.lookup(operand);
        value && (users.empty() || value.hasOneUse()))
      for (Operation *user : value.getUsers())
        if (user->getName() == wanted->getName() && !lifting.isShadow(user))
          users.insert(user);
  if (users.empty())
    fail(step, [&] {
      return formatv("no '{0}' shares a value with the rest", wanted->getName())
          .str();
    });
  return users.takeVector();
}

bool Matcher::tryOp(size_t step, Operation *op) {
  if (--stepsLeft < 0)
    return fail(pattern.order.size() + 1, [] {
      return std::string("the search has too many ways to try");
    });
  if (!isAlike(step, op))
    return false;
  Operation *wanted = pattern.order[step];
  ops[wanted] = op;
  SmallVector<Value> operands(op->getOperands());
  size_t mark = trail.size();
  for (bool isSwapped : {false, true}) {
    if (isSwapped && (!commutes(op) || operands[0] == operands[1]))
      break;
    if (isSwapped)
      std::swap(operands[0], operands[1]);
    bool isBound = bindAll(step, wanted->getResults(), op->getResults()) &&
                   bindAll(step, wanted->getOperands(), operands);
    if (!hasImpliedRegions(wanted))
      for (auto [wantedRegion, region] :
           llvm::zip_equal(wanted->getRegions(), op->getRegions()))
        isBound = isBound && bindAll(step, wantedRegion.getArguments(),
                                     region.getArguments());
    if (isBound && matchFrom(step + 1))
      return true;
    while (trail.size() > mark)
      values.erase(trail.pop_back_val());
  }
  ops.erase(wanted);
  return false;
}

bool Matcher::matchFrom(size_t step) {
  if (step == pattern.order.size())
    return isLegal();
  return llvm::any_of(findCandidates(step),
                      [&](Operation *op) { return tryOp(step, op); });
}

bool Matcher::isLegal() {
  size_t whole = pattern.order.size() + 1;
  CompositeMatch match{pattern.name, {}, {}, {}};
  SetVector<Operation *> members;
  for (Operation &wanted : pattern.body->without_terminator()) {
    match.ops.push_back(lookup(&wanted));
    if (!isShareable(&wanted))
      members.insert(match.ops.back());
  }
  for (Value wildcard : pattern.body->getArguments())
    match.inputs.push_back(lookup(wildcard));
  for (Value result : pattern.getResults())
    match.results.push_back(lookup(result));
  if (llvm::SmallDenseSet<Value>(llvm::from_range, match.results).size() !=
      match.results.size())
    return fail(whole - 1, [] {
      return std::string("two of its results would be one value");
    });

  auto isInside = [&](Operation *op) {
    return members.contains(anchor->getBlock()->findAncestorOpInBlock(*op));
  };
  for (Value input : match.inputs)
    if (Operation *owner = input.getDefiningOp()
                               ? input.getDefiningOp()
                               : input.getParentBlock()->getParentOp();
        isInside(owner))
      return fail(whole, [&] {
        return "a wildcard would stand for a value of " + describe(owner) +
               ", which is inside the match";
      });
  for (Operation *member : members) {
    for (OpOperand &use : member->getUses()) {
      Operation *user = use.getOwner();
      if (!isInside(user) && !lifting.isShadow(user) &&
          !llvm::is_contained(match.results, use.get()))
        return fail(whole, [&] {
          return "the result of " + describe(member) + " is also used by " +
                 describe(user);
        });
    }
  }

  StringRef obstacle;
  subgraph = Subgraph::get(members.getArrayRef(),
                           /*hasOneSink=*/match.results.size() == 1, obstacle);
  if (!subgraph)
    return fail(whole, [&] { return obstacle.str(); });
  return !config.accept || config.accept(match) ||
         fail(whole, [] { return std::string("the callback vetoed it"); });
}

bool Matcher::matchAt(Operation *op) {
  anchor = op;
  ops.clear();
  values.clear();
  trail.clear();
  stepsLeft = kMaxSteps;
  bestProgress = 0;
  return matchFrom(0);
}
