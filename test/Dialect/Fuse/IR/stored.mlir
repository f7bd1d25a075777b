// Inputs/version-1.mlirbc is this file as version 1 of the dialect stored it.
// Neither may change: every later release has to read both.

// RUN: fuse-opt %s -o %t.text.mlir
// RUN: fuse-opt %S/Inputs/version-1.mlirbc | diff - %t.text.mlir
// RUN: fuse-run %S/Inputs/version-1.mlirbc --entry=graph --check

// Inputs/version-60.mlirbc differs only in its version.
// RUN: not fuse-opt %S/Inputs/version-60.mlirbc 2>&1 | FileCheck %s
// CHECK: this file has version 60 of the fuse dialect

!t = tensor<1x2x4x4xf32>
func.func @graph(%x: !t, %filters: tensor<2x1x1x1xf32>, %scale: tensor<4xf32>) -> tensor<8x4xf32> {
  %0 = fuse.conv2d %x, %filters {groups = 2, strides = array<i64: 1, 1>} : (!t, tensor<2x1x1x1xf32>) -> !t
  %1 = fuse.transpose %0 {permutation = array<i64: 0, 1, 3, 2>} : (!t) -> !t
  %2 = fuse.matmul %0, %1 : (!t, !t) -> !t
  %3 = fuse.softmax %2 {axis = -1} : (!t) -> !t
  %4 = fuse.rms_norm %3, %scale {epsilon = 1.0e-5 : f32} : (!t, tensor<4xf32>) -> !t
  %5 = fuse.compare lt, %x, %scale : (!t, tensor<4xf32>) -> tensor<1x2x4x4xi1>
  %6 = fuse.select %5, %4, %x : (tensor<1x2x4x4xi1>, !t, !t) -> !t
  %7 = fuse.composite "lib.gelu" %6 {decomposition = @gelu} : (!t) -> !t
  %8 = fuse.reshape %7 : (!t) -> tensor<8x4xf32>
  return %8 : tensor<8x4xf32>
}

func.func private @gelu(%x: !t) -> !t attributes {fuse.name = "lib.gelu"} {
  %0 = fuse.gelu %x : (!t) -> !t
  return %0 : !t
}

func.func @fused(%a: tensor<4x4xi8>, %init: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %0 = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %a : tensor<4x4xi8>, tensor<4x4xi8>) outs(%init : tensor<4x4xi32>)
      attributes {lhs_unsigned, schedule = #fuse.schedule<instruction = "mul_add", form = dot, tile_m = 2, tile_n = 2,
                                                          block_m = 4, block_n = 4, block_k = 4, pack_n = in_place>} {
  ^bb0(%sum: i32):
    fuse.yield %sum : i32
  } -> tensor<4x4xi32>
  return %0 : tensor<4x4xi32>
}
