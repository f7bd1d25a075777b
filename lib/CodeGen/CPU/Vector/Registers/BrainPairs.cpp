//===- BrainPairs.cpp - Widens bf16 without shuffles ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Vector/Registers/BrainPairs.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fuse;

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

Value fuse::widenAlternateLanes(ImplicitLocOpBuilder &b, Value pairs,
                                bool isOdd) {
  auto words = VectorType::get({countLanes(pairs) / 2}, b.getI32Type());
  auto splat = [&](int32_t value) {
    return arith::ConstantOp::create(b, DenseElementsAttr::get(words, value));
  };
  Value bits = vector::BitCastOp::create(b, words, pairs);
  bits = isOdd ? arith::AndIOp::create(b, bits, splat(~0xffff)).getResult()
               : arith::ShLIOp::create(b, bits, splat(16));
  return arith::BitcastOp::create(b, words.clone(b.getF32Type()), bits);
}

/// `getSource` says where each lane comes from. Both count through the two
/// vectors.
static void shuffle(ImplicitLocOpBuilder &b, Value &first, Value &second,
                    function_ref<int64_t(int64_t)> getSource) {
  int64_t lanes = countLanes(first);
  auto select = [&](int64_t begin) -> Value {
    return vector::ShuffleOp::create(
        b, first, second,
        llvm::map_to_vector(llvm::seq(begin, begin + lanes), getSource));
  };
  std::tie(first, second) = std::pair{select(0), select(lanes)};
}

void fuse::separateLanes(ImplicitLocOpBuilder &b, Value &first, Value &second) {
  int64_t lanes = countLanes(first);
  shuffle(b, first, second,
          [&](int64_t lane) { return lane % lanes * 2 + lane / lanes; });
}

void fuse::interleaveLanes(ImplicitLocOpBuilder &b, Value &first,
                           Value &second) {
  int64_t lanes = countLanes(first);
  shuffle(b, first, second,
          [&](int64_t lane) { return lane % 2 * lanes + lane / 2; });
}
