// RUN: fuse-opt %s --convert-fuse-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @padded
// CHECK: %[[LAST:.*]] = linalg.transpose ins(%arg0 {{.*}} permutation = [0, 2, 3, 1]
// CHECK: %[[PAD:.*]] = tensor.pad %[[LAST]] low[0, 1, 2, 0] high[0, 3, 4, 0]
// CHECK: %[[WINDOWS:.*]] = fuse.window %[[PAD]] {axes = array<i64: 1, 2>, dilations = array<i64: 1, 2>, strides = array<i64: 2, 1>}
// CHECK-SAME: -> tensor<2x5x13x3x3x2xf16>
// CHECK: fuse.gemm {{.*}} reduce [4, 5, 6] ins(%[[WINDOWS]], %arg1
// CHECK-NEXT: %sum: f32
func.func @padded(%x: tensor<2x3x8x9xf16>, %w: tensor<4x3x3x2xf16>) -> tensor<2x4x5x13xf16> {
  %0 = fuse.conv2d %x, %w {strides = array<i64: 2, 1>, dilations = array<i64: 1, 2>, padding = array<i64: 1, 2, 3, 4>}
      : (tensor<2x3x8x9xf16>, tensor<4x3x3x2xf16>) -> tensor<2x4x5x13xf16>
  return %0 : tensor<2x4x5x13xf16>
}

// CHECK-LABEL: @pointwise
// CHECK-NOT: {{cf.assert|tensor.pad|fuse.window}}
// CHECK: fuse.gemm
func.func @pointwise(%x: tensor<?x3x?x?xf32>, %w: tensor<4x3x1x1xf32>) -> tensor<?x4x?x?xf32> {
  %0 = fuse.conv2d %x, %w : (tensor<?x3x?x?xf32>, tensor<4x3x1x1xf32>) -> tensor<?x4x?x?xf32>
  return %0 : tensor<?x4x?x?xf32>
}

// CHECK-LABEL: @depthwise
// CHECK-NOT: tensor.expand_shape
// CHECK: fuse.gemm
// CHECK-NOT: tensor.collapse_shape
func.func @depthwise(%x: tensor<1x4x8x8xf32>, %w: tensor<4x1x3x3xf32>) -> tensor<1x4x6x6xf32> {
  %0 = fuse.conv2d %x, %w {groups = 4} : (tensor<1x4x8x8xf32>, tensor<4x1x3x3xf32>) -> tensor<1x4x6x6xf32>
  return %0 : tensor<1x4x6x6xf32>
}

// CHECK-LABEL: @dynamic_groups
// CHECK: cf.assert {{.*}} "the channels do not divide into the groups"
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<1x2x?x?x8xf32>
// CHECK: tensor.expand_shape %arg1 {{.*}} into tensor<2x3x2x3x3xf32>
// CHECK: cf.assert {{.*}} "the filters do not fit the padded input"
// CHECK: fuse.gemm
// CHECK: tensor.collapse_shape
func.func @dynamic_groups(%x: tensor<1x?x?x8xf32>, %w: tensor<6x2x3x3xf32>) -> tensor<1x6x?x6xf32> {
  %0 = fuse.conv2d %x, %w {groups = 2} : (tensor<1x?x?x8xf32>, tensor<6x2x3x3xf32>) -> tensor<1x6x?x6xf32>
  return %0 : tensor<1x6x?x6xf32>
}
