// RUN: fuse-opt %s | fuse-opt --mlir-print-local-scope | FileCheck %s
// RUN: fuse-opt %s --emit-bytecode | fuse-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func @two_results(
// CHECK: fuse.gemm maps [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (0, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>, affine_map<(d0, d1, d2) -> (d1, d0)>] reduce [2]
// CHECK-SAME: ins(%arg0, %arg1 : tensor<?x3xi8>, tensor<4x3xi8>) extras(%arg2 : tensor<1x4xi32>)
// CHECK-SAME: outs(%arg3, %arg4 : tensor<?x4xi32>, tensor<4x?xi32>) attributes {lhs_unsigned}
// CHECK-NEXT: ^bb0(%sum: i32, %extra: i32):
// CHECK: } -> tensor<?x4xi32>, tensor<4x?xi32>
func.func @two_results(%a: tensor<?x3xi8>, %b: tensor<4x3xi8>, %bias: tensor<1x4xi32>, %c: tensor<?x4xi32>, %d: tensor<4x?xi32>) {
  %0:2 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (0, n)>, affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (n, m)>]
      reduce [2] ins(%a, %b : tensor<?x3xi8>, tensor<4x3xi8>) extras(%bias : tensor<1x4xi32>)
      outs(%c, %d : tensor<?x4xi32>, tensor<4x?xi32>) attributes {lhs_unsigned} {
  ^bb0(%s: i32, %e: i32):
    %1 = arith.addi %s, %e : i32
    fuse.yield %s, %1 : i32, i32
  } -> tensor<?x4xi32>, tensor<4x?xi32>
  return
}

// CHECK-LABEL: func @scheduled_on_memrefs(
// CHECK: outs(%arg1 : memref<f32>) attributes {schedule = #fuse.schedule<instruction = "fma", tile_m = 6, tile_n = 16, block_m = 48, block_n = 256, block_k = 128>}
func.func @scheduled_on_memrefs(%a: memref<8xf32, strided<[2]>>, %c: memref<f32>) {
  fuse.gemm maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      reduce [0] ins(%a, %a : memref<8xf32, strided<[2]>>, memref<8xf32, strided<[2]>>) outs(%c : memref<f32>)
      attributes {schedule = #fuse.schedule<instruction = "fma", tile_m = 6, tile_n = 16, block_m = 48, block_n = 256, block_k = 128, unroll = 1>} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}

// CHECK-LABEL: func private @every_parameter(
// CHECK-SAME: #fuse.schedule<instruction = "fma", form = dot, swap = true, tile_m = 1, tile_n = 4, block_m = 2, block_n = 8, block_k = 9, pack_m = rows, pack_n = in_place, unroll = 2, prefetch = true>
func.func private @every_parameter() attributes {fuse.test = #fuse.schedule<
    prefetch = true, unroll = 2, instruction = "fma", form = dot, swap = true, tile_m = 1, tile_n = 4,
    block_m = 2, block_n = 8, block_k = 9, pack_m = rows, pack_n = in_place>}
