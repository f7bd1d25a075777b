// RUN: fuse-opt %s --transform-interpreter --canonicalize --cse --split-input-file | FileCheck %s

// The reduction is the first loop, yet the two tile sizes go to m and n.
// CHECK-LABEL: func @tensors(
// CHECK: scf.for %[[M:.*]] = %c0 to %c8 step %c4
// CHECK: scf.for %[[N:.*]] = %c0 to %c6 step %c2
// CHECK: tensor.extract_slice %arg0[%[[M]], 0] [4, %[[K:.*]]] [1, 1]
// CHECK: tensor.extract_slice %arg1[%[[N]], 0] [2, %[[K]]] [1, 1]
// CHECK: tensor.extract_slice %arg2[0, %[[N]]] [1, 2] [1, 1]
// CHECK: %[[TILE:.*]] = fuse.gemm
// CHECK: arith.addf
// CHECK: tensor.insert_slice %[[TILE]] into %{{.*}}[%[[N]], %[[M]]] [2, 4] [1, 1]
func.func @tensors(%a: tensor<8x?xf32>, %b: tensor<6x?xf32>, %bias: tensor<1x6xf32>, %c: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = fuse.gemm maps [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (0, n)>, affine_map<(k, m, n) -> (n, m)>]
      reduce [0] ins(%a, %b : tensor<8x?xf32>, tensor<6x?xf32>) extras(%bias : tensor<1x6xf32>) outs(%c : tensor<6x8xf32>) {
  ^bb0(%sum: f32, %e: f32):
    %1 = arith.addf %sum, %e : f32
    fuse.yield %1 : f32
  } -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

// CHECK-LABEL: func @memrefs(
// CHECK: scf.for %[[M:[^ ]*]] =
// CHECK: scf.for %[[N:[^ ]*]] =
// CHECK: %[[ROWS:.*]] = affine.min
// CHECK: memref.subview %arg0[%[[M]], 0] [%[[ROWS]], 3]
// CHECK: memref.subview %arg1[0, %[[N]]] [3, 2]
// CHECK: %[[OUT:.*]] = memref.subview %arg2[%[[M]], %[[N]]] [%[[ROWS]], 2]
// CHECK: fuse.gemm {{.*}} outs(%[[OUT]] :
func.func @memrefs(%a: memref<?x3xf32>, %b: memref<3x6xf32>, %c: memref<?x6xf32>) {
  fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : memref<?x3xf32>, memref<3x6xf32>) outs(%c : memref<?x6xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %gemm = transform.structured.match ops{["fuse.gemm"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loops:2 = transform.structured.tile_using_for %gemm tile_sizes [4, 2]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// The loop reads the second result, which is transposed.
// CHECK-LABEL: func @into_containing_loop(
// CHECK: scf.forall
// CHECK: %[[N:.*]] = affine.apply
// CHECK: %[[B:.*]] = tensor.extract_slice %arg1[0, %[[N]]] [3, 2]
// CHECK: %[[TILE:.*]]:2 = fuse.gemm {{.*}} ins(%arg0, %[[B]] :
// CHECK: linalg.exp ins(%[[TILE]]#1 : tensor<2x8xf32>)
func.func @into_containing_loop(%a: tensor<8x3xf32>, %b: tensor<3x6xf32>, %c: tensor<8x6xf32>, %d: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0:2 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (n, m)>]
      reduce [2] ins(%a, %b : tensor<8x3xf32>, tensor<3x6xf32>) outs(%c, %d : tensor<8x6xf32>, tensor<6x8xf32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum, %sum : f32, f32
  } -> tensor<8x6xf32>, tensor<6x8xf32>
  %1 = linalg.exp ins(%0#1 : tensor<6x8xf32>) outs(%d : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %1 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %gemm = transform.structured.match ops{["fuse.gemm"]} in %root : (!transform.any_op) -> !transform.any_op
    %exp = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled, %loop = transform.structured.tile_using_forall %exp tile_sizes [2, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fused, %new_loop = transform.structured.fuse_into_containing_op %gemm into %loop
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
