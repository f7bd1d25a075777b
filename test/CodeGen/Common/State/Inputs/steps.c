//===- steps.c - Steps through attention with a state ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Compares each step with plain loops. The inputs are exact in f16 and bf16.

#include "model.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
  kBatch = 2,
  kHeads = 2 * kBatch,
  kGroup = 3,
  kDepth = 16,
  kWindow = 60,
  kCapacity = 300
};

static float keys[kHeads][kCapacity][kDepth], values[kHeads][kCapacity][kDepth];
static float q[kHeads * kGroup * kCapacity][kDepth],
    y[kHeads * kGroup * kCapacity][kDepth];
static float k[kHeads * kCapacity][kDepth], v[kHeads * kCapacity][kDepth];

static float draw(void) {
  static unsigned seed;
  seed = seed * 1664525 + 1013904223;
  return (float)(seed >> 25) / 32 - 2;
}

static int isRight(const float *query, int head, int last, const float *got) {
  double total = 0, sums[kDepth] = {0};
  for (int t = last < kWindow ? 0 : last - kWindow + 1; t <= last; ++t) {
    double score = 0;
    for (int d = 0; d < kDepth; ++d)
      score += query[d] * keys[head][t][d] / 4;
    total += exp(score);
    for (int d = 0; d < kDepth; ++d)
      sums[d] += exp(score) * values[head][t][d];
  }
  for (int d = 0; d < kDepth; ++d)
    if (!(fabs(got[d] - sums[d] / total) < 1e-4))
      return 0;
  return 1;
}

static void step(void *state, int old, int count) {
  for (int row = 0; row < kHeads * kGroup * count; ++row)
    for (int d = 0; d < kDepth; ++d)
      q[row][d] = draw();
  for (int row = 0; row < kHeads * count; ++row) {
    for (int d = 0; d < kDepth; ++d) {
      k[row][d] = keys[row / count][old + row % count][d] = draw();
      v[row][d] = values[row / count][old + row % count][d] = draw();
    }
  }
  int wrong =
      model(q[0], k[0], v[0], y[0], state, kBatch, count, old, kCapacity, NULL);
  for (int row = 0; row < kHeads * kGroup * count; ++row)
    wrong += !isRight(q[row], row / count / kGroup, old + row % count, y[row]);
  if (wrong) {
    printf("%d after %d is wrong\n", count, old);
    exit(1);
  }
}

int main(void) {
  size_t bytes = model_state_size(kBatch, 0, 0, kCapacity);
  void *state = memset(aligned_alloc(64, bytes), 0xFF, bytes);
  static const int kSteps[][2] = {{0, 1},   {0, 0},    {0, 70},   {70, 1},
                                  {71, 2},  {40, 1},   {41, 150}, {191, 1},
                                  {192, 1}, {193, 106}};
  for (size_t i = 0; i < sizeof kSteps / sizeof *kSteps; ++i)
    step(state, kSteps[i][0], kSteps[i][1]);
  void *copy = memcpy(aligned_alloc(64, bytes), state, bytes);
  free(state);
  step(copy, kCapacity - 1, 1);

  printf("state: %zu bytes, %s\n", bytes,
         bytes == model_state_size(kBatch, 9, 5000, kCapacity) ? "always"
                                                               : "at first");
  printf("past the capacity: %d\n", model(q[0], k[0], v[0], y[0], copy, kBatch,
                                          1, kCapacity, kCapacity, NULL));
  printf("negative capacity: %d\n",
         model_state_size(kBatch, 1, 0, -1) == SIZE_MAX);
  size_t once = model_workspace_size(1, 4000, 0, 8000),
         twice = model_workspace_size(1, 8000, 0, 8000);
  printf("workspace: %s\n", twice <= once * 21 / 10 ? "linear" : "more");
  free(copy);
  return 0;
}
