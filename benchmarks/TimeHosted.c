//===- TimeHosted.c - The program that time-hosted builds -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "own.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void layers(float *, float *, int64_t, int64_t, int64_t, int64_t, int64_t,
            float *, float *, int64_t, int64_t, int64_t, int64_t, int64_t);

static _Alignas(64) float x[M * K], y[M * N];

static double timeCalls(int isHosted, void *workspace) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int call = 0; call < 10; ++call) {
    if (isHosted)
      layers(x, x, 0, M, K, K, 1, y, y, 0, M, N, N, 1);
    else
      own(x, y, workspace);
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
}

static int compare(const void *lhs, const void *rhs) {
  double a = *(const double *)lhs, b = *(const double *)rhs;
  return (a > b) - (a < b);
}

int main(void) {
  enum { Rounds = 41 };
  for (int i = 0; i < M * K; ++i)
    x[i] = i % 7 - 3;
  void *workspace = aligned_alloc(64, own_workspace_size() / 64 * 64 + 64);
  double ratios[Rounds];
  for (int round = 0; round < Rounds; ++round)
    ratios[round] = timeCalls(0, workspace) / timeCalls(1, workspace);
  qsort(ratios, Rounds, sizeof(double), compare);
  printf("%.2f\n", ratios[Rounds / 2]);
  free(workspace);
  return 0;
}
