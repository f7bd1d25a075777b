// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: fuse-run %s --entry=padded --output=%t.npy --check
// RUN: fuse-run %s --entry=plain --expect=%t.npy

// Tiles that divide the sizes leave nothing but the gemm.
// CHECK-LABEL: @whole(
// CHECK-NOT: {{linalg|pad|slice}}
// CHECK:     fuse.gemm
// CHECK-NOT: {{linalg|pad|slice}}
// CHECK:     return
func.func @whole(%x: tensor<8x6xf32>) -> tensor<8x8xf32> {
  %room = tensor.empty() : tensor<2x3x4x2xf32>
  %tiles = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %room : tensor<8x6xf32> -> tensor<2x3x4x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2x4x4xf32>
  %sums = linalg.mmt4d ins(%tiles, %tiles : tensor<2x3x4x2xf32>, tensor<2x3x4x2xf32>) outs(%zeros : tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32>
  %out = tensor.empty() : tensor<8x8xf32>
  %y = linalg.unpack %sums inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %out : tensor<2x2x4x4xf32> -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// CHECK-LABEL: @padded(
// CHECK: tensor.pad {{.*}} high[1, 1]
// CHECK: fuse.gemm
// CHECK: tensor.extract_slice {{.*}} [7, 7]
func.func @padded(%x: tensor<7x5xf32>) -> tensor<7x7xf32> {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : tensor<2x3x4x2xf32>
  %tiles = linalg.pack %x padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 2] into %room
      : tensor<7x5xf32> -> tensor<2x3x4x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2x4x4xf32>
  %sums = linalg.mmt4d ins(%tiles, %tiles : tensor<2x3x4x2xf32>, tensor<2x3x4x2xf32>) outs(%zeros : tensor<2x2x4x4xf32>) -> tensor<2x2x4x4xf32>
  %out = tensor.empty() : tensor<7x7xf32>
  %y = linalg.unpack %sums inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %out : tensor<2x2x4x4xf32> -> tensor<7x7xf32>
  return %y : tensor<7x7xf32>
}

func.func @plain(%x: tensor<7x5xf32>) -> tensor<7x7xf32> {
  %t = fuse.transpose %x {permutation = array<i64: 1, 0>} : (tensor<7x5xf32>) -> tensor<5x7xf32>
  %y = fuse.matmul %x, %t : (tensor<7x5xf32>, tensor<5x7xf32>) -> tensor<7x7xf32>
  return %y : tensor<7x7xf32>
}
