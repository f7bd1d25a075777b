// Inputs/version-2.mlirbc is this file as version 2 of the dialect stored it.
// Neither may change: every later release has to read both.

// RUN: fuse-opt %s -o %t.text.mlir
// RUN: fuse-opt %S/Inputs/version-2.mlirbc | diff - %t.text.mlir
// RUN: fuse-run %S/Inputs/version-2.mlirbc --entry=graph --check
// RUN: fuse-run %S/Inputs/version-2.mlirbc --entry=fused --check

func.func @graph(%x: tensor<4x8xf32>, %scales: tensor<4x2xf32>, %zero: tensor<ui4>) -> tensor<4x8xf32> {
  %q = fuse.quantize %x, %scales, %zero {blocks = array<i64: 1, 4>}
      : (tensor<4x8xf32>, tensor<4x2xf32>, tensor<ui4>) -> tensor<4x8xui4>
  %y = fuse.dequantize %q, %scales, %zero {blocks = array<i64: 1, 4>}
      : (tensor<4x8xui4>, tensor<4x2xf32>, tensor<ui4>) -> tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

func.func @fused(%x: tensor<3x2x8xf32>, %q: tensor<5x2x8xi4>, %scales: tensor<5x2xf32>, %bias: tensor<5xf32>) -> tensor<3x5xf32> {
  %empty = tensor.empty() : tensor<3x5xf32>
  %y = fuse.gemm maps [affine_map<(m, n, g, i) -> (m, g, i)>, affine_map<(m, n, g, i) -> (n, g, i)>,
                       affine_map<(m, n, g, i) -> (n, g)>, affine_map<(m, n, g, i) -> (n)>, affine_map<(m, n, g, i) -> (m, n)>]
      reduce [2, 3] ins(%x, %q : tensor<3x2x8xf32>, tensor<5x2x8xi4>)
      extras(%scales, %bias : tensor<5x2xf32>, tensor<5xf32>) outs(%empty : tensor<3x5xf32>) {
  ^bb0(%sum: f32, %b: f32):
    %0 = arith.addf %sum, %b : f32
    fuse.yield %0 : f32
  } decode_rhs {
  ^bb0(%stored: i4, %scale: f32):
    %0 = arith.sitofp %stored : i4 to f32
    %1 = arith.mulf %0, %scale : f32
    fuse.yield %1 : f32
  } -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}
