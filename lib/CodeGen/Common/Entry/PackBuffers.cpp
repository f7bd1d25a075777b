//===- PackBuffers.cpp - Narrow integers in a caller's buffers ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Analysis/Size.h"
#include "CodeGen/Common/Entry/EntryPoints.h"
#include "Dialect/Fuse/IR/Quantizers.h"
#include "Support/SubBytes.h"
#include "fuse/CodeGen/Passes.h"
#include "fuse/Dialect/Fuse/IR/Fuse.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"

namespace mlir::fuse {
#define GEN_PASS_DEF_PACKBUFFERS
#include "fuse/CodeGen/Passes.h.inc"
} // namespace mlir::fuse

using namespace mlir;
using namespace mlir::fuse;

namespace {
/// A tensor of packed integers, as rows. A row has the elements after the last
/// dynamic dimension.
class PackedRows {
public:
  explicit PackedRows(RankedTensorType type)
      : type(type), perByte(countPerByte(type.getElementType())),
        outer(type.getShape()) {
    while (!outer.empty() && ShapedType::isStatic(outer.back()))
      length *= outer.consume_back();
  }

  bool startAtBytes() const { return outer.empty() || length % perByte == 0; }

  /// Has the same rank and dynamic dimensions, so that sizes keep their names.
  RankedTensorType getBytesType() const {
    SmallVector<int64_t> shape(outer);
    shape.resize(type.getRank(), 1);
    if (!shape.empty())
      shape.back() = countBytes();
    return RankedTensorType::get(shape, IntegerType::get(type.getContext(), 8));
  }

  Value unpack(ImplicitLocOpBuilder &b, Value bytes) const {
    Value elements = createUnpacking(b, bytes, type.getElementType());
    if (length % perByte != 0)
      elements = tensor::ExtractSliceOp::create(
          b, reshape(b, elements, {countBytes() * perByte}, bytes),
          getAsIndexOpFoldResult(b.getContext(), ArrayRef<int64_t>{0}),
          getAsIndexOpFoldResult(b.getContext(), ArrayRef(length)),
          getAsIndexOpFoldResult(b.getContext(), ArrayRef<int64_t>{1}));
    return reshape(b, elements, type.getShape(), bytes);
  }

  Value pack(ImplicitLocOpBuilder &b, Value tensor) const {
    Type signless = b.getIntegerType(type.getElementTypeBitWidth());
    Value elements = createBitcast(b, tensor, signless);
    if (int64_t excess = countBytes() * perByte - length)
      elements = tensor::PadOp::create(
          b, Type(), reshape(b, elements, {length}, tensor),
          ArrayRef<OpFoldResult>{b.getIndexAttr(0)},
          ArrayRef<OpFoldResult>{b.getIndexAttr(excess)},
          arith::ConstantOp::create(b, b.getZeroAttr(signless)).getResult());
    SmallVector<int64_t> shape(getBytesType().getShape());
    shape.push_back(perByte);
    return createPacking(b, reshape(b, elements, shape, tensor));
  }

private:
  int64_t countBytes() const { return llvm::divideCeilSigned(length, perByte); }

  /// The dynamic sizes are those of `like`.
  static Value reshape(ImplicitLocOpBuilder &b, Value tensor,
                       ArrayRef<int64_t> shape, Value like) {
    return ReshapeOp::create(
        b, cast<ShapedType>(tensor.getType()).clone(shape), tensor,
        tensor::createDynamicDimValues(b, b.getLoc(), like));
  }

  RankedTensorType type;
  int64_t perByte, length = 1;
  ArrayRef<int64_t> outer;
};
} // namespace

static RankedTensorType getPackedTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && isSubByte(tensor.getElementType()) ? tensor : nullptr;
}

static LogicalResult packBuffers(func::FuncOp entry) {
  for (Type type : llvm::concat<const Type>(entry.getArgumentTypes(),
                                            entry.getResultTypes()))
    if (RankedTensorType tensor = getPackedTensor(type);
        tensor && !PackedRows(tensor).startAtBytes())
      return emitError(entry.getLoc())
             << "a buffer of " << type
             << " is packed, so the sizes after its last dynamic one must fill "
                "whole bytes";

  auto b = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  for (BlockArgument argument : entry.getArguments()) {
    RankedTensorType type = getPackedTensor(argument.getType());
    if (!type)
      continue;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(argument.getUses()));
    argument.setType(PackedRows(type).getBytesType());
    Value elements = PackedRows(type).unpack(b, argument);
    for (OpOperand *use : uses)
      use->set(elements);
  }
  Operation *exit = entry.front().getTerminator();
  b.setInsertionPoint(exit);
  for (OpOperand &result : exit->getOpOperands()) {
    if (RankedTensorType type = getPackedTensor(result.get().getType())) {
      result.set(PackedRows(type).pack(b, result.get()));
      entry.setResultAttr(result.getOperandNumber(), kUnpackedShapeAttrName,
                          b.getDenseI64ArrayAttr(type.getShape()));
    }
  }
  entry.setFunctionType(b.getFunctionType(entry.front().getArgumentTypes(),
                                          exit->getOperandTypes()));
  return success();
}

namespace {
///   func.func @f(%q: tensor<?x8xi4>)
///
/// becomes
///
///   func.func @f(%bytes: tensor<?x4xi8>) {
///     %halves = linalg.generic ins(%bytes, [0, 4]) { %byte >> %shift }
///     %q = fuse.reshape %halves : ?x4x2 to ?x8
struct PackBuffersPass : fuse::impl::PackBuffersBase<PackBuffersPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    if (isEntryPoint(function) && function.getBody().hasOneBlock() &&
        failed(packBuffers(function)))
      signalPassFailure();
  }
};
} // namespace
