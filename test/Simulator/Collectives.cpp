//===- Collectives.cpp - Instructions of a whole warp ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simulator/Accesses.h"
#include "Simulator/Numbers.h"
#include "llvm/ADT/Sequence.h"

#include <cstring>
#include <numeric>

using namespace mlir;
using namespace mlir::fuse;
using namespace mlir::fuse::simulator;

static bool isWhole(Warp &warp, Mask mask) {
  if (mask != ~Mask(0))
    warp.launch.fault = "an instruction on matrices in a part of a warp";
  return mask == ~Mask(0);
}

static Action decodeShuffle(Statement &statement) {
  if (!statement.take("bfly") || !statement.take("b32") ||
      statement.operands.size() != 5)
    return nullptr;
  return [results = statement.operands[0].slots, value = statement[1],
          distance = statement[2],
          limit = statement[3]](Warp &warp, Mask mask) {
    SmallVector<uint64_t, kLanes> values(warp[value], warp[value] + kLanes);
    forEachLane(mask, [&](unsigned lane) {
      unsigned segment = warp[limit][lane] >> 8 & 31,
               last = (lane & segment) | (warp[limit][lane] & 31 & ~segment),
               other = lane ^ (warp[distance][lane] & 31);
      // A lane that has ended gives no defined value.
      warp[results.front()][lane] = other > last        ? values[lane]
                                    : mask >> other & 1 ? values[other]
                                                        : UINT64_MAX;
      if (results.size() == 2)
        warp[results.back()][lane] = other <= last;
    });
  };
}

/// Eight lanes name the rows of each matrix. A lane then gets two neighbours in
/// a row, or with `trans` in a column.
static Action decodeLoadMatrix(Statement &statement) {
  bool transposes = statement.take("trans");
  statement.takeAny({"x1", "x2", "x4"});
  if (!statement.take("aligned") || !statement.take("m8n8") ||
      !statement.take("shared") || !statement.take("b16") ||
      statement.operands.size() != 2)
    return nullptr;
  return [=, results = statement.operands[0].slots,
          place = statement.operands[1]](Warp &warp, Mask mask) {
    std::array<uint64_t, kLanes> addresses =
        getAddresses(warp, place, Space::Shared);
    if (!isWhole(warp, mask))
      return;
    if (Traffic *traffic = warp.launch.getTraffic("ldmatrix"))
      traffic->countShared(
          addresses, llvm::maskTrailingOnes<Mask>(8 * results.size()), 16);
    for (auto [index, result] : llvm::enumerate(results)) {
      uint16_t matrix[8][8] = {};
      for (unsigned row : llvm::seq(8U))
        if (char *bytes =
                reach(warp, 0, Space::Shared, addresses[8 * index + row], 16,
                      SharedMemory::Read))
          std::memcpy(matrix[row], bytes, 16);
      for (unsigned lane : llvm::seq(kLanes)) {
        auto get = [&](unsigned column) -> uint64_t {
          return transposes ? matrix[column][lane / 4]
                            : matrix[lane / 4][column];
        };
        warp[result][lane] = get(lane % 4 * 2) | get(lane % 4 * 2 + 1) << 16;
      }
    }
  };
}

/// A register holds 8 lines by 4 words of the sum, a word in each lane. The
/// registers go down the lines first.
static void unpack(Warp &warp, ArrayRef<Slot> slots, unsigned lines,
                   ScalarType type, double (&matrix)[16][32]) {
  unsigned perWord = 32 / type.bits;
  for (auto [index, slot] : llvm::enumerate(slots)) {
    for (unsigned lane : llvm::seq(kLanes)) {
      for (unsigned place : llvm::seq(perWord)) {
        uint64_t bits = extend(warp[slot][lane] >> place * type.bits, type);
        // tf32 ignores the low bits of an f32.
        matrix[index * 8 % lines +
               lane / 4][(index * 8 / lines * 4 + lane % 4) * perWord + place] =
            type.isFloat()
                ? decodeFloat(type.bits == 32 ? bits & ~0x1fffULL : bits, type)
                : static_cast<double>(static_cast<int64_t>(bits));
      }
    }
  }
}

static Action decodeMultiplyMatrices(Statement &statement) {
  std::optional<ScalarType> sum = statement.takeType(),
                            left = statement.takeType(),
                            right = statement.takeType();
  bool saturates = statement.take("satfinite");
  if (!statement.takeType() || sum->bits != 32 || left->bits > 32 ||
      !statement.take("aligned") || !statement.take("row") ||
      !statement.take("col") ||
      !statement.take("m16n8k" + std::to_string(256 / left->bits)) ||
      !llvm::equal(llvm::map_range(statement.operands,
                                   [](const Operand &operand) {
                                     return operand.slots.size();
                                   }),
                   ArrayRef<size_t>{4, 4, 2, 4}))
    return nullptr;
  return [=, operands = statement.operands](Warp &warp, Mask mask) {
    if (!isWhole(warp, mask))
      return;
    double rows[16][32], columns[16][32];
    unpack(warp, operands[1].slots, 16, *left, rows);
    unpack(warp, operands[2].slots, 8, *right, columns);
    for (unsigned index : llvm::seq(4U)) {
      for (unsigned lane : llvm::seq(kLanes)) {
        uint64_t first = extend(warp[operands[3].slots[index]][lane], *sum);
        const double *row = rows[index / 2 * 8 + lane / 4],
                     *column = columns[lane % 4 * 2 + index % 2];
        double total = std::inner_product(
            row, row + 256 / left->bits, column,
            sum->isFloat() ? toFloat(first)
                           : static_cast<double>(static_cast<int64_t>(first)));
        warp[operands[0].slots[index]][lane] =
            sum->isFloat()
                ? encodeFloat(total, *sum)
                : static_cast<int64_t>(
                      saturates
                          ? std::clamp<double>(total, INT32_MIN, INT32_MAX)
                          : total);
      }
    }
  };
}

Action simulator::decodeCollective(Statement &statement) {
  if (!statement.take("sync"))
    return nullptr;
  if (statement.name == "shfl")
    return decodeShuffle(statement);
  if (statement.name == "ldmatrix")
    return decodeLoadMatrix(statement);
  return statement.name == "mma" ? decodeMultiplyMatrices(statement) : nullptr;
}
