// RUN: rm -rf %t && mkdir %t && cd %t

// RUN: not fuse-compile %s -o a.ll 2>&1 | FileCheck %s --check-prefix=SEVERAL
// SEVERAL: fuse-compile: error: the model has 3 public functions; pick one with --entry: main, tanh, a.b
// RUN: not fuse-compile %s -o a.ll --entry=nope 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: the model has no function 'nope'; it defines: main, tanh, a.b, helper

// `main` takes the output's stem.
// RUN: fuse-compile %s --entry=main -o 2nd-net.ll
// RUN: FileCheck %s --check-prefix=STEM --implicit-check-not=@tanh < 2nd-net.ll
// STEM: define {{.*}}@model_2nd_net(

// A name may be taken from a function that the entry calls.
// RUN: fuse-run %s --entry=main --name=helper | FileCheck %s --check-prefix=CALLED
// CALLED: output 0: tensor<2xf32> = [-1, 2]

// RUN: not fuse-compile %s -o a.ll --entry=tanh 2>&1 | FileCheck %s --check-prefix=LIBC
// RUN: not fuse-compile %s -o a.ll --entry=main --name=aligned_alloc 2>&1 | FileCheck %s --check-prefix=LIBC
// LIBC: error: the name '{{tanh|aligned_alloc}}' belongs to the C library; choose another with --name
// RUN: not fuse-compile %s -o a.ll --entry=a.b 2>&1 | FileCheck %s --check-prefix=SPELLING
// SPELLING: error: the name 'a.b' is not a C identifier
// RUN: not fuse-compile %s -o a.ll --entry=main --name=class 2>&1 | FileCheck %s --check-prefix=KEYWORD
// KEYWORD: error: the name 'class' is reserved in C or C++

// In memory, no C code sees the name.
// RUN: fuse-run %s --entry=tanh --check

func.func @main() -> tensor<2xf32> {
  %0 = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %1 = call @helper(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

func.func @tanh(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = fuse.tanh %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func @a.b(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

func.func private @helper(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = fuse.neg %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
