//===- LiteralTest.cpp - Checks ops against literal values ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Runs each function of a file at -O0, tuned for each CPU, and with its
// arguments made constants. Values are strings of numbers in row-major order:
//
//   check.is    on an argument, its value; on an op, its exact result
//   check.near  on an op, its result within a few roundings
//
// The functions return nothing; each op with a check becomes a result.

#include "Support/Testing.h"

#include "fuse/Driver/Files.h"
#include "fuse/Driver/Registration.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::test;
namespace cl = llvm::cl;

constexpr StringLiteral kExactName = "check.is";
constexpr StringLiteral kNearName = "check.near";

namespace {
struct Expectation {
  Location loc;
  Tensor value;
  /// Relative to the value.
  double tolerance;
};
} // namespace

static Tensor parseTensor(Type type, StringAttr text) {
  llvm::ExitOnError orExit("error: ");
  Tensor tensor = orExit(Tensor::allocate(cast<RankedTensorType>(type)));
  SmallVector<StringRef> words;
  llvm::SplitString(text ? text.getValue() : "", words, " ,");
  if (static_cast<int64_t>(words.size()) != tensor.getNumElements())
    orExit(llvm::createStringError("wrong number of elements in '" +
                                   llvm::join(words, " ") + "'"));
  for (auto [index, word] : llvm::enumerate(words)) {
    double number = 0;
    if (!llvm::to_float(word, number))
      orExit(llvm::createStringError("'" + word + "' is not a number"));
    // A double cannot hold every i64.
    int64_t integer = 0;
    if (tensor.getType().getElementType().isInteger(64) &&
        llvm::to_integer(word, integer))
      std::memcpy(&tensor.getBytes()[index * sizeof(integer)], &integer,
                  sizeof(integer));
    else
      tensor.set(static_cast<int64_t>(index), number);
  }
  return tensor;
}

/// One spacing of a 16-bit type, and several of the types that are computed in.
static double getNearTolerance(Type type) {
  auto floatType = cast<FloatType>(type);
  double spacing =
      std::ldexp(2.0, -static_cast<int>(floatType.getFPMantissaWidth()));
  return floatType.getWidth() == 16 ? spacing : 16 * spacing;
}

static std::vector<Tensor> takeInputs(func::FuncOp function) {
  std::vector<Tensor> inputs;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    inputs.push_back(parseTensor(
        type, function.getArgAttrOfType<StringAttr>(index, kExactName)));
  function.removeArgAttrsAttr();
  return inputs;
}

static std::vector<Expectation> takeExpectations(func::FuncOp function) {
  std::vector<Expectation> expectations;
  SmallVector<Value> results;
  for (Operation &op : function.front()) {
    Attribute exact = op.removeAttr(kExactName);
    Attribute text = exact ? exact : op.removeAttr(kNearName);
    if (!text)
      continue;
    Tensor value = parseTensor(results.emplace_back(op.getResult(0)).getType(),
                               cast<StringAttr>(text));
    double tolerance =
        exact ? 0 : getNearTolerance(value.getType().getElementType());
    expectations.push_back({op.getLoc(), std::move(value), tolerance});
  }
  function.front().getTerminator()->setOperands(results);
  function.setType(FunctionType::get(function.getContext(),
                                     function.getArgumentTypes(),
                                     ValueRange(results).getTypes()));
  return expectations;
}

/// Leaves the arguments in place, unused.
static void replaceArgumentsWithConstants(func::FuncOp function,
                                          ArrayRef<Tensor> inputs) {
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), inputs))
    argument.replaceAllUsesWith(arith::ConstantOp::create(
        builder, argument.getLoc(), toDenseAttr(input)));
}

static bool checkVariant(ModuleOp model, const CompileOptions &options,
                         StringRef variant, ArrayRef<Tensor> inputs,
                         ArrayRef<Expectation> expectations) {
  llvm::Expected<std::vector<Tensor>> outputs =
      runGuarded(model, options, inputs);
  if (!outputs) {
    model.emitError() << variant << ": " << toString(outputs.takeError());
    return false;
  }
  bool passed = true;
  for (auto [output, expectation] : llvm::zip_equal(*outputs, expectations)) {
    auto matches = [tolerance = expectation.tolerance](double got,
                                                       double wanted) {
      if (tolerance == 0 || std::isinf(wanted))
        return got == wanted && std::signbit(got) == std::signbit(wanted);
      return std::abs(got - wanted) <= tolerance * std::abs(wanted);
    };
    if (llvm::Error error = checkElements(output, expectation.value, matches)) {
      emitError(expectation.loc)
          << variant << ": " << toString(std::move(error));
      passed = false;
    }
  }
  return passed;
}

static bool checkFunction(func::FuncOp original, ArrayRef<std::string> cpus) {
  OwningOpRef<ModuleOp> model = ModuleOp::create(original.getLoc());
  func::FuncOp function = original.clone();
  model->push_back(function);
  std::vector<Tensor> inputs = takeInputs(function);
  std::vector<Expectation> expectations = takeExpectations(function);

  CompileOptions options;
  options.name = "model";
  options.optimize = false;
  bool passed = checkVariant(*model, options, "-O0", inputs, expectations);
  options.optimize = true;
  for (const std::string &cpu : cpus) {
    options.cpu = cpu == "host" ? "" : cpu;
    passed &= checkVariant(*model, options, cpu, inputs, expectations);
  }
  replaceArgumentsWithConstants(function, inputs);
  return checkVariant(*model, options, "constants", inputs, expectations) &&
         passed;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::opt<std::string> path(cl::Positional, cl::Required, cl::desc("<file>"));
  cl::list<std::string> cpus(
      "cpu", cl::CommaSeparated, cl::list_init<std::string>({"host"}),
      cl::desc("The CPUs to tune for, whose code this machine must run"));
  cl::ParseCommandLineOptions(argc, argv,
                              "Checks ops against literal values\n");

  DialectRegistry registry;
  registerEverything(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<arith::ArithDialect>();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> file =
      llvm::ExitOnError("error: ")(loadModel(path, context));
  bool passed = true;
  for (auto function : file->getOps<func::FuncOp>())
    passed &= checkFunction(function, cpus);
  return passed ? 0 : 1;
}
