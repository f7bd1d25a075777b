// RUN: fuse-opt %s --fuse-optimize --fuse-bufferize | FileCheck %s
// RUN: fuse-run %s --check --entry=in_place
// RUN: fuse-run %s --check --entry=appended --size=size0=3 --size=size1=2
// RUN: fuse-run %s --check --entry=appended --size=size0=0 --size=size1=2
// RUN: fuse-run %s --check --entry=read_again
// RUN: fuse-run %s --check --entry=sizes --size=size0=3 --size=size1=3
// RUN: not fuse-run %s --entry=sizes --size=size0=3 --size=size1=4 2>&1 | FileCheck %s --check-prefix=SIZES

// SIZES: status 2

// CHECK-LABEL: @in_place
// CHECK:     memref.alloc
// CHECK-NOT: {{memref.alloc|linalg.copy}}
// CHECK:     return
func.func @in_place(%x: tensor<5x7xf32>, %w: tensor<7x9xf32>, %none: tensor<5x0xf32>) -> tensor<5x16xf32> {
  %0 = fuse.matmul %x, %w : (tensor<5x7xf32>, tensor<7x9xf32>) -> tensor<5x9xf32>
  %1 = fuse.exp %x : (tensor<5x7xf32>) -> tensor<5x7xf32>
  %2 = tensor.concat dim(1) %1, %none, %0 : (tensor<5x7xf32>, tensor<5x0xf32>, tensor<5x9xf32>) -> tensor<5x16xf32>
  return %2 : tensor<5x16xf32>
}

// CHECK-LABEL: @appended
// CHECK:     memref.alloc
// CHECK-NOT: memref.alloc
// CHECK:     linalg.copy ins(%arg0
// CHECK-NOT: linalg.copy
// CHECK:     return
func.func @appended(%past: tensor<2x?x9xi64>, %x: tensor<2x?x9xi64>) -> tensor<2x?x9xi64> {
  %0 = fuse.neg %x : (tensor<2x?x9xi64>) -> tensor<2x?x9xi64>
  %1 = tensor.concat dim(1) %past, %0 : (tensor<2x?x9xi64>, tensor<2x?x9xi64>) -> tensor<2x?x9xi64>
  return %1 : tensor<2x?x9xi64>
}

// CHECK-LABEL: @read_again
// CHECK-COUNT-2: linalg.copy
func.func @read_again(%x: tensor<9xf32>) -> tensor<18xi1> {
  %0 = fuse.exp %x : (tensor<9xf32>) -> tensor<9xf32>
  %1 = fuse.compare lt, %0, %x : (tensor<9xf32>, tensor<9xf32>) -> tensor<9xi1>
  %2 = tensor.concat dim(0) %1, %1 : (tensor<9xi1>, tensor<9xi1>) -> tensor<18xi1>
  return %2 : tensor<18xi1>
}

// CHECK-LABEL: @sizes
func.func @sizes(%x: tensor<?x3xf32>, %y: tensor<?x4xf32>) -> tensor<?x7xf32> {
  %0 = tensor.concat dim(1) %x, %y : (tensor<?x3xf32>, tensor<?x4xf32>) -> tensor<?x7xf32>
  return %0 : tensor<?x7xf32>
}
