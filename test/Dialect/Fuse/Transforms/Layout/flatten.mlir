// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-epilogues --fuse-flatten | FileCheck %s

// No reshape is left between the layers.
// CHECK-LABEL: @leading_dimensions(
//       CHECK: %[[X:.*]] = tensor.collapse_shape %arg0 {{.*}} into tensor<?x4xf32>
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} ins(%[[X]], %arg1 :
//       CHECK: %[[Z:.*]] = fuse.gemm {{.*}} ins(%[[Y]], %arg1 :
//       CHECK: tensor.expand_shape %[[Z]] {{.*}} into tensor<?x?x4xf32>
func.func @leading_dimensions(%x: tensor<?x?x4xf32>, %w: tensor<4x4xf32>) -> tensor<?x?x4xf32> {
  %y = fuse.matmul %x, %w : (tensor<?x?x4xf32>, tensor<4x4xf32>) -> tensor<?x?x4xf32>
  %z = fuse.matmul %y, %w : (tensor<?x?x4xf32>, tensor<4x4xf32>) -> tensor<?x?x4xf32>
  return %z : tensor<?x?x4xf32>
}

// CHECK-LABEL: @batch(
//       CHECK: fuse.gemm {{.*}} tensor<6x4x4xf32>, tensor<6x4x4xf32>)
func.func @batch(%x: tensor<2x3x4x4xf32>) -> tensor<2x3x4x4xf32> {
  %y = fuse.matmul %x, %x : (tensor<2x3x4x4xf32>, tensor<2x3x4x4xf32>) -> tensor<2x3x4x4xf32>
  return %y : tensor<2x3x4x4xf32>
}

// CHECK-LABEL: @across_a_unit_dimension(
//       CHECK: linalg.generic {{.*}} ins(%{{.*}} : tensor<6xf32>)
func.func @across_a_unit_dimension(%x: tensor<2x1x3xf32>) -> tensor<2x1x3xf32> {
  %y = fuse.exp %x : (tensor<2x1x3xf32>) -> tensor<2x1x3xf32>
  return %y : tensor<2x1x3xf32>
}

// CHECK-LABEL: @broadcast_keeps_loops_apart(
//   CHECK-NOT: tensor.collapse_shape
//       CHECK: fuse.gemm {{.*}} ins(%arg0, %arg1 :
func.func @broadcast_keeps_loops_apart(%x: tensor<2x3x4xf32>, %w: tensor<4x4xf32>, %b: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %y = fuse.matmul %x, %w : (tensor<2x3x4xf32>, tensor<4x4xf32>) -> tensor<2x3x4xf32>
  %z = fuse.add %y, %b : (tensor<2x3x4xf32>, tensor<3x1xf32>) -> tensor<2x3x4xf32>
  return %z : tensor<2x3x4xf32>
}

// CHECK-LABEL: @slice_is_not_collapsed(
//   CHECK-NOT: tensor.collapse_shape
//       CHECK: linalg.generic {{.*}} tensor<4x2xf32>
func.func @slice_is_not_collapsed(%x: tensor<4x4xf32>) -> tensor<4x2xf32> {
  %s = tensor.extract_slice %x[0, 0] [4, 2] [1, 1] : tensor<4x4xf32> to tensor<4x2xf32>
  %y = fuse.exp %s : (tensor<4x2xf32>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}
