//===- Pattern.cpp - Reads and checks a pattern file ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Composites/Pattern.h"

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Support/SourceFile.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::fuse;

static constexpr StringLiteral kSymbolAttrName = "fuse.symbol",
                               kAnyElementTypeAttrName =
                                   "fuse.any_element_type",
                               kConstantAttrName = "fuse.constant",
                               kBindAttrName = "fuse.bind";

/// The matcher recurses once for each op.
static constexpr size_t kMaxOps = 1000;

bool mlir::fuse::isShareable(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() || isa<tensor::EmptyOp>(op);
}

bool mlir::fuse::hasImpliedRegions(Operation *op) {
  return isa<linalg::LinalgOp>(op) &&
         !isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(op);
}

/// A misspelt attribute would silently change what matches.
static LogicalResult checkAttributeNames(Location loc,
                                         ArrayRef<NamedAttribute> attrs,
                                         ArrayRef<StringRef> known) {
  for (NamedAttribute attr : attrs)
    if (attr.getName().strref().starts_with("fuse.") &&
        !llvm::is_contained(known, attr.getName()))
      return emitError(loc)
             << "'" << attr.getName().strref()
             << "' means nothing here; expected " << llvm::join(known, " or ");
  return success();
}

static LogicalResult checkOp(Operation *op) {
  if (failed(checkAttributeNames(op->getLoc(), op->getAttrs(),
                                 {kAnyAttrName, kPassAttrName})))
    return failure();
  for (StringRef list : {kAnyAttrName, kPassAttrName}) {
    Attribute attr = op->getAttr(list);
    if (!attr)
      continue;
    auto names = dyn_cast<ArrayAttr>(attr);
    if (!names || !llvm::all_of(names, llvm::IsaPred<StringAttr>))
      return emitError(op->getLoc())
             << list << " must be a list of strings, but is " << attr;
    for (StringAttr name : names.getAsRange<StringAttr>())
      if (!op->hasAttr(name) &&
          !llvm::is_contained(op->getName().getAttributeNames(), name))
        return emitError(op->getLoc())
               << "'" << op->getName() << "' has no attribute " << name;
  }
  if (isa<CompositeOp>(op))
    return emitError(op->getLoc(), "a pattern cannot hold a composite");
  for (Region &region : op->getRegions())
    if (!region.empty() && (!region.hasOneBlock() || region.front().empty()))
      return emitError(
          op->getLoc(),
          "each region in a pattern must be one block, with a terminator");
  if (op->hasTrait<OpTrait::IsTerminator>())
    return success();
  if (!isMemoryEffectFree(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' may have side effects, so it cannot be in a pattern";
  if (op->use_empty())
    return emitError(op->getLoc())
           << "nothing in the pattern uses this '" << op->getName() << "'";
  return success();
}

/// Checks the ops of `block`, and lists them with those that they hold.
static LogicalResult collectOps(Block &block, SetVector<Operation *> &ops) {
  for (Operation &op : block) {
    // Nothing has verified that values are defined before their use.
    for (Value operand : op.getOperands())
      if (Operation *source = operand.getDefiningOp();
          source && (!ops.contains(source) || source->isAncestor(&op)))
        return emitError(op.getLoc(),
                         "an operand is used before it is defined");
    if (failed(checkOp(&op)))
      return failure();
    ops.insert(&op);
    if (!hasImpliedRegions(&op))
      for (Region &region : op.getRegions())
        if (!region.empty() && failed(collectOps(region.front(), ops)))
          return failure();
  }
  return success();
}

/// Orders the ops so that the graph's op for each can be found from earlier
/// ones.
static LogicalResult orderOps(CompositePattern &pattern,
                              const SetVector<Operation *> &ops) {
  SetVector<Operation *> order;
  order.insert(pattern.body->getTerminator()->getPrevNode());
  auto findUser = [&]() -> Operation * {
    for (Operation *op : order)
      for (Value value : llvm::concat<Value>(ValueRange(op->getOperands()),
                                             ValueRange(op->getResults())))
        for (Operation *user : value.getUsers())
          if (user->getBlock() == pattern.body &&
              !user->hasTrait<OpTrait::IsTerminator>() &&
              !order.contains(user) &&
              !(value.getDefiningOp() && isShareable(value.getDefiningOp())))
            return user;
    return nullptr;
  };
  for (size_t next = 0; next < order.size(); ++next) {
    Operation *op = order[next];
    for (Value operand : op->getOperands())
      if (Operation *source = operand.getDefiningOp())
        order.insert(source);
    for (Region &region : op->getRegions())
      if (!region.empty() && !hasImpliedRegions(op))
        order.insert(&region.front().back());
    // Following users takes a search, so it comes last.
    if (Operation *user = next + 1 == order.size() ? findUser() : nullptr)
      order.insert(user);
  }
  for (Operation *op : ops)
    if (op != pattern.body->getTerminator() && !order.contains(op))
      return emitError(op->getLoc(),
                       "this op shares no value with the rest of the pattern");
  pattern.order = order.takeVector();
  return success();
}

static LogicalResult checkResults(func::FuncOp function) {
  auto terminator =
      function.getBody().hasOneBlock() && !function.front().empty()
          ? dyn_cast<func::ReturnOp>(function.front().back())
          : nullptr;
  if (!terminator || terminator.getNumOperands() == 0)
    return emitError(
        function.getLoc(),
        "a pattern needs a body of one block that returns at least one value");
  if (terminator.getOperandTypes() != function.getResultTypes())
    return emitError(terminator.getLoc())
           << "returns (" << terminator.getOperandTypes()
           << "), but the pattern declares (" << function.getResultTypes()
           << ")";
  DenseSet<Value> seen;
  for (Value result : terminator.getOperands())
    if (!result.getDefiningOp() || isShareable(result.getDefiningOp()) ||
        !seen.insert(result).second)
      return emitError(terminator.getLoc(),
                       "a pattern must return distinct values that it "
                       "computes, not wildcards or constants");
  return success();
}

static FailureOr<StringAttr> readString(func::FuncOp function, StringRef name) {
  Attribute attr = function->getAttr(name);
  auto text = dyn_cast_if_present<StringAttr>(attr);
  if (attr && (!text || text.empty()))
    return emitError(function.getLoc())
           << name << " must be a string that is not empty, but is " << attr;
  return text;
}

static FailureOr<CompositePattern> readPattern(func::FuncOp function) {
  FailureOr<StringAttr> name = readString(function, CompositeOp::kNameAttrName),
                        symbol = readString(function, kSymbolAttrName);
  if (failed(name) || failed(symbol) || failed(checkResults(function)) ||
      failed(checkAttributeNames(function.getLoc(), function->getAttrs(),
                                 {CompositeOp::kNameAttrName, kSymbolAttrName,
                                  kAnyElementTypeAttrName})))
    return failure();
  if (*symbol && !CompositeOp::isValidSymbol(*symbol))
    return emitError(function.getLoc())
           << "the symbol " << *symbol << " is not a C identifier";

  CompositePattern pattern{&function.front(),
                           *name ? *name : function.getSymNameAttr(),
                           *symbol,
                           function->hasAttr(kAnyElementTypeAttrName),
                           {},
                           {}};
  for (BlockArgument argument : function.getArguments()) {
    unsigned index = argument.getArgNumber();
    if (argument.use_empty())
      return emitError(function.getLoc())
             << "nothing in the pattern uses wildcard #" << index;
    if (failed(checkAttributeNames(
            function.getLoc(),
            function_interface_impl::getArgAttrs(function, index),
            {kConstantAttrName, kBindAttrName})))
      return failure();
    bool isBound = function.getArgAttr(index, kBindAttrName) != nullptr;
    pattern.wildcards.push_back(
        {isBound || function.getArgAttr(index, kConstantAttrName), isBound});
  }

  SetVector<Operation *> ops;
  if (failed(collectOps(*pattern.body, ops)))
    return failure();
  if (ops.size() > kMaxOps)
    return emitError(function.getLoc()) << "a pattern may have " << kMaxOps
                                        << " ops, but this has " << ops.size();
  if (failed(orderOps(pattern, ops)))
    return failure();
  return pattern;
}

FailureOr<CompositePatterns>
CompositePatterns::get(OwningOpRef<ModuleOp> functions) {
  auto storage = std::make_shared<Storage>();
  for (Operation &op : functions->getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return emitError(op.getLoc())
             << "a pattern file holds only functions, but this is '"
             << op.getName() << "'";
    FailureOr<CompositePattern> pattern = readPattern(function);
    if (failed(pattern))
      return failure();
    storage->patterns.push_back(std::move(*pattern));
  }
  storage->module = std::move(functions);
  return CompositePatterns(std::move(storage));
}

FailureOr<CompositePatterns> CompositePatterns::load(StringRef path,
                                                     MLIRContext *context) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> source = readSource(path);
  if (!source)
    return emitError(UnknownLoc::get(context),
                     llvm::toString(source.takeError()));
  auto sources = std::make_shared<llvm::SourceMgr>();
  sources->AddNewSourceBuffer(std::move(*source), SMLoc());
  OwningOpRef<ModuleOp> functions = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (!functions)
    return failure();
  return get(std::move(functions));
}
