// RUN: rm -rf %t && split-file %s %t && cd %t

// Sizes of one name are one size, and need no check.
// RUN: fuse-compile named.mlir -o named.o && FileCheck %s < named.h
// CHECK: tokens: f32[batch][seq][size2]
// CHECK: mask: f32[batch][seq][1]
// CHECK: int named(const float *tokens, const float *mask, float *masked, int64_t batch, int64_t seq, int64_t size2, void *workspace);
// RUN: fuse-opt named.mlir --fuse-optimize | FileCheck %s --check-prefix=IR
// IR-NOT: cf.assert
// RUN: fuse-run named.mlir --size=batch=2 --size=seq=3 --size=size2=5 --check | FileCheck %s --check-prefix=RUNS
// RUNS: output 0 (masked): tensor<2x3x5xf32>
// RUNS: matches -O0

// RUN: fuse-compile named.mlir --size=batch=2 --size=size2=5 -o pinned.so
// RUN: FileCheck %s --check-prefix=PINNED < pinned.h
// PINNED: tokens: f32[2][seq][5]
// PINNED: int pinned(const float *tokens, const float *mask, float *masked, int64_t seq, void *workspace);
// RUN: %cc pinned.c ./pinned.so -o caller && ./caller
// RUN: fuse-compile named.mlir --size=batch=2 --size=seq=3 --size=size2=5 -o fixed.o --print-passes 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: linalg.generic {{.*}} outs(%{{.*}} : tensor<2x3x5xf32>)

// RUN: not fuse-compile named.mlir --size=length=2 -o x.o 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not fuse-run named.mlir --size=length=2 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: the model has no dynamic size 'length'; it has batch, seq, size2

// RUN: fuse-run named.mlir --size=batch=2 --size=seq=3 --size=size2=1 --output=a.npy
// RUN: fuse-run named.mlir --size=batch=2 --size=seq=4 --size=size2=1 --output=b.npy
// RUN: not fuse-run named.mlir --input=a.npy --input=b.npy 2>&1 | FileCheck %s --check-prefix=DIFFER
// DIFFER: error: the size 'seq' is 3 in dimension 1 of input 0 (tokens), but 4 in dimension 1 of input 1 (mask)

// RUN: fuse-compile awkward.mlir -o awkward.o && FileCheck %s --check-prefix=AWKWARD < awkward.h
// RUN: %cc -include errno.h -include complex.h -Wall -Werror -fsyntax-only -x c awkward.h
// RUN: %cxx -Wall -Werror -fsyntax-only -x c++ awkward.h
// AWKWARD: int awkward(const float *class_, const float *in1_0, const float *i, const float *a_b, float *a_b_2, float *errno_, int64_t workspace_2, int64_t int64_t_, void *workspace);

// RUN: not fuse-compile count.mlir -o x.o 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: error: 'fuse.size_names' of input 0 must hold a string for each of the 2 dynamic sizes of its type, but is ["n"]
// RUN: not fuse-compile number.mlir -o x.o 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: error: 'fuse.name' of output 0 must be a string, but is 3

// Random integers suit a table of two rows.
// RUN: fuse-run gather.mlir --check

//--- named.mlir
func.func @main(
    %x: tensor<?x?x?xf32> {fuse.name = "tokens", fuse.size_names = ["batch", "seq", ""]},
    %m: tensor<?x?x1xf32> {fuse.name = "mask", fuse.size_names = ["batch", "seq"]})
    -> (tensor<?x?x?xf32> {fuse.name = "masked"}) {
  %0 = fuse.mul %x, %m : (tensor<?x?x?xf32>, tensor<?x?x1xf32>) -> tensor<?x?x?xf32>
  return %0 : tensor<?x?x?xf32>
}

//--- pinned.c
#include "pinned.h"
int main(void) {
  float tokens[30], mask[6], masked[30];
  for (int i = 0; i < 30; ++i) {
    tokens[i] = i;
    mask[i / 5] = i / 5;
  }
  int wrong = pinned(tokens, mask, masked, 3, NULL);
  for (int i = 0; i < 30; ++i)
    wrong |= masked[i] != i * (i / 5);
  return wrong;
}

//--- awkward.mlir
func.func @awkward(
    %a: tensor<?x?xf32> {fuse.name = "class", fuse.size_names = ["workspace", "int64_t"]},
    %b: tensor<f32> {fuse.name = "0"}, %c: tensor<f32> {fuse.name = "I"},
    %d: tensor<f32> {fuse.name = "__a::b*/"})
    -> (tensor<f32> {fuse.name = "a.b"}, tensor<f32> {fuse.name = "errno"}) {
  return %b, %c : tensor<f32>, tensor<f32>
}

//--- count.mlir
func.func @count(%x: tensor<?x?xf32> {fuse.size_names = ["n"]}) -> tensor<?x?xf32> {
  return %x : tensor<?x?xf32>
}

//--- number.mlir
func.func @number(%x: tensor<f32>) -> (tensor<f32> {fuse.name = 3}) {
  return %x : tensor<f32>
}

//--- gather.mlir
func.func @main(%ids: tensor<50xi64>, %table: tensor<2xf32>) -> tensor<50xf32> {
  %two = arith.constant 2 : index
  %empty = tensor.empty() : tensor<50xf32>
  %0 = linalg.map ins(%ids : tensor<50xi64>) outs(%empty : tensor<50xf32>) (%id: i64, %out: f32) {
    %row = arith.index_cast %id : i64 to index
    %fits = arith.cmpi ult, %row, %two : index
    cf.assert %fits, "out of range"
    %value = tensor.extract %table[%row] : tensor<2xf32>
    linalg.yield %value : f32
  }
  return %0 : tensor<50xf32>
}
