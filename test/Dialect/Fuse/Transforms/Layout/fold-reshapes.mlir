// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-fold-reshapes | FileCheck %s

// CHECK-LABEL: @splits_the_producer(
//       CHECK: %[[W:.*]] = tensor.expand_shape %arg1
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} ins(%arg0, %[[W]] : tensor<5x4xf32>, tensor<4x2x3xf32>)
//       CHECK: linalg.generic {{.*}} ins(%[[Y]] :
func.func @splits_the_producer(%x: tensor<5x4xf32>, %w: tensor<4x6xf32>) -> tensor<5x2x3xf32> {
  %y = fuse.matmul %x, %w : (tensor<5x4xf32>, tensor<4x6xf32>) -> tensor<5x6xf32>
  %r = fuse.reshape %y : (tensor<5x6xf32>) -> tensor<5x2x3xf32>
  %t = fuse.tanh %r : (tensor<5x2x3xf32>) -> tensor<5x2x3xf32>
  return %t : tensor<5x2x3xf32>
}

// CHECK-LABEL: @splits_the_consumer(
//       CHECK: %[[E:.*]] = linalg.generic
//       CHECK: %[[T:.*]] = linalg.generic {{.*}} ins(%[[E]] : tensor<?x3xf32>)
//       CHECK: %[[R:.*]] = tensor.collapse_shape %[[T]]
//       CHECK: return %[[R]]
func.func @splits_the_consumer(%x: tensor<?x3xf32>) -> tensor<?xf32> {
  %e = fuse.exp %x : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %r = fuse.reshape %e : (tensor<?x3xf32>) -> tensor<?xf32>
  %t = fuse.tanh %r : (tensor<?xf32>) -> tensor<?xf32>
  return %t : tensor<?xf32>
}

// The matmul must not run before the new sizes are checked.
// CHECK-LABEL: @dynamic_split(
//       CHECK: cf.assert
//       CHECK: %[[Y:.*]] = fuse.gemm {{.*}} tensor<?x?x4xf32>, tensor<4x6xf32>)
//       CHECK: linalg.generic {{.*}} ins(%[[Y]] :
func.func @dynamic_split(%x: tensor<?x4xf32>, %w: tensor<4x6xf32>, %b: index, %s: index) -> tensor<?x?x6xf32> {
  %y = fuse.matmul %x, %w : (tensor<?x4xf32>, tensor<4x6xf32>) -> tensor<?x6xf32>
  %r = fuse.reshape %y, %b, %s : (tensor<?x6xf32>, index, index) -> tensor<?x?x6xf32>
  %t = fuse.tanh %r : (tensor<?x?x6xf32>) -> tensor<?x?x6xf32>
  return %t : tensor<?x?x6xf32>
}

// CHECK-LABEL: @regrouped(
//       CHECK: %[[E:.*]] = linalg.generic
//       CHECK: linalg.generic {{.*}} ins(%[[E]] : tensor<2x3xf32>)
func.func @regrouped(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %e = fuse.exp %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = fuse.reshape %e : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %t = fuse.tanh %r : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %t : tensor<3x2xf32>
}

// CHECK-LABEL: @regrouped_under_a_broadcast(
//       CHECK: %[[R:.*]] = tensor.expand_shape
//       CHECK: linalg.generic {{.*}} ins(%[[R]], %arg1 : tensor<3x2xf32>, tensor<2xf32>)
func.func @regrouped_under_a_broadcast(%x: tensor<2x3xf32>, %b: tensor<2xf32>) -> tensor<3x2xf32> {
  %e = fuse.exp %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %r = fuse.reshape %e : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %t = fuse.add %r, %b : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %t : tensor<3x2xf32>
}

// CHECK-LABEL: @unit_dimensions(
//       CHECK: %[[E:.*]] = linalg.generic
//   CHECK-NOT: _shape
//       CHECK: linalg.generic {{.*}} ins(%[[E]] : tensor<1x3xf32>) outs(%{{.*}} : tensor<3x1xf32>)
func.func @unit_dimensions(%x: tensor<1x3xf32>) -> tensor<3x1xf32> {
  %e = fuse.exp %x : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %r = fuse.reshape %e : (tensor<1x3xf32>) -> tensor<3x1xf32>
  %t = fuse.tanh %r : (tensor<3x1xf32>) -> tensor<3x1xf32>
  return %t : tensor<3x1xf32>
}

// Equal types do not mean equal dynamic sizes.
// CHECK-LABEL: @dynamic_round_trip_stays(
//       CHECK: %[[R:.*]] = tensor.expand_shape
//       CHECK: return %[[R]]
func.func @dynamic_round_trip_stays(%x: tensor<?x?xf32>, %a: index, %b: index) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%a, %b] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
