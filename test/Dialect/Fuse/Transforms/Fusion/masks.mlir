// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: echo shared dear scaled_keys scaled_and_kept | xargs -n1 fuse-run %s --check --entry

!rows = tensor<?x1xf32>
!columns = tensor<1x?xf32>
!heads = tensor<4x?x?xf32>

// CHECK-LABEL: @shared
// CHECK-NOT: xi1>
// CHECK: arith.cmpf
// CHECK-NOT: xi1>
// CHECK: return
func.func @shared(%i: !rows, %j: !columns, %x: !heads, %y: !heads) -> (!heads, !heads) {
  %mask = fuse.compare le, %j, %i : (!columns, !rows) -> tensor<?x?xi1>
  %0 = fuse.select %mask, %x, %y : (tensor<?x?xi1>, !heads, !heads) -> !heads
  %1 = fuse.select %mask, %y, %x : (tensor<?x?xi1>, !heads, !heads) -> !heads
  return %0, %1 : !heads, !heads
}

// CHECK-LABEL: @dear
// CHECK: arith.divf
// CHECK: -> tensor<?x?xf32>
func.func @dear(%i: !rows, %j: !columns, %x: !heads) -> !heads {
  %0 = fuse.div %j, %i : (!columns, !rows) -> tensor<?x?xf32>
  %1 = fuse.add %0, %x : (tensor<?x?xf32>, !heads) -> !heads
  return %1 : !heads
}

!keys = tensor<8x?xf32>

// CHECK-LABEL: @scaled_keys
// CHECK-NOT: linalg.generic
// CHECK: fuse.gemm {{.*}} ins(%arg0, %concat
// CHECK: arith.mulf %sum
func.func @scaled_keys(%q: tensor<2x8xf32>, %old: !keys, %new: !keys) -> tensor<2x?xf32> {
  %scale = arith.constant dense<0.3> : tensor<f32>
  %0 = tensor.concat dim(1) %old, %new : (!keys, !keys) -> !keys
  %1 = fuse.mul %scale, %0 : (tensor<f32>, !keys) -> !keys
  %2 = fuse.matmul %q, %1 : (tensor<2x8xf32>, !keys) -> tensor<2x?xf32>
  return %2 : tensor<2x?xf32>
}

// CHECK-LABEL: @scaled_and_kept
// CHECK: arith.mulf
// CHECK: fuse.gemm
// CHECK-NOT: arith.mulf
func.func @scaled_and_kept(%q: tensor<2x8xf32>, %old: !keys, %new: !keys) -> (tensor<2x?xf32>, !keys) {
  %scale = arith.constant dense<0.3> : tensor<f32>
  %0 = tensor.concat dim(1) %old, %new : (!keys, !keys) -> !keys
  %1 = fuse.mul %scale, %0 : (tensor<f32>, !keys) -> !keys
  %2 = fuse.matmul %q, %1 : (tensor<2x8xf32>, !keys) -> tensor<2x?xf32>
  return %2, %1 : tensor<2x?xf32>, !keys
}
