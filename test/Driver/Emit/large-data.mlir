// The path of weights past 2 GB, with a lowered threshold.
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{large} = model.mlir --large-data-threshold=1

// RUN: fuse-run model.mlir --size=size0=5 --output=wanted.npy
// RUN: fuse-run %{large} --size=size0=5 --expect=wanted.npy --check
// RUN: %if qemu %{ fuse-run %{large} %arm --size=size0=5 --expect=wanted.npy %}

// RUN: fuse-compile %{large} -o model.o && %cc main.c model.o -lm && ./a.out
// RUN: fuse-compile %{large} -o model.a && %cc main.c model.a -lm && ./a.out
// RUN: fuse-compile %{large} -o model.so && %cc main.c ./model.so && ./a.out
// RUN: %if qemu %{ fuse-compile %{large} %arm -o arm.so && llvm-objdump -h arm.so | FileCheck %s --check-prefix=LAST %}
// LAST: .text
// LAST: .dynamic
// LAST: .lrodata

// RUN: llvm-objdump -h model.o | FileCheck %s
// CHECK: .lrodata
// RUN: fuse-compile model.mlir -o small.o && llvm-objdump -h small.o | not grep lrodata

// Only the packed weights are stored, beside the bias.
// RUN: fuse-compile model.mlir -o out.mlir && grep "llvm.mlir.global.* constant " out.mlir | grep -v description | count 2

// RUN: not fuse-compile model.mlir --large-data-threshold=1G -o x.o 2>&1 | FileCheck %s --check-prefix=FLAG
// FLAG: error: --large-data-threshold takes a number of bytes, but got '1G'

//--- model.mlir
func.func @model(%x: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %w = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]> : tensor<2x3xf32>
  %b = arith.constant dense<[10., 20., 30.]> : tensor<3xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %1 = fuse.add %0, %b : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

//--- main.c
#include "model.h"
int main(void) {
  float x[] = {1, 2}, y[3];
  return model(x, y, 1, NULL) || y[0] != 19 || y[1] != 32 || y[2] != 45;
}
