//===- BlockQuantizedOps.cpp - ONNX Runtime's weights in blocks -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/IR/Quantizers.h"
#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Products.h"

namespace mlir::fuse::importer {

/// The `accuracy_level` at which a model lets its activations be rounded to i8.
constexpr int64_t kInt8Accuracy = 4;

static LogicalResult checkFormat(Builder &builder, int64_t bits,
                                 int64_t block) {
  if (!llvm::is_contained({2, 4, 8}, bits))
    return builder.fail(
        "has weights of {0} bits, and only 2, 4 and 8 are supported", bits);
  if (block < 1 || block > INT32_MAX || block * bits % 8 != 0)
    return builder.fail("cannot have blocks of {0}", block);
  return success();
}

/// `input` in `shape`. Exporters write it so, or flat.
static Tensor unflatten(Builder &builder, const Tensor &input,
                        ArrayRef<Size> shape, StringRef what) {
  if (failed(builder.unify(getProduct(input.getShape()), getProduct(shape),
                           "the numbers of elements that " + what +
                               " have and need")))
    return {};
  return builder.reshape(input, shape);
}

/// The zero points in `shape`, of which each row is packed and padded to bytes.
static Tensor unpackZeros(Builder &builder, const Tensor &zeros,
                          ArrayRef<Size> shape, int64_t bits) {
  if (!zeros)
    return Tensor::getScalar(builder.getIntegerType(bits, /*isSigned=*/false),
                             1 << (bits - 1));
  if (zeros.isFloat())
    return unflatten(builder, zeros, shape, "the zero points");
  if (!zeros.getElementType().isUnsignedInteger(8))
    return builder.fail("needs zero points of ui8 or floats, but has a {0}",
                        zeros.getType());
  Shape packed(shape);
  packed.back() = ceilDiv(shape.back() * bits, 8);
  Tensor padded = builder.unpack(
      unflatten(builder, zeros, packed, "the zero points"), bits);
  return padded ? builder.slice(padded, padded.getRank() - 1, 0, shape.back())
                : Tensor();
}

/// Takes each block of `rows`, which are whole blocks long, to i8 and back.
static Tensor roundBlocks(Builder &builder, const Tensor &rows, int64_t block) {
  Shape shape(rows.getShape());
  shape.back() = floorDiv(shape.back(), block);
  shape.push_back(block);
  auto [elements, scales] = createRounding(
      builder, builder.getValue(builder.reshape(rows, shape)), rows.getRank());
  Value rounded = DequantizeOp::create(
      builder, cast<ShapedType>(elements.getType()).clone(builder.getF32Type()),
      ValueRange{elements, scales});
  return builder.reshape(builder.wrap(rounded, shape), rows.getShape());
}

static LogicalResult importMatMulNBits(Builder &builder, Node &node) {
  Tensor rows = node.getInput(0), bias = node.getInput(5);
  int64_t k = node.getInt("K", -1), n = node.getInt("N", -1),
          bits = node.getInt("bits", 4), block = node.getInt("block_size", 0);
  if (node.getInput(4))
    return builder.fail("has the input 'g_idx', which is not supported");
  if (k < 0 || n < 0 || std::max(k, n) > INT32_MAX)
    return builder.fail("needs the attributes 'K' and 'N', from 0 to 2^31 - 1");
  if (!node.getInput(1).getElementType().isUnsignedInteger(8))
    return builder.fail("needs weights of ui8, but has a {0}",
                        node.getInput(1).getType());
  if (failed(checkFormat(builder, bits, block)) ||
      failed(requireFloats(builder, {rows, node.getInput(2)})) ||
      failed(requireSameType(builder, {rows, bias})) ||
      failed(requireMinRank(builder, rows, 1)) ||
      failed(builder.unify(rows.getShape().back(), k, "the inner sizes")) ||
      failed(requireShape(builder, bias, Size(n), "a bias")))
    return failure();

  int64_t blocks = llvm::divideCeilSigned(k, block);
  Tensor stored =
      builder.unpack(unflatten(builder, node.getInput(1),
                               {n, blocks * block * bits / 8}, "the weights"),
                     bits);
  Tensor scales =
      unflatten(builder, node.getInput(2), {n, blocks}, "the scales");
  Tensor weights = builder.createOp<DequantizeOp>(
      {n, blocks * block}, builder.getF32Type(),
      {stored, scales,
       unpackZeros(builder, node.getInput(3), {n, blocks}, bits)},
      builder.getNamedAttr("blocks", builder.getDenseI64ArrayAttr({1, block})));
  if (!weights)
    return failure();

  Type type = rows.getElementType();
  Shape low(rows.getRank(), 0), high = low;
  high.back() = blocks * block - k;
  rows = builder.pad(rows, low, high, getScalarLike(rows, 0));
  if (node.getInt("accuracy_level", 0) == kInt8Accuracy && k != 0)
    rows = roundBlocks(builder, rows, block);
  Tensor result = multiply(builder, rows, builder.transpose(weights, {1, 0}),
                           builder.getF32Type());
  if (bias)
    result = apply<AddOp>(builder, result,
                          builder.convert(bias, builder.getF32Type()));
  return node.setOutput(builder.convert(result, type));
}

static LogicalResult importGatherBlockQuantized(Builder &builder, Node &node) {
  Tensor table = node.getInput(0), scales = node.getInput(2),
         zeros = node.getInput(3);
  int64_t bits = node.getInt("bits", 4), block = node.getInt("block_size", 128),
          rank = table.getRank();
  FailureOr<int64_t> gathered = node.normalizeAxis(
                         node.getInt("gather_axis", 0), rank),
                     blocked = node.normalizeAxis(
                         node.getInt("quantize_axis", 1), rank);
  if (failed(gathered) || failed(blocked) ||
      failed(checkFormat(builder, bits, block)))
    return failure();
  bool isPacked = table.getElementType().isUnsignedInteger(8);
  if (isPacked && *blocked != rank - 1)
    return builder.fail(
        "needs the blocks of packed bytes to lie along their last axis");
  if (isPacked)
    table = builder.unpack(table, bits);
  Shape counts(table.getShape());
  counts[*blocked] = ceilDiv(counts[*blocked], block);
  if (failed(requireShape(builder, scales, counts, "scales")))
    return failure();

  SmallVector<Tensor> operands = {table, scales};
  if (isPacked || zeros)
    operands.push_back(isPacked ? unpackZeros(builder, zeros, counts, bits)
                                : zeros);
  SmallVector<int64_t> blocks(rank, 1);
  blocks[*blocked] = block;
  // Later passes decode only what is gathered.
  Tensor decoded = builder.createOp<DequantizeOp>(
      table.getShape(), scales.getElementType(), operands,
      builder.getNamedAttr("blocks", builder.getDenseI64ArrayAttr(blocks)));
  return node.setOutput(gather(builder, decoded, node.getInput(1), *gathered));
}

void addBlockQuantizedOps(OpTable &table) {
  table["com.microsoft.GatherBlockQuantized"] = {importGatherBlockQuantized, 3,
                                                 4, /*minOpset=*/1};
  table["com.microsoft.MatMulNBits"] = {importMatMulNBits, 3, 6,
                                        /*minOpset=*/1};
}

} // namespace mlir::fuse::importer
