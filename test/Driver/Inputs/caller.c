//===- caller.c - Calls layer.mlir, as C and as C++ -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "layer.h"

#include <stdio.h>
#include <stdlib.h>

static void print(const char *label, int status, const float *y) {
  printf("%s: %d:", label, status);
  for (int i = 0; i < 6; ++i)
    printf(" %g", y[i]);
  printf("\n");
}

int main(void) {
  float x[] = {1, 2, 3, 0}, residual[] = {0, 0, 0.5, 0, 0, 0}, y[6], z[6];
  print("direct", layer(x, residual, y, 2, 2, NULL), y);

  void *buffers[] = {x, residual, z};
  int64_t sizes[] = {2, 2}, dims[2];
  void *workspace =
      aligned_alloc(layer_WORKSPACE_ALIGNMENT, layer_workspace_size(2, 2));
  print("invoke", layer_invoke(buffers, sizes, workspace), z);
  free(workspace);

  int status = layer_output_shapes(7, 7, dims);
  printf("shape: %d: %d %d\n", status, (int)dims[0], (int)dims[1]);
  printf("empty: %d\n", layer(x, residual, y, 0, 0, NULL) == layer_SUCCESS);
  printf("mismatch: %d\n",
         layer(x, residual, y, 2, 1, NULL) == layer_SIZE_MISMATCH);
  printf("negative: %d\n",
         layer(x, residual, y, -1, -1, NULL) == layer_BAD_SIZE);
  printf("overflow: %d\n",
         layer_workspace_size(INT64_MAX, INT64_MAX) == SIZE_MAX);
  printf("threads: %d\n", layer_MAX_THREADS);
  return 0;
}
