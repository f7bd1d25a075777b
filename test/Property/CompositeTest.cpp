//===- CompositeTest.cpp - Merging and inlining change no graph -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/Transforms/Composites.h"
#include "fuse/Dialect/Fuse/Transforms/Passes.h"
#include "fuse/Driver/Registration.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ScopedPrinter.h"

#include <map>
#include <random>

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// Numbers expressions, so that equal numbers mean equal expressions but for
/// the order of commuting operands.
class Expressions {
public:
  SmallVector<size_t> numberResults(func::FuncOp function) {
    DenseMap<Value, size_t> numbers;
    for (BlockArgument argument : function.getArguments())
      numbers[argument] = intern({"argument", {argument.getArgNumber()}});
    auto lookUp = [&](ValueRange values) {
      return llvm::map_to_vector(
          values, [&](Value value) { return numbers.lookup(value); });
    };
    for (Operation &op : function.front().without_terminator()) {
      SmallVector<size_t> operands = lookUp(op.getOperands());
      if (op.hasTrait<OpTrait::IsCommutative>())
        llvm::sort(operands);
      numbers[op.getResult(0)] =
          intern({op.getName().getStringRef(), operands});
    }
    return lookUp(function.front().getTerminator()->getOperands());
  }

private:
  using Key = std::pair<StringRef, SmallVector<size_t>>;
  size_t intern(const Key &key) {
    return known.emplace(key, known.size()).first->second;
  }

  std::map<Key, size_t> known;
};
} // namespace

/// Adds a function of few kinds of ops, so that matches, near matches and
/// cycles are all common. It returns each value that is otherwise unused, and
/// some others. Each op uses an earlier one's result or operand, so that it is
/// connected.
static func::FuncOp addFunction(ModuleOp module, StringRef name,
                                unsigned numOps, std::mt19937 &random) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  Type type = RankedTensorType::get({2}, b.getF32Type());
  auto function = func::FuncOp::create(b, name, b.getFunctionType({}, {}));
  Block *block = function.addEntryBlock();
  b.setInsertionPointToStart(block);
  SmallVector<Value> values = {block->addArgument(type, b.getLoc())};
  auto pickRecent = [&] {
    return values[values.size() - 1 -
                  random() % std::min<size_t>(values.size(), 3)];
  };
  for (unsigned count = 0; count < numOps; ++count) {
    Value first = pickRecent();
    if (random() % 3 == 0) {
      values.push_back(ReluOp::create(b, type, first));
      continue;
    }
    Value second =
        random() % 2
            ? pickRecent()
            : values.emplace_back(block->addArgument(type, b.getLoc()));
    values.push_back(random() % 2
                         ? AddOp::create(b, type, second, first).getResult()
                         : SubOp::create(b, type, first, second));
  }
  llvm::erase_if(values, [&](Value value) {
    return !value.getDefiningOp() || (!value.use_empty() && random() % 6 != 0);
  });
  func::ReturnOp::create(b, values);
  function.setType(b.getFunctionType(block->getArgumentTypes(),
                                     ValueRange(values).getTypes()));
  return function;
}

/// Returns what went wrong, or nothing.
static StringRef check(ModuleOp module, func::FuncOp graph,
                       const CompositePatterns &patterns, StringRef vetoed,
                       unsigned &matches) {
  Expressions expressions;
  SmallVector<size_t> before = expressions.numberResults(graph);
  auto accept = [&](const CompositeMatch &match) {
    return match.name != vetoed;
  };
  mergeComposites(module, patterns, {accept});
  if (failed(verify(module)))
    return "merging gave invalid IR";
  for (CompositeOp composite : graph.getOps<CompositeOp>()) {
    ++matches;
    if (composite.getName() == vetoed)
      return "a veto was ignored";
  }

  // Whatever the veto left free has gone to the other patterns.
  std::string merged = llvm::to_string(*module);
  mergeComposites(module, patterns, {accept});
  if (llvm::to_string(*module) != merged)
    return "a second run changed the graph";

  PassManager pm(module.getContext());
  pm.addPass(createGroupComposites());
  pm.addPass(createInlineComposites());
  if (failed(pm.run(module)) || !llvm::hasSingleElement(module.getOps()))
    return "grouping or inlining failed, or left a function behind";
  return expressions.numberResults(graph) == before
             ? ""
             : "the graph computes something else";
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<func::FuncDialect, FuseDialect>();

  constexpr unsigned kNumGraphs = 300, kNumOps = 40, kNumPatterns = 8;
  unsigned matches = 0;
  for (unsigned seed = 0; seed < kNumGraphs; ++seed) {
    std::mt19937 random(seed);
    OwningOpRef<ModuleOp> functions =
        ModuleOp::create(UnknownLoc::get(&context));
    for (unsigned index = 0; index < kNumPatterns; ++index)
      addFunction(*functions,
                  "lib" + std::to_string(index % 2) + "." +
                      std::to_string(index),
                  3 - index * 3 / kNumPatterns, random);
    std::optional<CompositePatterns> patterns =
        CompositePatterns::get(std::move(functions));

    OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
    func::FuncOp graph = addFunction(*module, "graph", kNumOps, random);
    StringRef fault = patterns
                          ? check(*module, graph, *patterns, "lib1.3", matches)
                          : "the patterns were refused";
    if (!fault.empty()) {
      llvm::errs() << "seed " << seed << ": " << fault << "\n"
                   << *module << "\n";
      return 1;
    }
  }
  llvm::outs() << matches << " matches in " << kNumGraphs << " graphs\n";
  return 0;
}
