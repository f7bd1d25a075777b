//===- OnnxSizesTest.cpp - Dynamic ONNX sizes against pinned ones ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The importer reasons about sizes that it knows only by name. With the sizes
// pinned it merely computes, so that import judges the other: where it takes
// some sizes, the dynamic model must take them too, and give the same result.

#include "Support/Testing.h"

#include "fuse/Driver/Registration.h"
#include "fuse/Import/Onnx.h"
#include "mlir/IR/Diagnostics.h"
#include "onnx/defs/parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <random>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::test;
using llvm::Error;
using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

namespace {
/// Writes a model that slices, joins and broadcasts two inputs, whose first
/// sizes are called `a` and `b`.
class ModelWriter {
public:
  explicit ModelWriter(uint64_t seed) : random(seed) {}

  std::string write();

private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }
  std::string addConstant(StringRef type, int64_t value);
  std::string addIndex(int64_t value) { return addConstant("int64", value); }
  std::string addNode(StringRef op, ArrayRef<std::string> operands);
  std::string addComputedIndex();
  std::string addSlice(const std::string &input);
  std::string addSlices(std::string input);

  std::mt19937_64 random;
  SmallVector<std::string> constants, nodes;
};
} // namespace

std::string ModelWriter::addConstant(StringRef type, int64_t value) {
  std::string name = formatv("c{0}", constants.size());
  constants.push_back(formatv("{0}[1] {1} = {{{2}}", type, name, value));
  return name;
}

std::string ModelWriter::addNode(StringRef op, ArrayRef<std::string> operands) {
  std::string name = formatv("v{0}", nodes.size());
  nodes.push_back(
      formatv("  {0} = {1}({2})\n", name, op, llvm::join(operands, ", ")));
  return name;
}

/// A position that follows from an input's size, in a way that exporters write.
std::string ModelWriter::addComputedIndex() {
  std::string size = addNode("Shape<end = 1>", {pick({"x", "z"})});
  switch (random() % 6) {
  case 0:
    return addNode("Sub", {size, addIndex(pick({1, 2}))});
  case 1:
    return addNode("Min", {size, addIndex(8), addIndex(pick({3, 9}))});
  case 2:
    return addNode("Clip", {size, addIndex(1), addIndex(4)});
  case 3:
    return addNode("Pow", {size, addIndex(2)});
  case 4: {
    std::string half = addNode(
        "Div", {addNode("Cast<to = 1>", {size}), addConstant("float", 2)});
    return addNode("Cast<to = 7>", {addNode(pick({"Ceil", "Floor"}), {half})});
  }
  default:
    return size;
  }
}

std::string ModelWriter::addSlice(const std::string &input) {
  constexpr int64_t kEnd = std::numeric_limits<int64_t>::max();
  int64_t step = pick({1, 1, 1, 1, 2, -1});
  auto [start, end] = pick<std::pair<int64_t, int64_t>>(
      {{0, -1}, {1, kEnd}, {0, 8}, {-8, kEnd}, {2, -1}, {0, 1}, {0, kEnd}});
  if (step < 0)
    std::tie(start, end) =
        std::pair(pick({-1, -2, 3}), pick<int64_t>({-kEnd, 0}));
  bool isComputed = step > 0 && random() % 4 == 0;
  return addNode("Slice", {input, addIndex(start),
                           isComputed ? addComputedIndex() : addIndex(end),
                           addIndex(0), addIndex(step)});
}

std::string ModelWriter::addSlices(std::string input) {
  for (int count = pick({0, 1, 1, 1, 2}); count > 0; --count)
    input = addSlice(input);
  return input;
}

std::string ModelWriter::write() {
  std::string last = addSlices("x");
  for (int count = pick({1, 1, 2}); count > 0; --count) {
    std::string other = addSlices(pick({"z", "z", "x"}));
    last = addNode(pick({"Add", "Mul", "Sub", "Max", "Concat<axis = 0>"}),
                   {last, other});
  }
  last = addSlices(last);
  return formatv("<ir_version: 8, opset_import: [\"\" : 18]>\n"
                 "model (float[a, 2] x, float[b, 2] z) => (float[?, 2] y)\n"
                 "{0} {{\n{1}  y = Neg({2})\n}\n",
                 constants.empty() ? ""
                                   : "<" + llvm::join(constants, ", ") + ">",
                 llvm::join(nodes, ""), last);
}

static Expected<std::unique_ptr<Executable>>
build(Expected<OwningOpRef<ModuleOp>> model, bool optimize) {
  if (!model)
    return model.takeError();
  CompileOptions options;
  options.optimize = optimize;
  return compileAndLoad(**model, options);
}

/// Compares the two on inputs of the pinned sizes.
static Error checkSame(const Executable &dynamic, const Executable &pinned) {
  std::vector<Tensor> inputs = createInputs(pinned.getSignature(), {});
  Expected<std::vector<Tensor>> wanted = runGuarded(pinned, inputs);
  if (!wanted)
    return wanted.takeError();
  Expected<std::vector<Tensor>> got = runGuarded(dynamic, inputs);
  if (!got)
    return got.takeError();
  return checkElements(got->front(), wanted->front(), std::equal_to<>());
}

/// Returns how many pairs of sizes were compared.
static Expected<unsigned> check(const std::string &text, uint64_t seed,
                                MLIRContext &context) {
  // Few pairs are valid, and only those cost a compilation.
  constexpr unsigned kMaxTries = 24, kMaxCompared = 4;
  constexpr int64_t kSizes[] = {0, 1, 1, 2, 3, 5, 9, 12};

  onnx::ModelProto proto;
  if (auto status = onnx::OnnxParser::Parse(proto, text.c_str());
      !status.IsOK())
    return llvm::createStringError(status.ErrorMessage());
  std::string contents = proto.SerializeAsString();
  auto dynamic = build(importOnnx(contents, "model", context), true);
  // Refusing the model is right if it is valid at no size.
  std::string refusal = dynamic ? "" : toString(dynamic.takeError());

  std::mt19937_64 random(seed);
  unsigned compared = 0;
  for (unsigned tries = 0; tries < kMaxTries && compared < kMaxCompared;
       ++tries) {
    int64_t a = kSizes[random() % std::size(kSizes)];
    int64_t b = tries % 3 == 0 ? a : kSizes[random() % std::size(kSizes)];
    auto atSizes = [&](Error error) {
      return llvm::createStringError(
          formatv("a = {0}, b = {1}: {2}", a, b, toString(std::move(error))));
    };
    OnnxOptions options;
    options.sizes = {{"a", a}, {"b", b}};
    auto model = importOnnx(contents, "model", context, options);
    if (!model) {
      llvm::consumeError(model.takeError());
      if (Error error = dynamic ? checkStaysInBounds(**dynamic, {a, b})
                                : Error::success())
        return atSizes(std::move(error));
      continue;
    }
    if (!dynamic)
      return atSizes(llvm::createStringError(refusal));
    auto pinned = build(std::move(model), /*optimize=*/false);
    if (Error error =
            pinned ? checkSame(**dynamic, **pinned) : pinned.takeError())
      return atSizes(std::move(error));
    ++compared;
  }
  return compared;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::opt<uint64_t> firstSeed(
      "seed", cl::desc("The first model's seed; the others count up"));
  cl::opt<uint64_t> count("count", cl::init(40),
                          cl::desc("The number of models"));
  cl::ParseCommandLineOptions(
      argc, argv, "Checks random ONNX models, dynamic against pinned\n");

  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);

  uint64_t failures = 0, compared = 0;
  for (uint64_t seed = firstSeed; seed != firstSeed + count; ++seed) {
    std::string text = ModelWriter(seed).write();
    std::string report = formatv("FAIL: --seed={0} --count=1\n{1}", seed, text);
    llvm::PrettyStackTraceString trace(report.c_str());
    if (Expected<unsigned> pairs = check(text, seed, context)) {
      compared += *pairs;
    } else {
      llvm::errs() << report << toString(pairs.takeError()) << "\n";
      ++failures;
    }
  }
  llvm::outs() << count - failures << " of " << count << " models passed, at "
               << compared << " pairs of sizes\n";
  return failures == 0 ? 0 : 1;
}
