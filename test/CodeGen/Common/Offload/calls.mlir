// RUN: split-file %s %t && cd %t
// RUN: fuse-compile model.mlir --patterns=patterns.mlir -o model.o
// RUN: FileCheck %s --check-prefix=HEADER < model.h
// HEADER: int lib_sub(const fuse_tensor *inputs, const fuse_tensor *outputs);

// RUN: %cc -std=c99 -Wall -Werror main.c library.c model.o -o main
// RUN: ./main | FileCheck %s
// CHECK: type 6, 2 x 3
// CHECK: status 0: 9 121
// CHECK: type 6, 0 x 3
// CHECK: the library's status: 77
// CHECK-NOT: type
// CHECK: sizes that disagree: 2

// RUN: %cc -shared -fPIC library.c -o library.so
// RUN: fuse-run model.mlir --patterns=patterns.mlir --library=library.so --check --size=size0=5 --size=size1=5
// RUN: not fuse-run model.mlir --patterns=patterns.mlir 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: the model is offloaded to 'lib_sub', but no library given with --library defines it
// RUN: not fuse-run model.mlir --patterns=patterns.mlir --library=nothing.so 2>&1 | FileCheck %s --check-prefix=UNREADABLE
// UNREADABLE: error: cannot load the library 'nothing.so'

// The reference computes the decomposition.
// RUN: fuse-compile model.mlir --patterns=patterns.mlir -O0 -o reference.ll
// RUN: not grep lib_sub reference.ll

//--- patterns.mlir
func.func @sub(%a: tensor<?x?xui8>, %b: tensor<?x?xui8>) -> tensor<?x?xui8> attributes {fuse.symbol = "lib_sub"} {
  %0 = fuse.sub %a, %b : (tensor<?x?xui8>, tensor<?x?xui8>) -> tensor<?x?xui8>
  return %0 : tensor<?x?xui8>
}

//--- model.mlir
func.func @model(%a: tensor<?x3xui8>, %wide: tensor<?x4xui8>) -> tensor<?x3xui8> {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %wide, %c0 : tensor<?x4xui8>
  %b = tensor.extract_slice %wide[0, 1] [%rows, 3] [1, 1] : tensor<?x4xui8> to tensor<?x3xui8>
  %0 = fuse.sub %a, %b : (tensor<?x3xui8>, tensor<?x3xui8>) -> tensor<?x3xui8>
  %1 = fuse.mul %0, %0 : (tensor<?x3xui8>, tensor<?x3xui8>) -> tensor<?x3xui8>
  return %1 : tensor<?x3xui8>
}

//--- library.c
#include "model.h"
#include <stdio.h>
int lib_sub(const fuse_tensor *in, const fuse_tensor *out) {
  printf("type %d, %d x %d\n", out->type, (int)out->sizes[0], (int)out->sizes[1]);
  if (in[1].type != FUSE_UI8 || in[1].rank != 2 || out->sizes[0] == 0)
    return 77;
  for (int i = 0; i < out->sizes[0] * out->sizes[1]; ++i)
    ((uint8_t *)out->data)[i] = ((uint8_t *)in[0].data)[i] - ((uint8_t *)in[1].data)[i];
  return 0;
}

//--- main.c
#include "model.h"
#include <stdio.h>
int main(void) {
  uint8_t a[] = {4, 0, 0, 0, 0, 18}, wide[] = {0, 1, 2, 3, 4, 5, 6, 7}, y[6];
  int status = model(a, wide, y, 2, 2, NULL);
  printf("status %d: %d %d\n", status, y[0], y[5]);
  printf("the library's status: %d\n", model(a, wide, y, 0, 0, NULL));
  printf("sizes that disagree: %d\n", model(a, wide, y, 2, 1, NULL));
}
