// An offloaded call gets the attributes that its pattern passes.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: fuse-compile model.mlir --patterns=patterns.mlir -o model.o
// RUN: %cc main.c model.o -lm -o main && ./main | FileCheck %s
// CHECK: strides 2 1, 0 dilations

//--- patterns.mlir
!any = tensor<*xf32>
func.func @conv(%x: !any, %w: !any {fuse.bind}) -> !any attributes {fuse.symbol = "conv"} {
  %0 = fuse.conv2d %x, %w {fuse.pass = ["strides", "dilations"]} : (!any, !any) -> !any
  return %0 : !any
}

//--- model.mlir
func.func @model(%x: tensor<1x1x3x1xf32>) -> tensor<1x1x2x1xf32> {
  %w = arith.constant dense<2.0> : tensor<1x1x1x1xf32>
  %y = fuse.conv2d %x, %w {strides = array<i64: 2, 1>} : (tensor<1x1x3x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x1x2x1xf32>
  return %y : tensor<1x1x2x1xf32>
}

//--- main.c
#include "model.h"
#include <stdio.h>

int conv(const fuse_tensor *inputs, const fuse_tensor *outputs) {
  const int64_t *strides = inputs[1].data;
  printf("strides %d %d, %d dilations\n", (int)strides[0], (int)strides[1], (int)inputs[2].sizes[0]);
  return inputs[1].type != FUSE_I64;
}

int main(void) {
  float x[3] = {0}, y[2];
  return model(x, y, NULL);
}
