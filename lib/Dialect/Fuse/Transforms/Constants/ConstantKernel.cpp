//===- ConstantKernel.cpp - Kernels that read only constants --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect/Fuse/Transforms/Constants/ConstantKernel.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/bit.h"

#include <cmath>

using namespace mlir;
using namespace mlir::fuse;

using llvm::bit_cast;

namespace {
/// Steps through a view in the row-major order of some loops.
class Cursor {
public:
  Cursor(ArrayRef<int64_t> sizes, const ElementView &view) {
    for (auto [size, stride] : llvm::zip_equal(sizes, view.strides))
      if (size != 1)
        loops.push_back({size, stride, 0});
  }

  /// Returns the current offset, and moves on. After the last comes the first.
  int64_t next() {
    int64_t current = offset;
    for (Loop &loop : llvm::reverse(loops)) {
      offset += loop.stride;
      if (++loop.index < loop.size)
        break;
      offset -= loop.size * loop.stride;
      loop.index = 0;
    }
    return current;
  }

  /// The next `count` offsets, valid until the next call.
  ArrayRef<int64_t> take(size_t count) {
    std::generate_n(block.begin(), count, [&] { return next(); });
    return {block.data(), count};
  }

private:
  struct Loop {
    int64_t size;
    int64_t stride;
    int64_t index;
  };

  SmallVector<Loop> loops;
  int64_t offset = 0;
  Batch block{};
};

/// Float sums whose error does not grow with their length, by Kahan's method.
class AccurateSums {
public:
  void add(const Batch &terms, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      double term = bit_cast<double>(terms[i]) - excesses[i];
      double sum = sums[i] + term;
      excesses[i] = std::isfinite(sum) ? (sum - sums[i]) - term : 0;
      sums[i] = sum;
    }
  }

  /// The sums so far, as values of `type`.
  const Batch &round(Type type, size_t count) {
    std::transform(sums.begin(), sums.begin() + count, rounded.begin(),
                   [](double sum) { return bit_cast<int64_t>(sum); });
    narrowBatch(type, rounded, count);
    return rounded;
  }

private:
  std::array<double, kBatchSize> sums{}, excesses{};
  Batch rounded{};
};
} // namespace

template <typename Views>
static std::vector<Cursor> makeCursors(ArrayRef<int64_t> sizes,
                                       const Views &views) {
  std::vector<Cursor> cursors;
  cursors.reserve(views.size());
  for (const ElementView &view : views)
    cursors.emplace_back(sizes, view);
  return cursors;
}

static void load(const ConstantInput &input, int64_t base,
                 ArrayRef<int64_t> offsets, Batch &lanes) {
  if (!input.data) {
    llvm::transform(offsets, lanes.begin(),
                    [&](int64_t offset) { return base + offset; });
    return;
  }
  Type type = input.elementType;
  const char *data = input.data->getBytes().data();
  loadBatch(type, data + base * ConstantData::getElementSize(type), offsets,
            lanes);
  if (!input.isUnsigned)
    return;
  auto mask =
      static_cast<int64_t>(llvm::maxUIntN(type.getIntOrFloatBitWidth()));
  for (size_t i = 0; i < offsets.size(); ++i)
    lanes[i] &= mask;
}

template <typename T>
static void multiplyAdd(const Batch &lhs, const Batch &rhs, Batch &sums,
                        size_t count) {
  for (size_t i = 0; i < count; ++i)
    sums[i] = bit_cast<int64_t>(bit_cast<T>(sums[i]) +
                                bit_cast<T>(lhs[i]) * bit_cast<T>(rhs[i]));
}

/// Computes the sums whose factors start at `lhsOffsets` and `rhsOffsets`.
static void sumProducts(const ConstantKernel &kernel,
                        ArrayRef<int64_t> lhsOffsets,
                        ArrayRef<int64_t> rhsOffsets, Batch &sums) {
  std::vector<Cursor> steps =
      makeCursors(kernel.reductionSizes, kernel.factors);
  auto accumulate = isa<FloatType>(kernel.sumType) ? multiplyAdd<double>
                                                   : multiplyAdd<uint64_t>;
  auto loadFactor = [&](unsigned index, ArrayRef<int64_t> offsets,
                        Batch &lanes) {
    const ConstantInput &factor = kernel.factors[index];
    load(factor, steps[index].next(), offsets, lanes);
    if (isa<FloatType>(kernel.sumType) && factor.elementType.isInteger())
      for (size_t i = 0; i < offsets.size(); ++i)
        lanes[i] = bit_cast<int64_t>(static_cast<double>(lanes[i]));
  };
  Batch lhs{};
  Batch rhs{};
  sums.fill(0);
  for (int64_t left = llvm::product_of(kernel.reductionSizes); left > 0;
       --left) {
    loadFactor(0, lhsOffsets, lhs);
    loadFactor(1, rhsOffsets, rhs);
    accumulate(lhs, rhs, sums, lhsOffsets.size());
  }
  narrowBatch(kernel.sumType, sums, lhsOffsets.size());
}

/// Passes the outputs of one step of a reduction to the next. A sum starts
/// again from zero, so that the body yields its term alone.
static void carry(ArrayRef<ConstantInput> inputs, ScalarProgram &body) {
  // An output may be another accumulator's register, so all are read first.
  SmallVector<std::pair<unsigned, Batch>, 1> carried;
  for (auto [index, input] : llvm::enumerate(inputs))
    if (input.carriedFrom)
      carried.emplace_back(
          index, input.isSum ? Batch{} : body.getOutput(*input.carriedFrom));
  for (auto &[index, lanes] : carried)
    body.getInput(index) = lanes;
}

static SmallVector<ArrayRef<int64_t>> takeOffsets(std::vector<Cursor> &cursors,
                                                  size_t count) {
  return llvm::map_to_vector(
      cursors, [&](Cursor &cursor) { return cursor.take(count); });
}

void ConstantKernel::evaluate(ScalarProgram &body,
                              ArrayRef<char *> buffers) const {
  std::vector<Cursor> factorCursors = makeCursors(parallelSizes, factors);
  std::vector<Cursor> inputCursors = makeCursors(parallelSizes, inputs);
  std::vector<Cursor> outputCursors = makeCursors(parallelSizes, outputs);
  std::vector<Cursor> inputSteps = makeCursors(reductionSizes, inputs);
  std::vector<Cursor> outputSteps = makeCursors(reductionSizes, outputs);
  // A gemm's body runs once, on the finished sums.
  int64_t numSteps = sumType ? 1 : llvm::product_of(reductionSizes);
  unsigned firstInput = sumType ? 1 : 0;
  for (size_t left = llvm::product_of(parallelSizes); left > 0;) {
    size_t count = std::min(left, kBatchSize);
    left -= count;
    if (sumType)
      sumProducts(*this, factorCursors[0].take(count),
                  factorCursors[1].take(count), body.getInput(0));
    auto inputOffsets = takeOffsets(inputCursors, count);
    auto outputOffsets = takeOffsets(outputCursors, count);
    SmallVector<std::optional<AccurateSums>, 1> sums(outputs.size());
    for (const ConstantInput &input : inputs)
      if (input.isSum && numSteps > 1)
        sums[*input.carriedFrom].emplace();
    for (int64_t step = 0; step < numSteps; ++step) {
      if (step > 0)
        carry(inputs, body);
      for (auto [index, input] : llvm::enumerate(inputs))
        if (step == 0 || !input.carriedFrom)
          load(input, inputSteps[index].next(), inputOffsets[index],
               body.getInput(firstInput + index));
      body.run(count);
      for (auto [index, output] : llvm::enumerate(outputs)) {
        int64_t base = outputSteps[index].next() *
                       ConstantData::getElementSize(output.elementType);
        const Batch *values = &body.getOutput(index);
        if (sums[index]) {
          sums[index]->add(*values, count);
          values = &sums[index]->round(output.elementType, count);
        }
        storeBatch(output.elementType, buffers[index] + base,
                   outputOffsets[index], *values);
      }
    }
  }
}
