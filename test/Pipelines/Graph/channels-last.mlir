// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: fuse-run %s --check --entry=gated
// RUN: fuse-run %s --check --entry=padded_apart
// RUN: fuse-run %s --check --entry=padded_result

!x = tensor<1x4x5x7xf32>
!y = tensor<1x20x5x7xf32>
!padded = tensor<1x20x6x9xf32>
!z = tensor<1x4x4x7xf32>
!up = tensor<20x4x1x1xf32>
!down = tensor<4x20x3x3xf32>

// A reduction and an elementwise kernel read channels as well as a gemm does.
// CHECK-LABEL: @gated(
//       CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x35x20xf32>)
func.func @gated(%x: !x, %up: !up) -> !y {
  %0 = fuse.conv2d %x, %up : (!x, !up) -> !y
  %1 = fuse.reduce_mean %0 {axis = 3} : (!y) -> tensor<1x20x5x1xf32>
  %2 = fuse.mul %0, %1 : (!y, tensor<1x20x5x1xf32>) -> !y
  return %2 : !y
}

// CHECK-LABEL: @padded_apart(
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm {{.*}} outs(%{{[^ ]*}} : tensor<1x5x7x20xf32>)
//       CHECK: tensor.pad {{.*}} low[0, 0, 2, 0] high[0, 1, 0, 0]
//   CHECK-NOT: linalg.generic
func.func @padded_apart(%x: !x, %up: !up, %down: !down) -> !z {
  %0 = fuse.conv2d %x, %up : (!x, !up) -> !y
  %1 = tensor.pad %0 low[0, 0, 0, 2] high[0, 0, 1, 0] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    %half = arith.constant 0.5 : f32
    tensor.yield %half : f32
  } : !y to !padded
  %2 = fuse.conv2d %1, %down : (!padded, !down) -> !z
  return %2 : !z
}

// CHECK-LABEL: @padded_result(
//       CHECK: tensor.pad {{.*}} low[0, 0, 0, 2] high[0, 0, 1, 0]
//   CHECK-NOT: tensor.pad
func.func @padded_result(%y: !y, %down: !down) -> (!padded, !z) {
  %half = arith.constant 0.5 : f32
  %1 = tensor.pad %y low[0, 0, 0, 2] high[0, 0, 1, 0] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %half : f32
  } : !y to !padded
  %2 = fuse.conv2d %1, %down : (!padded, !down) -> !z
  return %1, %2 : !padded, !z
}
