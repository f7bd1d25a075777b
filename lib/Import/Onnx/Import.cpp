//===- Import.cpp - Translates a model's graph to a function --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "fuse/Import/Onnx.h"

#include "Import/Onnx/Model/Weights.h"
#include "Import/Onnx/Ops/WideSums.h"
#include "Import/Onnx/Symbolic/Symbols.h"
#include "Support/Errors.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "fuse/Dialect/Fuse/IR/Names.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::importer;

namespace {
/// An input of the graph that becomes an argument.
struct Argument {
  StringRef name;
  RankedTensorType type;
  /// For each `?`, its name and its index among the symbols.
  SmallVector<StringRef> sizeNames;
  SmallVector<unsigned> symbols;
};

class GraphImporter {
public:
  GraphImporter(const Model &model, const OpTable &table, StringRef path,
                MLIRContext &context)
      : model(model), graph(model.proto->graph()), table(table),
        weights(model.proto, path, context), wideSums(model),
        fileLoc(NameLoc::get(StringAttr::get(&context, path))) {
    for (const onnx::TensorProto &initializer : graph.initializer())
      initializers[initializer.name()] = &initializer;
  }

  Error declareInputs(const OnnxOptions &options);
  Expected<OwningOpRef<ModuleOp>> import();
  /// Instead of both: imports as many nodes as it can, and returns the others.
  std::vector<OnnxObstacle> survey(const OnnxOptions &options);
  bool hasMetDataDependentShape() const { return isDataDependent; }

private:
  Error declareInput(const onnx::ValueInfoProto &input,
                     const llvm::StringSet<> &placeholders,
                     const OnnxOptions &options);
  Error buildFunction(ModuleOp module);
  LogicalResult importNode(importer::Builder &builder,
                           const onnx::NodeProto &proto, int64_t opset);
  Tensor lookUp(importer::Builder &builder, StringRef name);
  bool isSkipped(StringRef guard) const;
  LogicalResult importNodes(importer::Builder &builder);
  Tensor standIn(importer::Builder &builder, StringRef name);

  const Model &model;
  const onnx::GraphProto &graph;
  const OpTable &table;
  Weights weights;
  WideSums wideSums;
  Location fileLoc;
  DenseMap<StringRef, const onnx::TensorProto *> initializers;
  SmallVector<Argument, 4> arguments;
  /// The dynamic sizes as the entry point calls them.
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      sizeLabels;
  Symbols symbols;
  DenseMap<StringRef, Tensor> values;
  /// The values of branches that are known not to be taken.
  DenseSet<StringRef> skipped;
  std::string failedNode;
  bool isDataDependent = false;

  struct Survey {
    std::vector<OnnxObstacle> obstacles;
    DenseMap<StringRef, const onnx::ValueInfoProto *> types;
    DenseSet<StringRef> usedValues;
    /// The arguments that stand for the results of obstacles.
    DenseMap<StringRef, unsigned> standIns;
  };
  std::optional<Survey> surveyed;
};
} // namespace

//===----------------------------------------------------------------------===//
// Inputs
//===----------------------------------------------------------------------===//

static bool looksLikePlaceholder(StringRef name) {
  static constexpr StringLiteral kWords[] = {
      "-1", "*", "_", "any", "dynamic", "none", "null", "unk", "unknown"};
  return llvm::is_contained(kWords, name.lower());
}

/// The words that `graph` writes for sizes without a name. Exporters use "?"
/// only so. One such as "None" gives itself away by repeating in one tensor.
static llvm::StringSet<> findPlaceholders(const onnx::GraphProto &graph) {
  llvm::StringSet<> placeholders = {"?"};
  for (const onnx::ValueInfoProto &input : graph.input()) {
    llvm::StringSet<> seen;
    for (const auto &dim : input.type().tensor_type().shape().dim())
      if (!seen.insert(dim.dim_param()).second &&
          looksLikePlaceholder(dim.dim_param()))
        placeholders.insert(dim.dim_param());
  }
  return placeholders;
}

Error GraphImporter::declareInput(const onnx::ValueInfoProto &input,
                                  const llvm::StringSet<> &placeholders,
                                  const OnnxOptions &options) {
  if (!input.type().has_tensor_type())
    return makeError("it is not a tensor");
  const onnx::TypeProto::Tensor &tensor = input.type().tensor_type();
  if (!tensor.has_shape())
    return makeError("its rank is not given");
  Expected<Type> elementType =
      getElementType(fileLoc.getContext(), tensor.elem_type());
  if (!elementType)
    return elementType.takeError();

  Argument argument{input.name(), {}, {}, {}};
  Shape shape;
  for (const onnx::TensorShapeProto::Dimension &dim : tensor.shape().dim()) {
    StringRef name = placeholders.contains(dim.dim_param())
                         ? ""
                         : StringRef(dim.dim_param());
    if (dim.has_dim_value() && dim.dim_value() >= 0) {
      shape.push_back(dim.dim_value());
      continue;
    }
    std::string label =
        name.empty() ? "size" + std::to_string(sizeLabels.size()) : name.str();
    sizeLabels.insert(label);
    if (auto pinned = options.sizes.find(label);
        pinned != options.sizes.end()) {
      shape.push_back(pinned->second);
    } else {
      argument.sizeNames.push_back(name);
      argument.symbols.push_back(
          symbols.declare(name, arguments.size(), shape.size()));
      shape.push_back(symbols.getSize(argument.symbols.back()));
    }
  }
  if (Error error = checkShape(shape))
    return error;
  argument.type = RankedTensorType::get(getTypeShape(shape), *elementType);
  arguments.push_back(std::move(argument));
  return Error::success();
}

Error GraphImporter::declareInputs(const OnnxOptions &options) {
  SmallVector<StringRef> frozen;
  llvm::StringSet<> placeholders = findPlaceholders(graph);
  for (const onnx::ValueInfoProto &input : graph.input()) {
    if (initializers.contains(input.name()) && !options.keepInitializerInputs)
      frozen.push_back(input.name());
    else if (Error error = declareInput(input, placeholders, options))
      return makeError("input '{0}': {1}", input.name(),
                       llvm::toString(std::move(error)));
  }
  for (StringRef name : options.sizes.keys())
    if (!sizeLabels.contains(name.str()))
      return makeError(
          "no size of an input is named '{0}'; the names are [{1}]", name,
          llvm::join(sizeLabels, ", "));
  if (!frozen.empty())
    emitRemark(fileLoc)
        << "inputs that have an initializer become constants: '"
        << frozen.front() << "'"
        << (frozen.size() > 1
                ? llvm::formatv(" and {0} more", frozen.size() - 1).str()
                : "")
        << "; --keep-initializer-inputs keeps them as inputs";
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

Tensor GraphImporter::lookUp(importer::Builder &builder, StringRef name) {
  if (Tensor known = values.lookup(name))
    return known;
  const onnx::TensorProto *initializer = initializers.lookup(name);
  if (!initializer && surveyed)
    return builder.fail(
        "the rank of '{0}' is not known, or its type is not supported", name);
  if (!initializer)
    return builder.fail(
        "the value '{0}' is an optional output that is not supported", name);
  Expected<Tensor> tensor = weights.read(*initializer);
  if (!tensor)
    return builder.fail("initializer '{0}': {1}", name,
                        llvm::toString(tensor.takeError()));
  return values[name] = *tensor;
}

static LogicalResult checkInputs(importer::Builder &builder, const OpInfo &info,
                                 ArrayRef<Tensor> inputs) {
  if (inputs.size() > info.maxInputs)
    return builder.fail("it has {0} inputs, but takes at most {1}",
                        inputs.size(), info.maxInputs);
  size_t required = info.minInputs;
  if (info.maxInputs == OpInfo::kVariadic)
    required = std::max(required, inputs.size());
  for (size_t index : llvm::seq(required))
    if (index >= inputs.size() || !inputs[index])
      return builder.fail("its input {0} is missing", index);
  return success();
}

/// Verifies the ops that `builder` has created after `last`.
static LogicalResult verifyOpsAfter(importer::Builder &builder,
                                    Operation *last) {
  ScopedDiagnosticHandler handler(
      builder.getContext(),
      [&](Diagnostic &diagnostic) { builder.fail("{0}", diagnostic.str()); });
  // `verify` would also check dominance, which renumbers the whole block.
  auto verifyOne = [](Operation *op) {
    return WalkResult(op->getName().verifyInvariants(op));
  };
  for (Operation *op = last->getNextNode(); op; op = op->getNextNode())
    if (op->walk(verifyOne).wasInterrupted() ||
        failed(op->getName().verifyRegionInvariants(op)))
      return failure();
  return success();
}

LogicalResult GraphImporter::importNode(importer::Builder &builder,
                                        const onnx::NodeProto &proto,
                                        int64_t opset) {
  if (std::string op = describeUnsupportedOp(proto, opset, table); !op.empty())
    return builder.fail("{0} is not supported", op);
  SmallVector<Tensor> inputs;
  for (const std::string &name : proto.input())
    inputs.push_back(name.empty() || skipped.contains(name)
                         ? Tensor()
                         : lookUp(builder, name));
  const OpInfo &info = table.at(getOpName(proto));
  if (!builder.getError().empty() || failed(checkInputs(builder, info, inputs)))
    return failure();

  Operation *last = &builder.getBlock()->back();
  Type narrowType = wideSums.widenInputs(builder, proto, inputs);
  Node node(proto, opset, inputs, builder, weights);
  if (failed(info.import(builder, node)) || failed(node.checkAttrsAreRead()))
    return failure();
  for (auto [name, tensor] :
       llvm::zip_equal(proto.output(), node.getOutputs())) {
    if (!tensor && surveyed && surveyed->usedValues.contains(name))
      return builder.fail("its output '{0}' is not supported", name);
    if (!tensor)
      continue;
    if (Error error = checkShape(tensor.getShape()))
      return builder.fail("{0}", llvm::toString(std::move(error)));
    Tensor result =
        narrowType ? wideSums.finishOutput(builder, name, tensor, narrowType)
                   : tensor;
    // The ops of a result without elements thus become dead.
    values[name] =
        isEmpty(result.getShape())
            ? builder.getEmpty(result.getShape(), result.getElementType())
            : result;
  }
  return failure(!builder.getError().empty() ||
                 failed(verifyOpsAfter(builder, last)));
}

//===----------------------------------------------------------------------===//
// The function
//===----------------------------------------------------------------------===//

static void eraseDeadOps(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
    if (op.getNumResults() > 0 && op.use_empty())
      op.erase();
}

static Shape getArgumentShape(const Argument &argument,
                              const Symbols &symbols) {
  Shape shape;
  const unsigned *next = argument.symbols.begin();
  for (int64_t size : argument.type.getShape())
    shape.push_back(ShapedType::isDynamic(size) ? symbols.getSize(*next++)
                                                : size);
  return shape;
}

bool GraphImporter::isSkipped(StringRef guard) const {
  Tensor isTaken = values.lookup(guard);
  return !guard.empty() && (skipped.contains(guard) ||
                            (isTaken && isTaken.getScalarValue() == 0.0));
}

/// A new argument in place of the value `name`; null if its type is unknown.
Tensor GraphImporter::standIn(importer::Builder &builder, StringRef name) {
  Block &body = *builder.getBlock();
  if (!surveyed->standIns.contains(name)) {
    const onnx::ValueInfoProto *type = surveyed->types.lookup(name);
    if (!type || llvm::errorToBool(declareInput(*type, {"?"}, {})))
      return {};
    surveyed->standIns[name] =
        body.addArgument(arguments.back().type, fileLoc).getArgNumber();
  }
  unsigned index = surveyed->standIns.at(name);
  return builder.wrap(body.getArgument(index),
                      getArgumentShape(arguments[index], symbols));
}

LogicalResult GraphImporter::importNodes(importer::Builder &builder) {
  skipped.clear();
  if (surveyed)
    surveyed->obstacles.clear();
  for (const auto &[node, opset, guard] : model.nodes) {
    if (isSkipped(guard)) {
      skipped.insert_range(node->output());
      continue;
    }
    builder.setLoc(NameLoc::get(builder.getStringAttr(getNodeName(*node))));
    if (succeeded(importNode(builder, *node, opset)))
      continue;
    if (!surveyed) {
      failedNode = llvm::formatv("node '{0}' ({1}, opset {2})",
                                 getNodeName(*node), node->op_type(), opset);
      isDataDependent = builder.getError().starts_with(kDataDependent);
      return failure();
    }
    surveyed->obstacles.push_back(
        {getNodeName(*node).str(), builder.takeError()});
    for (const std::string &name : node->output())
      values[name] = standIn(builder, name);
  }
  return success();
}

Error GraphImporter::buildFunction(ModuleOp module) {
  OpBuilder outer(module.getBodyRegion());
  SmallVector<Type> types =
      llvm::map_to_vector(arguments, [](const Argument &argument) -> Type {
        return argument.type;
      });
  auto function = func::FuncOp::create(outer, fileLoc, "main",
                                       outer.getFunctionType(types, {}));
  importer::Builder builder(fileLoc, *function.addEntryBlock(), symbols);
  values.clear();
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    function.setArgAttr(index, kValueNameAttrName,
                        builder.getStringAttr(argument.name));
    if (!argument.sizeNames.empty())
      function.setArgAttr(index, kSizeNamesAttrName,
                          builder.getStrArrayAttr(argument.sizeNames));
    auto limits = llvm::map_to_vector(argument.symbols, [&](unsigned symbol) {
      int64_t limit = symbols.getSize(symbol).getBounds().upper;
      return limit < Symbols::kAnySize.upper ? limit : -1;
    });
    if (llvm::any_of(limits, [](int64_t limit) { return limit >= 0; }))
      function.setArgAttr(index, kSizeLimitsAttrName,
                          builder.getDenseI64ArrayAttr(limits));
    values[argument.name] = builder.wrap(function.getArgument(index),
                                         getArgumentShape(argument, symbols));
  }

  if (failed(importNodes(builder)))
    return makeError("{0}: {1}", failedNode, builder.getError());
  if (surveyed)
    return Error::success();

  builder.setLoc(fileLoc);
  SmallVector<Value> results;
  for (const onnx::ValueInfoProto &output : graph.output()) {
    if (Tensor tensor = lookUp(builder, output.name()))
      results.push_back(builder.getValue(tensor));
    if (!builder.getError().empty())
      return makeError("output '{0}': {1}", output.name(), builder.getError());
  }
  func::ReturnOp::create(builder, results);
  function.setType(
      builder.getFunctionType(types, ValueRange(results).getTypes()));
  for (auto [index, output] : llvm::enumerate(graph.output()))
    function.setResultAttr(index, kValueNameAttrName,
                           builder.getStringAttr(output.name()));
  eraseDeadOps(function.front());
  return Error::success();
}

Expected<OwningOpRef<ModuleOp>> GraphImporter::import() {
  auto unknown = llvm::find_if(model.nodes, [](const VersionedNode &node) {
    return node.opset > kNewestOpset;
  });
  if (unknown != model.nodes.end() && !surveyed)
    emitWarning(fileLoc)
        << "opset " << unknown->opset
        << " is newer than Fuse knows; its ops follow the rules of opset "
        << kNewestOpset;

  constexpr unsigned kMaxRounds = 8;
  for (unsigned round = 1;; ++round) {
    if (round == kMaxRounds)
      symbols.stopLearning();
    OwningOpRef<ModuleOp> module = ModuleOp::create(fileLoc);
    Error error = buildFunction(*module);
    if (symbols.takeNews())
      llvm::consumeError(std::move(error));
    else if (error)
      return error;
    else
      return module;
  }
}

std::vector<OnnxObstacle> GraphImporter::survey(const OnnxOptions &options) {
  surveyed.emplace();
  for (const auto *list : {&graph.value_info(), &graph.output()})
    for (const onnx::ValueInfoProto &value : *list)
      surveyed->types.try_emplace(value.name(), &value);
  for (const onnx::ValueInfoProto &output : graph.output())
    surveyed->usedValues.insert(output.name());
  for (const VersionedNode &node : model.nodes)
    surveyed->usedValues.insert_range(node.proto->input());
  surveyed->usedValues.erase("");

  // An input that cannot be declared makes obstacles of its users.
  llvm::StringSet<> placeholders = findPlaceholders(graph);
  for (const onnx::ValueInfoProto &input : graph.input())
    if (!initializers.contains(input.name()) || options.keepInitializerInputs)
      llvm::consumeError(declareInput(input, placeholders, options));
  llvm::cantFail(import());
  return std::move(surveyed->obstacles);
}

static Expected<OwningOpRef<ModuleOp>> importModel(StringRef contents,
                                                   StringRef path,
                                                   MLIRContext &context,
                                                   const OnnxOptions &options) {
  OpTable table = createOpTable();
  Expected<Model> model = readModel(contents);
  if (!model)
    return model.takeError();
  std::string message = listUnsupportedOps(*model, table);
  bool isFirstNamed = message.empty();
  if (message.empty()) {
    GraphImporter graph(*model, table, path, context);
    if (Error error = graph.declareInputs(options))
      return error;
    Expected<OwningOpRef<ModuleOp>> module = graph.import();
    if (module || !graph.hasMetDataDependentShape())
      return module;
    message = llvm::toString(module.takeError());
  } else {
    message = "it has unsupported ops:" + message;
  }
  for (const OnnxObstacle &obstacle :
       GraphImporter(*model, table, path, context).survey(options))
    if (StringRef(obstacle.reason).starts_with(kDataDependent) &&
        !std::exchange(isFirstNamed, false))
      message += llvm::formatv("\n  a data-dependent shape in node '{0}'",
                               obstacle.node);
  return makeError("{0}\nONNX Runtime can run those nodes, and Fuse the rest: "
                   "see docs/onnxruntime.md",
                   message);
}

static void loadDialects(MLIRContext &context) {
  context
      .loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                   func::FuncDialect, FuseDialect, linalg::LinalgDialect,
                   math::MathDialect, scf::SCFDialect, tensor::TensorDialect>();
}

Expected<std::vector<OnnxObstacle>>
fuse::findOnnxObstacles(StringRef contents, StringRef path,
                        MLIRContext &context) {
  loadDialects(context);
  Expected<Model> model = readModel(contents);
  if (!model)
    return makeError("cannot load '{0}': {1}", path,
                     llvm::toString(model.takeError()));
  return GraphImporter(*model, createOpTable(), path, context).survey({});
}

Expected<OwningOpRef<ModuleOp>> fuse::importOnnx(StringRef contents,
                                                 StringRef path,
                                                 MLIRContext &context,
                                                 const OnnxOptions &options) {
  loadDialects(context);
  Expected<OwningOpRef<ModuleOp>> module =
      importModel(contents, path, context, options);
  if (!module)
    return makeError("cannot load '{0}': {1}", path,
                     llvm::toString(module.takeError()));
  return module;
}
