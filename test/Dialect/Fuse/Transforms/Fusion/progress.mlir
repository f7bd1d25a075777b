// Graphs on which two rewrites could undo each other. A driver that reaches its cap warns.

// RUN: fuse-opt %s --fuse-optimize --verify-diagnostics | FileCheck %s
// RUN: fuse-run %s --entry=producer_keeps_its_shape --check
// RUN: fuse-run %s --entry=reduction_of_one --check
// RUN: fuse-run %s --entry=repeated_heads --check

// CHECK-LABEL: func @producer_keeps_its_shape(
//       CHECK: linalg.generic
//       CHECK:   tensor.extract
//       CHECK:   arith.maximumf
//       CHECK:   arith.negf
//   CHECK-NOT: linalg.generic
func.func @producer_keeps_its_shape(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %c2 = arith.constant 2 : index
  %flipped = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<2x3xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = arith.subi %c2, %j : index
    %v = tensor.extract %x[%i, %k] : tensor<2x3xf32>
    linalg.yield %v : f32
  } -> tensor<2x3xf32>
  %0 = fuse.reshape %flipped : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = fuse.relu %0 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = fuse.neg %1 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// CHECK-LABEL: func @reduction_of_one(
//   CHECK-NOT: ins(%arg0
func.func @reduction_of_one(%x: tensor<5x1xi32>) -> tensor<5x1xi32> {
  %c = arith.constant dense<7> : tensor<i32>
  %0 = fuse.add %x, %c : (tensor<5x1xi32>, tensor<i32>) -> tensor<5x1xi32>
  %1 = fuse.sub %0, %x : (tensor<5x1xi32>, tensor<5x1xi32>) -> tensor<5x1xi32>
  %2 = fuse.reduce_sum %1 {axis = 1} : (tensor<5x1xi32>) -> tensor<5x1xi32>
  return %2 : tensor<5x1xi32>
}

// Every map of the kernel holds a 0 when its sum is hoisted.
// CHECK-LABEL: func @repeated_heads(
func.func @repeated_heads(%k: tensor<1x2x1x5xf32>) -> tensor<1x5x8xf32> {
  %ones = arith.constant dense<1.0> : tensor<1x2x4x5xf32>
  %0 = fuse.add %k, %ones : (tensor<1x2x1x5xf32>, tensor<1x2x4x5xf32>) -> tensor<1x2x4x5xf32>
  %1 = fuse.reshape %0 : (tensor<1x2x4x5xf32>) -> tensor<1x8x5xf32>
  %2 = fuse.transpose %1 {permutation = array<i64: 0, 2, 1>} : (tensor<1x8x5xf32>) -> tensor<1x5x8xf32>
  return %2 : tensor<1x5x8xf32>
}
