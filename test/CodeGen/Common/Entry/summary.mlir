// RUN: fuse-compile %s --entry=fixed --explain -o %t.o 2>&1 | tail -1 | FileCheck %s --check-prefix=FIXED
// RUN: fuse-compile %s --entry=layers --explain -o %t.o 2>&1 | tail -1 | FileCheck %s --check-prefix=LAYERS
// RUN: fuse-compile %s --entry=fixed -o %t.o 2>&1 | count 0

// FIXED: remark: summary: 2 ops in, 1 kernel out (1 distinct), workspace 0 bytes{{$}}
func.func @fixed(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = fuse.neg %x : (tensor<8xf32>) -> tensor<8xf32>
  %1 = fuse.exp %0 : (tensor<8xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// Equal layers share their code, with dynamic sizes too.
// LAYERS: remark: summary: 4 ops in, 4 kernels out (2 distinct), workspace {{[0-9]+}} bytes with every dynamic size at 1, {{[0-9]+}} at 16, {{[0-9]+}} at 128{{$}}
func.func @layers(%x: tensor<?x?xf32> {fuse.size_names = ["n", "n"]}) -> tensor<?x?xf32> {
  %e = fuse.exp %x : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = fuse.matmul %e, %e : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = fuse.matmul %0, %0 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = fuse.matmul %1, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}
