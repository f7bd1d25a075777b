//===- Transforms.cpp - Winograd's matrices -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CodeGen/CPU/Winograd/Transforms.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::fuse;

// They interpolate at 0, 1, -1 and infinity, and the larger also at 2 and -2.
// clang-format off
static constexpr double kImage2[] = {
    1,  0, -1,  0,
    0,  1,  1,  0,
    0, -1,  1,  0,
    0,  1,  0, -1};
static constexpr double kFilter2[] = {
    1,    0,    0,
    0.5,  0.5,  0.5,
    0.5, -0.5,  0.5,
    0,    0,    1};
static constexpr double kResult2[] = {
    1, 1,  1,  0,
    0, 1, -1, -1};
static constexpr double kImage4[] = {
    4,  0, -5,  0, 1, 0,
    0, -4, -4,  1, 1, 0,
    0,  4, -4, -1, 1, 0,
    0, -2, -1,  2, 1, 0,
    0,  2, -1, -2, 1, 0,
    0,  4,  0, -5, 0, 1};
static constexpr double kFilter4[] = {
     1. / 4,   0,        0,
    -1. / 6,  -1. / 6,  -1. / 6,
    -1. / 6,   1. / 6,  -1. / 6,
     1. / 24,  1. / 12,  1. / 6,
     1. / 24, -1. / 12,  1. / 6,
     0,        0,        1};
static constexpr double kResult4[] = {
    1, 1,  1, 1,  1, 0,
    0, 1, -1, 2, -2, 0,
    0, 1,  1, 4,  4, 0,
    0, 1, -1, 8, -8, 1};
// clang-format on

ArrayRef<WinogradForm> fuse::getWinogradForms() {
  static constexpr WinogradForm kForms[] = {{2, kImage2, kFilter2, kResult2},
                                            {4, kImage4, kFilter4, kResult4}};
  return kForms;
}

void WinogradForm::transformFilter(
    const double (&taps)[3][3],
    function_ref<void(int64_t, float)> store) const {
  int64_t side = countProducts();
  for (int64_t row = 0; row < side; ++row) {
    double half[3];
    for (int x = 0; x < 3; ++x)
      half[x] = filter[3 * row] * taps[0][x] +
                filter[3 * row + 1] * taps[1][x] +
                filter[3 * row + 2] * taps[2][x];
    for (int64_t column = 0; column < side; ++column)
      store(row * side + column,
            static_cast<float>(filter[3 * column] * half[0] +
                               filter[3 * column + 1] * half[1] +
                               filter[3 * column + 2] * half[2]));
  }
}

Values fuse::emitProduct(ImplicitLocOpBuilder &b, ArrayRef<double> matrix,
                         ValueRange scalars) {
  constexpr auto kContract = arith::FastMathFlags::contract;
  Values results;
  while (!matrix.empty()) {
    ArrayRef<double> row = matrix.take_front(scalars.size());
    matrix = matrix.drop_front(scalars.size());
    // Each row has a 1, and to start from it saves a multiplication.
    size_t first = llvm::find(row, 1.0) - row.begin();
    Value sum = scalars[first];
    for (auto [index, factor, scalar] : llvm::enumerate(row, scalars)) {
      if (index == first || factor == 0)
        continue;
      Value term = scalar;
      if (std::abs(factor) != 1)
        term = arith::MulFOp::create(
            b, term,
            arith::ConstantOp::create(
                b, b.getFloatAttr(term.getType(), std::abs(factor))),
            kContract);
      if (factor > 0)
        sum = arith::AddFOp::create(b, sum, term, kContract);
      else
        sum = arith::SubFOp::create(b, sum, term, kContract);
    }
    results.push_back(sum);
  }
  return results;
}
