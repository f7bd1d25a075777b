// RUN: fuse-opt %s --convert-gemm-to-linalg --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @two_results(
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<?x4xi32>
// CHECK: %[[SUMS:.*]] = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d1, d0)>, affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d1, d2)>]
// CHECK-SAME: ["reduction", "parallel", "parallel"]} ins(%arg0, %arg1 : {{.*}} outs(%[[ZEROS]] :
// CHECK: arith.extui
// CHECK-NEXT: arith.extsi
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>]
// CHECK-SAME: ins(%[[SUMS]], %arg2 : {{.*}} outs(%arg3, %arg4 :
// CHECK: %[[Y:.*]] = arith.subi
// CHECK-NEXT: linalg.yield %in, %[[Y]]
func.func @two_results(%a: tensor<?x3xi8>, %b: tensor<4x3xi8>, %bias: tensor<1x4xi32>, %c: tensor<?x4xi32>, %d: tensor<4x?xi32>) -> tensor<4x?xi32> {
  %0:2 = fuse.gemm maps [affine_map<(k, m, n) -> (m, k)>, affine_map<(k, m, n) -> (n, k)>, affine_map<(k, m, n) -> (0, n)>, affine_map<(k, m, n) -> (m, n)>, affine_map<(k, m, n) -> (n, m)>]
      reduce [0] ins(%a, %b : tensor<?x3xi8>, tensor<4x3xi8>) extras(%bias : tensor<1x4xi32>)
      outs(%c, %d : tensor<?x4xi32>, tensor<4x?xi32>) attributes {lhs_unsigned} {
  ^bb0(%sum: i32, %e: i32):
    %1 = arith.subi %sum, %e : i32
    fuse.yield %sum, %1 : i32, i32
  } -> tensor<?x4xi32>, tensor<4x?xi32>
  return %0#1 : tensor<4x?xi32>
}

// CHECK-LABEL: func @on_memrefs(
// CHECK-NOT: fuse.gemm
// CHECK: memref.dealloc
func.func @on_memrefs(%a: memref<8xf32>, %c: memref<f32>) {
  fuse.gemm maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      reduce [0] ins(%a, %a : memref<8xf32>, memref<8xf32>) outs(%c : memref<f32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}
