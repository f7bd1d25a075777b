//===- AttentionOps.cpp - Attention and rotary embedding ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Import/Onnx/Model/Node.h"
#include "Import/Onnx/Ops/Arithmetic.h"
#include "Import/Onnx/Ops/Attention.h"
#include "Import/Onnx/Ops/Products.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

namespace mlir::fuse::importer {

/// An input that has heads already, or whose number an attribute gives.
static Tensor getHeads(Builder &builder, const Tensor &input, int64_t count) {
  return input.getRank() == 4 ? input : splitHeads(builder, input, count);
}

/// [1, count]
static Tensor countFrom(Builder &builder, const Size &start,
                        const Size &count) {
  return builder.count(start, {1, count}, builder.getI64Type());
}

static LogicalResult refuseInput(Builder &builder, Node &node, size_t index,
                                 StringRef name) {
  return node.getInput(index)
             ? builder.fail("has the input '{0}', which is not supported", name)
             : success();
}

//===----------------------------------------------------------------------===//
// Rotary embedding
//===----------------------------------------------------------------------===//

/// The rows of a table of angles at `positions`, or without them all of it.
static Tensor lookUpAngles(Builder &builder, const Tensor &table,
                           const Tensor &positions) {
  if (!positions)
    return table;
  if (table.getRank() != 2)
    return builder.fail("needs a matrix of sines or cosines, but has a {0}",
                        table.getType());
  return gather(builder, table, positions, 0);
}

static LogicalResult setRotatedOutput(Builder &builder, Node &node,
                                      int64_t count, const Tensor &cos,
                                      const Tensor &sin,
                                      const Tensor &positions) {
  Tensor input = node.getInput(0), heads = getHeads(builder, input, count);
  int64_t width = node.getInt("rotary_embedding_dim", 0);
  if (!heads || failed(requireMinRank(builder, cos, 1)) ||
      failed(builder.unify(width == 0 ? heads.getSize(3) : width,
                           2 * cos.getShape().back(),
                           "the rotated width and twice the number of angles")))
    return failure();
  Tensor cosines = lookUpAngles(builder, cos, positions);
  Tensor rotated =
      rotate(builder, heads, cosines, lookUpAngles(builder, sin, positions),
             node.getInt("interleaved", 0));
  return node.setOutput(input.getRank() == 4 ? rotated
                                             : joinHeads(builder, rotated));
}

static LogicalResult importRotaryEmbedding(Builder &builder, Node &node) {
  return setRotatedOutput(builder, node, node.getInt("num_heads", 0),
                          node.getInput(1), node.getInput(2), node.getInput(3));
}

static LogicalResult importMicrosoftRotaryEmbedding(Builder &builder,
                                                    Node &node) {
  Tensor input = node.getInput(0), positions = node.getInput(1),
         cos = node.getInput(2);
  if (node.getInt("is_packed_batching", 0) || node.getFloat("scale", 1) != 1)
    return builder.fail(
        "has packed batches or a scale, which are not supported");
  if (failed(requireMinRank(builder, input, 3)) ||
      failed(requireMinRank(builder, cos, 2)))
    return failure();
  int64_t count = node.getInt("num_heads", 0);
  if (count == 0)
    count = floorDiv(input.getShape().back(), 2 * cos.getSize(1))
                .getConstant()
                .value_or(0);
  // A single number is the first position.
  if (positions.getRank() < 2)
    positions = apply<AddOp>(builder,
                             builder.getScalar(positions, "the first position"),
                             countFrom(builder, 0, input.getShape().end()[-2]));
  return positions ? setRotatedOutput(builder, node, count, cos,
                                      node.getInput(3), positions)
                   : failure();
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// The scores that `qk_matmul_output_mode` asks for.
static Tensor getScores(Builder &builder, Attention &attention, int64_t mode) {
  bool hasMask = !attention.masks.empty() || attention.positions;
  if (attention.cap > 0 && (mode == 1 || (mode == 2 && hasMask)))
    return builder.fail("asks for the scores between the soft cap and the "
                        "mask, on which ONNX's releases differ");
  if (mode < 0 || mode > 3)
    return builder.fail("has no qk_matmul_output_mode {0}", mode);
  Tensor scores = mode == 0   ? attention.scaled
                  : mode == 3 ? attention.weights
                              : attention.masked;
  Shape shape(attention.queries.getShape());
  shape.back() = attention.keys.getSize(2);
  return builder.reshape(
      builder.convert(scores, attention.queries.getElementType()), shape);
}

static LogicalResult importAttention(Builder &builder, Node &node) {
  int64_t keyHeads = node.getInt("kv_num_heads", 0);
  Attention attention{
      getHeads(builder, node.getInput(0), node.getInt("q_num_heads", 0)),
      getHeads(builder, node.getInput(1), keyHeads),
      getHeads(builder, node.getInput(2), keyHeads)};
  Tensor mask = node.getInput(3), pastKeys = node.getInput(4),
         pastValues = node.getInput(5), lengths = node.getInput(6);
  if (static_cast<bool>(pastKeys) != static_cast<bool>(pastValues))
    return builder.fail(
        "needs both the past keys and the past values, or neither");
  if (failed(requireMinRank(builder, pastKeys, 4)) ||
      failed(requireMinRank(builder, pastValues, 4)))
    return failure();
  if (pastKeys) {
    attention.keys = builder.concat({pastKeys, attention.keys}, 2);
    attention.values = builder.concat({pastValues, attention.values}, 2);
  }
  if (!attention.queries || !attention.keys || !attention.values)
    return failure();

  Size rows = attention.queries.getSize(2), columns = attention.keys.getSize(2);
  if (node.hasAttr("scale"))
    attention.scale = node.getFloat("scale", 1);
  attention.cap = node.getFloat("softcap", 0);
  // The softmax is never narrower than f32.
  (void)node.getInt("softmax_precision", 0);
  if (mask && mask.getRank() > 0 && mask.getShape().back() != 1 &&
      isLess(mask.getShape().back(), columns)) {
    Shape low(mask.getRank(), 0), high = low;
    high.back() = columns - mask.getShape().back();
    mask = builder.pad(mask, low, high,
                       getScalarLike(mask, mask.isFloat() ? -HUGE_VAL : 0));
  }
  if (mask)
    attention.masks.push_back(mask);
  if (lengths) {
    if (failed(requireShape(builder, lengths, attention.queries.getSize(0),
                            "lengths")))
      return failure();
    attention.masks.push_back(
        compare(builder, Predicate::Less,
                builder.count(0, {1, 1, 1, columns}, lengths.getElementType()),
                builder.reshape(lengths, {lengths.getSize(0), 1, 1, 1})));
  }
  if (node.getInt("is_causal", 0))
    attention.positions =
        countFrom(builder, pastKeys ? pastKeys.getSize(2) : 0, rows);

  Tensor result = attention.compute(builder);
  int64_t mode = node.getInt("qk_matmul_output_mode", 0);
  if (failed(node.setOutput(node.getInput(0).getRank() == 4
                                ? result
                                : joinHeads(builder, result))) ||
      failed(node.setOutput(attention.keys, 1)) ||
      failed(node.setOutput(attention.values, 2)))
    return failure();
  return node.hasOutput(3)
             ? node.setOutput(getScores(builder, attention, mode), 3)
             : success();
}

/// Where each entry of the batch has its `count` new positions, given its last
/// one. A first prompt is padded at its end, and so starts at 0.
static Tensor findStarts(Builder &builder, const Tensor &lastPositions,
                         const Size &count, const Size &room) {
  return builder.createMap(
      builder.getI64Type(), lastPositions,
      [&](ImplicitLocOpBuilder &body, ValueRange elements) -> Value {
        Value last = arith::IndexCastOp::create(body, body.getIndexType(),
                                                elements.front());
        cf::AssertOp::create(
            body,
            arith::CmpIOp::create(body, arith::CmpIPredicate::ult, last,
                                  builder.getIndex(room)),
            "seqlens_k is beyond the cache");
        Value start =
            arith::SubIOp::create(body, last, builder.getIndex(count - 1));
        return arith::IndexCastOp::create(
            body, body.getI64Type(),
            arith::MaxSIOp::create(body, start, builder.getIndex(0)));
      });
}

/// Lengthens `past` to `length`, and writes `heads` into it from `starts`.
static Tensor updateCache(Builder &builder, const Tensor &past,
                          const Tensor &heads, const Tensor &starts,
                          const Size &length) {
  if (!heads || !past)
    return heads;
  Shape shape(heads.getShape()), low(4, 0), high = low;
  shape[2] = past.getSize(2);
  high[2] = length - past.getSize(2);
  if (failed(requireSameType(builder, {heads, past})) ||
      failed(requireShape(builder, past, shape, "a past")))
    return {};
  Tensor longer = builder.pad(past, low, high, getScalarLike(past, 0));
  shape = Shape(heads.getShape());
  shape.front() = 1;
  SmallVector<OpFoldResult> sizes = builder.getMixed(shape),
                            ones(4, builder.getIndexAttr(1));
  Value source = builder.getValue(heads), places = builder.getValue(starts),
        cache = builder.getValue(longer);
  Value zero = builder.getIndex(0), one = builder.getIndex(1);
  auto loop = scf::ForOp::create(
      builder, zero, builder.getIndex(heads.getSize(0)), one, cache);
  auto body =
      ImplicitLocOpBuilder::atBlockBegin(builder.getLoc(), loop.getBody());
  SmallVector<OpFoldResult> offsets(4, builder.getIndexAttr(0));
  offsets[0] = loop.getInductionVar();
  Value entry =
      tensor::ExtractSliceOp::create(body, source, offsets, sizes, ones);
  offsets[2] =
      arith::IndexCastOp::create(
          body, body.getIndexType(),
          tensor::ExtractOp::create(body, places, loop.getInductionVar()))
          .getResult();
  scf::YieldOp::create(
      body, tensor::InsertSliceOp::create(body, entry, loop.getRegionIterArg(0),
                                          offsets, sizes, ones)
                .getResult());
  return Tensor(loop.getResult(0), longer.getShape());
}

/// The queries, keys and values, which may come as one tensor.
static Attention getGroupedHeads(Builder &builder, Node &node) {
  int64_t heads = node.getInt("num_heads", 0),
          keyHeads = node.getInt("kv_num_heads", 0);
  if (std::min(heads, keyHeads) < 1 || std::max(heads, keyHeads) > INT32_MAX ||
      static_cast<bool>(node.getInput(1)) !=
          static_cast<bool>(node.getInput(2)))
    return {builder.fail("needs 'num_heads' and 'kv_num_heads', and both keys "
                         "and values or neither"),
            {},
            {}};
  if (node.getInput(1))
    return {splitHeads(builder, node.getInput(0), heads),
            splitHeads(builder, node.getInput(1), keyHeads),
            splitHeads(builder, node.getInput(2), keyHeads)};
  Tensor all = splitHeads(builder, node.getInput(0), heads + 2 * keyHeads);
  return {builder.slice(all, 1, 0, heads),
          builder.slice(all, 1, heads, keyHeads),
          builder.slice(all, 1, heads + keyHeads, keyHeads)};
}

static LogicalResult importGroupQueryAttention(Builder &builder, Node &node) {
  Attention attention = getGroupedHeads(builder, node);
  Tensor pastKeys = node.getInput(3), pastValues = node.getInput(4),
         last = node.getInput(5), total = node.getInput(6);
  if (!attention.queries || !attention.keys || !attention.values ||
      failed(refuseInput(builder, node, 11, "head_sink")))
    return failure();
  if (!last || !total ||
      static_cast<bool>(pastKeys) != static_cast<bool>(pastValues))
    return builder.fail("needs 'seqlens_k' and 'total_sequence_length', and "
                        "both pasts or neither");
  if (node.getInt("smooth_softmax", 0) > 0 || node.getInt("qk_output", 0))
    return builder.fail(
        "has 'smooth_softmax' or 'qk_output', which are not supported");
  Size batch = attention.queries.getSize(0),
       rows = attention.queries.getSize(2), length = rows;
  if (!last.getElementType().isInteger(32))
    return builder.fail("needs a 'seqlens_k' of i32, but has a {0}",
                        last.getType());
  if (failed(builder.unify(getProduct(last.getShape()), batch,
                           "the batch and the length of 'seqlens_k'")) ||
      failed(requireMinRank(builder, pastKeys, 4)) ||
      failed(requireMinRank(builder, pastValues, 4)))
    return failure();
  // A past may have room for the new positions already.
  if (pastKeys && total.isKnown() && total.getElements().size() == 1)
    length = max(total.getElements().front(), pastKeys.getSize(2));
  else if (pastKeys)
    length = pastKeys.getSize(2) + rows;
  if (failed(builder.requireAtMost(
          rows, length, "the cache must have room for the new positions")))
    return failure();
  Tensor starts =
      findStarts(builder, builder.reshape(last, batch), rows, length);
  attention.positions =
      apply<AddOp>(builder, builder.reshape(starts, {batch, 1}),
                   countFrom(builder, 0, rows));
  if (!attention.positions)
    return failure();

  bool isInterleaved = node.getInt("rotary_interleaved", 0);
  if (node.getInt("do_rotary", 0)) {
    if (!node.getInput(7) || !node.getInput(8))
      return builder.fail("needs cosines and sines for 'do_rotary'");
    Tensor positions =
        node.getInput(9) ? node.getInput(9) : attention.positions;
    Tensor cos = lookUpAngles(builder, node.getInput(7), positions),
           sin = lookUpAngles(builder, node.getInput(8), positions);
    attention.queries =
        rotate(builder, attention.queries, cos, sin, isInterleaved);
    attention.keys = rotate(builder, attention.keys, cos, sin, isInterleaved);
  }
  attention.keys =
      updateCache(builder, pastKeys, attention.keys, starts, length);
  attention.values =
      updateCache(builder, pastValues, attention.values, starts, length);
  if (double scale = node.getFloat("scale", 0); scale != 0)
    attention.scale = scale;
  attention.cap = node.getFloat("softcap", 0);
  attention.window = node.getInt("local_window_size", -1);
  if (Tensor bias = node.getInput(10))
    attention.masks.push_back(bias);
  return success(succeeded(node.setOutput(
                     joinHeads(builder, attention.compute(builder)))) &&
                 succeeded(node.setOutput(attention.keys, 1)) &&
                 succeeded(node.setOutput(attention.values, 2)));
}

void addAttentionOps(OpTable &table) {
  table["Attention"] = {importAttention, 3, 7, /*minOpset=*/23};
  table["RotaryEmbedding"] = {importRotaryEmbedding, 3, 4, /*minOpset=*/23};
  table["com.microsoft.GroupQueryAttention"] = {importGroupQueryAttention, 1,
                                                12, /*minOpset=*/1};
  table["com.microsoft.RotaryEmbedding"] = {importMicrosoftRotaryEmbedding, 4,
                                            4, /*minOpset=*/1};
}

} // namespace mlir::fuse::importer
