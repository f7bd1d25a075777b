// RUN: fuse-opt %s --fuse-optimize | FileCheck %s

// A kernel has the attributes of all the ops that it absorbed. Of two that differ, the consumer's wins.
// CHECK-LABEL: @fused(
// CHECK: fuse.gemm {{.*}} attributes {host.device = 2 : i64, host.layer = "dense", host.weights}
func.func @fused(%x: tensor<2x3x8xf32>, %w: tensor<4x8xf32>) -> tensor<2x3x4xf32> {
  %t = fuse.transpose %w {permutation = array<i64: 1, 0>, host.weights} : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %p = fuse.matmul %x, %t {host.layer = "dense", host.device = 1} : (tensor<2x3x8xf32>, tensor<8x4xf32>) -> tensor<2x3x4xf32>
  %y = fuse.relu %p {host.device = 2} : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// They do not spread to a neighbour.
// CHECK-LABEL: @apart(
// CHECK:     fuse.gemm {{.*}} attributes {host.first}
// CHECK-NOT: host.first
func.func @apart(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %p = linalg.matmul {host.first} ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  %y = fuse.matmul %p, %x : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @tosa(
// CHECK: fuse.gemm {{.*}} attributes {host.activation, host.layer = "dense"}
func.func @tosa(%x: tensor<1x4x4xf32>) -> tensor<1x4x4xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %p = tosa.matmul %x, %x, %zero, %zero {host.layer = "dense"} : (tensor<1x4x4xf32>, tensor<1x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4xf32>
  %y = tosa.tanh %p {host.activation} : (tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  return %y : tensor<1x4x4xf32>
}
