//===- main.c - Calls a compiled model ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "layer.h" // Written by fuse-compile.

#include <stdio.h>

static float x[64][256], weight[512][256], bias[512], y[64][512];

int main(void) {
  x[0][7] = 2;
  weight[1][7] = 3;
  bias[1] = 4;
  int status = layer(x[0], weight[0], bias, y[0], /*workspace=*/NULL);
  if (status != layer_SUCCESS) {
    fprintf(stderr, "the model returned status %d\n", status);
    return 1;
  }
  printf("gelu(2 * 3 + 4) = %g\n", y[0][1]);
  return 0;
}
