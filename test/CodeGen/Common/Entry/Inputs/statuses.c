//===- statuses.c - Prints what each entry point returns ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "layer.h"

#include <stdio.h>

int main(void) {
  static float x[3][16], y[3][16];
  void *buffers[] = {x, y};
  int64_t rows = 3, dims[2];
  int hasSize = layer_workspace_size(rows) != SIZE_MAX;
  int shapes = layer_output_shapes(rows, dims);
  int first = layer(&x[0][0], &y[0][0], rows, NULL);
  int second = layer_invoke(buffers, &rows, NULL);
  printf("size %d, shapes %d %dx%d, statuses %d %d, result %g\n", hasSize,
         shapes, (int)dims[0], (int)dims[1], first, second, y[2][15]);
  return 0;
}
