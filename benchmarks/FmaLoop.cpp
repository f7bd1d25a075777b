//===- FmaLoop.cpp - The most arithmetic that one core can do -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

namespace mlir::fuse::benchmark {

using Vector128 = float __attribute__((vector_size(16)));
using Vector256 = float __attribute__((vector_size(32)));
using Vector512 = float __attribute__((vector_size(64)));

/// Enough sums to hide the latency of every FMA unit, within the registers.
#ifdef __x86_64__
constexpr int kNumSums = 12;
#else
constexpr int kNumSums = 24;
#endif
constexpr int kNumSteps = 20000;

/// Volatile, so that the compiler can neither fold the loop nor drop it.
static volatile float opaque = 0.5F, sink;

template <typename Vector>
[[gnu::always_inline]] static inline void multiplyAndAdd() {
  Vector factor = Vector{} + opaque, sums[kNumSums];
  for (Vector &sum : sums)
    sum = Vector{} + opaque;
  for (int step = 0; step < kNumSteps; ++step) {
#pragma GCC unroll 24
    for (Vector &sum : sums)
      sum = sum * factor + factor;
  }
  for (Vector &sum : llvm::drop_begin(sums))
    sums[0] += sum;
  for (unsigned lane = 0; lane < sizeof(Vector) / sizeof(float); ++lane)
    sink = sums[0][lane];
}

static void run128() { multiplyAndAdd<Vector128>(); }

#ifdef __x86_64__
[[gnu::target("avx,fma")]] static void run256() { multiplyAndAdd<Vector256>(); }
[[gnu::target("avx512f")]] static void run512() { multiplyAndAdd<Vector512>(); }
#endif

static FmaLoop describe(void (*run)(), unsigned bits) {
  unsigned lanes = bits / 32;
  return {run, 2.0 * lanes * kNumSums * kNumSteps, bits};
}

FmaLoop getFmaLoop(const Target &target) {
#ifdef __x86_64__
  if (target.has("avx512f"))
    return describe(run512, 512);
  if (target.has("fma"))
    return describe(run256, 256);
#endif
  return describe(run128, 128);
}

} // namespace mlir::fuse::benchmark
