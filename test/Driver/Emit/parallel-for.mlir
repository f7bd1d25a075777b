// A library takes its threads from its caller, and needs no OpenMP.

// RUN: rm -rf %t && split-file %s %t
// RUN: fuse-compile %t/net.mlir -o %t/net.so --threads=3 --parallel-for
// RUN: llvm-readelf -d %t/net.so | not grep omp
// RUN: %cc -Wall -Werror -I%t %t/main.c %t/net.so -o %t/main && %t/main | FileCheck %s
// CHECK: alone: status 0, 0 tasks, 1
// CHECK: pool: status 0, {{[3-9]}} tasks, 1

// RUN: not fuse-compile %t/net.mlir -o %t/net.so --threads=auto --parallel-for 2>&1 | FileCheck %s --check-prefix=AUTO
// AUTO: --parallel-for needs a number

//--- net.mlir
func.func @net(%x: tensor<300x256xf32>) -> tensor<300x256xf32> {
  %w = arith.constant dense<0.5> : tensor<256x256xf32>
  %y = fuse.matmul %x, %w : (tensor<300x256xf32>, tensor<256x256xf32>) -> tensor<300x256xf32>
  return %y : tensor<300x256xf32>
}

//--- main.c
#include "net.h"
#include <stdio.h>

static float x[300][256], y[300][256];
static int tasks;

static void backwards(void *counter, size_t count, void (*task)(void *, size_t), void *data) {
  *(int *)counter += count;
  while (count--)
    task(data, count);
}

static void run(const char *label, float value) {
  for (int row = 0; row < 300; ++row)
    x[row][7] = 2 * value;
  int status = net(x[0], y[0], NULL), isRight = 1;
  for (int index = 0; index < 300 * 256; ++index)
    isRight &= y[index / 256][index % 256] == value;
  printf("%s: status %d, %d tasks, %d\n", label, status, tasks, isRight);
}

int main(void) {
  run("alone", 1);
  net_set_parallel_for(backwards, &tasks);
  run("pool", 2);
  return 0;
}
