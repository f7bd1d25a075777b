//===- Node.h - A node of the graph, and the table of ops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_IMPORT_ONNX_MODEL_NODE_H
#define FUSE_LIB_IMPORT_ONNX_MODEL_NODE_H

#include "Import/Onnx/Symbolic/Builder.h"

namespace onnx {
class AttributeProto;
class NodeProto;
} // namespace onnx

namespace mlir::fuse::importer {

class Weights;

/// How the error of a node starts, if its result's shape depends on data.
constexpr StringLiteral kDataDependent =
    "the result has a data-dependent shape";

/// What an op's importer reads, and where it puts the results.
class Node {
public:
  Node(const onnx::NodeProto &proto, int64_t opset, ArrayRef<Tensor> inputs,
       Builder &builder, Weights &weights);

  /// The version of the operator set whose rules hold.
  int64_t getOpset() const { return opset; }

  /// The first `OpInfo::minInputs` are never null, nor is any of a variadic op.
  ArrayRef<Tensor> getInputs() const { return inputs; }
  /// Null if an optional input is left out.
  Tensor getInput(size_t index) const {
    return index < inputs.size() ? inputs[index] : Tensor();
  }
  /// Fails if the node has an input from `index` on, although those came only
  /// with the opset `since`.
  LogicalResult checkInputsSince(size_t index, int64_t since);
  /// The elements of an integer input that shapes the result, such as a list of
  /// sizes; none if it is left out. Fails if they depend on the model's data.
  FailureOr<Shape> getSizesInput(size_t index);
  /// Likewise, and requires that none is negative.
  FailureOr<Shape> getShapeInput(size_t index);
  /// Likewise, and fails unless they are constants, such as axes.
  FailureOr<SmallVector<int64_t>> getIntsInput(size_t index);

  /// An attribute of another type records an error, which fails the node, and
  /// reads as absent.
  bool hasAttr(StringRef name) const;
  int64_t getInt(StringRef name, int64_t otherwise);
  double getFloat(StringRef name, double otherwise);
  StringRef getString(StringRef name, StringRef otherwise);
  SmallVector<int64_t> getInts(StringRef name,
                               ArrayRef<int64_t> otherwise = {});
  SmallVector<double> getFloats(StringRef name);
  /// Null, with an error, if it is absent.
  Tensor getTensor(StringRef name);
  /// The element type that an integer attribute names.
  FailureOr<Type> getDataType(StringRef name);

  /// Fails if the node has an attribute that nothing has read, and that might
  /// change the result.
  LogicalResult checkAttrsAreRead();

  /// Checks an axis that may count from the end, and counts it from the front.
  FailureOr<int64_t> normalizeAxis(int64_t axis, int64_t rank);
  /// Likewise for axes, which keep their order and must be distinct.
  FailureOr<SmallVector<int64_t>> normalizeAxes(ArrayRef<int64_t> axes,
                                                int64_t rank);
  /// The attribute "axis", normalized.
  FailureOr<int64_t> getAxis(int64_t otherwise, int64_t rank) {
    return normalizeAxis(getInt("axis", otherwise), rank);
  }
  /// The list `name`, which is an attribute before the opset `inputSince`, and
  /// the input `index` from then on; empty if it is absent.
  FailureOr<SmallVector<int64_t>>
  getIntsAttrOrInput(StringRef name, size_t index, int64_t inputSince);

  size_t getNumOutputs() const { return outputs.size(); }
  /// Whether the node names that output. One that is used and not set is
  /// reported as unsupported.
  bool hasOutput(size_t index) const;
  /// Fails if `tensor` is null. Ignores an output that the node does not have.
  LogicalResult setOutput(const Tensor &tensor, size_t index = 0);
  ArrayRef<Tensor> getOutputs() const { return outputs; }

  /// Imports the op `name`, as of opset 10, for this one input.
  Tensor applyOp(StringRef name, const Tensor &input,
                 ArrayRef<std::pair<StringRef, double>> attributes);

private:
  const onnx::AttributeProto *findAttr(StringRef name, int type);

  const onnx::NodeProto &proto;
  int64_t opset;
  ArrayRef<Tensor> inputs;
  SmallVector<Tensor, 1> outputs;
  SmallVector<const onnx::AttributeProto *> readAttrs;
  Builder &builder;
  Weights &weights;
};

/// How to import an op.
///
/// An entry treats a known input as any other: the `Builder` evaluates what it
/// can at import, instead of creating ops.
struct OpInfo {
  static constexpr unsigned kVariadic = ~0U;

  LogicalResult (*import)(Builder &, Node &);
  unsigned minInputs;
  unsigned maxInputs;
  /// The oldest opset whose rules `import` follows.
  int64_t minOpset = 7;
};
using OpTable = llvm::StringMap<OpInfo>;

/// Each family of ops is a file, with a line here and in `createOpTable`.
void addActivationOps(OpTable &table);
void addAttentionOps(OpTable &table);
void addConvOps(OpTable &table);
void addConvTransposeOps(OpTable &table);
void addEinsumOps(OpTable &table);
void addElementwiseOps(OpTable &table);
void addFusedOps(OpTable &table);
void addGatherOps(OpTable &table);
void addLossOps(OpTable &table);
void addMatmulOps(OpTable &table);
void addMovementOps(OpTable &table);
void addNormOps(OpTable &table);
void addPoolOps(OpTable &table);
void addQuantizedOps(OpTable &table);
void addBlockQuantizedOps(OpTable &table);
void addReductionOps(OpTable &table);
void addResizeOps(OpTable &table);
void addScatterOps(OpTable &table);
void addShapeOps(OpTable &table);

OpTable createOpTable();

} // namespace mlir::fuse::importer

#endif // FUSE_LIB_IMPORT_ONNX_MODEL_NODE_H
