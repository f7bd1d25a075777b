// RUN: fuse-opt %s --fuse-merge-composites=patterns=%S/../../examples/patterns.mlir -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: fuse-run %t.mlir --check

// Without a symbol, a composite compiles as if it had never been merged.
// RUN: fuse-compile %s -o %t.plain.s
// RUN: fuse-compile %t.mlir -o %t.merged.s
// RUN: diff %t.plain.s %t.merged.s

// CHECK-LABEL: @model
// CHECK: fuse.composite "conv2d_bias_relu"
// CHECK-COUNT-2: fuse.composite "matmul_bias_activation"
// CHECK: fuse.composite "add_sub_mul"
// CHECK: fuse.composite "add_relu"
// CHECK-NEXT: return
!image = tensor<1x2x4x4xf32>
func.func @model(%x: tensor<1x3x8x8xf32>, %filters: tensor<2x3x2x2xf32>, %shift: tensor<2x1x1xf32>, %bias: tensor<4xf32>) -> !image {
  %w = arith.constant dense<[[1.0, 0.0, 2.0, -1.0], [0.5, 1.0, 0.0, 0.0], [0.0, -2.0, 1.0, 0.0], [0.0, 0.0, 0.25, 1.0]]> : tensor<4x4xf32>
  %0 = fuse.conv2d %x, %filters {strides = array<i64: 2, 2>} : (tensor<1x3x8x8xf32>, tensor<2x3x2x2xf32>) -> !image
  %1 = fuse.add %0, %shift : (!image, tensor<2x1x1xf32>) -> !image
  %2 = fuse.relu %1 : (!image) -> !image
  %3 = fuse.matmul %2, %w : (!image, tensor<4x4xf32>) -> !image
  %4 = fuse.add %3, %bias : (!image, tensor<4xf32>) -> !image
  %5 = fuse.gelu %4 : (!image) -> !image
  %6 = fuse.matmul %5, %w : (!image, tensor<4x4xf32>) -> !image
  %7 = fuse.add %6, %bias : (!image, tensor<4xf32>) -> !image
  %8 = fuse.relu %7 : (!image) -> !image
  %9 = fuse.add %8, %2 : (!image, !image) -> !image
  %10 = fuse.sub %8, %2 : (!image, !image) -> !image
  %11 = fuse.mul %9, %10 : (!image, !image) -> !image
  %12 = fuse.add %11, %5 : (!image, !image) -> !image
  %13 = fuse.relu %12 : (!image) -> !image
  return %13 : !image
}
