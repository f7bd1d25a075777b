// RUN: %{fill}7 %s > %t.mlir
// RUN: fuse-opt %t.mlir --fuse-optimize --mlir-elide-elementsattrs-if-larger=4 | FileCheck %s
// RUN: fuse-run %t.mlir --check --entry=spelled_out
// RUN: fuse-run %t.mlir --check --entry=in_one_body
// RUN: fuse-run %t.mlir --check --entry=two_users
// RUN: fuse-run %t.mlir --check --entry=float_image

// The weights stay narrow, and the sum gets a loop over their blocks.
// CHECK-LABEL: func @blocks
//       CHECK: fuse.gemm {{.*}} reduce [2, 3] ins({{.*}} : tensor<?x2x32xf32>, tensor<2x32x8xi4>) extras({{.*}}xf32>)
//       CHECK: decode_rhs
//       CHECK:   arith.mulf
//   CHECK-NOT: linalg
func.func @blocks(%x: tensor<?x64xf32>) -> tensor<?x8xf32> {
  %q = arith.constant dense<"0xBITS4<512>"> : tensor<64x8xi4>
  %s = arith.constant dense<"0xRANDOM<16>"> : tensor<2x8xf32>
  %w = fuse.dequantize %q, %s {blocks = array<i64: 32, 1>} : (tensor<64x8xi4>, tensor<2x8xf32>) -> tensor<64x8xf32>
  %y = fuse.matmul %x, %w : (tensor<?x64xf32>, tensor<64x8xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// CHECK-LABEL: func @short_last_block
//       CHECK: tensor.pad %arg0 low[0, 0] high[0, 24]
//       CHECK: fuse.gemm {{.*}} tensor<2x32x8xi4>)
func.func @short_last_block(%x: tensor<3x40xf32>) -> tensor<3x8xf32> {
  %q = arith.constant dense<"0xBITS4<320>"> : tensor<40x8xi4>
  %s = arith.constant dense<"0xRANDOM<16>"> : tensor<2x8xf32>
  %w = fuse.dequantize %q, %s {blocks = array<i64: 32, 1>} : (tensor<40x8xi4>, tensor<2x8xf32>) -> tensor<40x8xf32>
  %y = fuse.matmul %x, %w : (tensor<3x40xf32>, tensor<40x8xf32>) -> tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// CHECK-LABEL: func @spelled_out
//   CHECK-NOT: linalg
//       CHECK: fuse.gemm {{.*}} ins(%arg1, %arg0 : tensor<8x16xi8>, tensor<16x5xf32>) extras(%arg2, %arg3
//       CHECK: decode_lhs
func.func @spelled_out(%x: tensor<16x5xf32>, %q: tensor<8x16xi8>, %zero: tensor<16xf32>, %s: tensor<8x1xf32>) -> tensor<8x5xf32> {
  %0 = fuse.cast %q : (tensor<8x16xi8>) -> tensor<8x16xf32>
  %1 = fuse.sub %0, %zero : (tensor<8x16xf32>, tensor<16xf32>) -> tensor<8x16xf32>
  %w = fuse.mul %1, %s : (tensor<8x16xf32>, tensor<8x1xf32>) -> tensor<8x16xf32>
  %y = fuse.matmul %w, %x : (tensor<8x16xf32>, tensor<16x5xf32>) -> tensor<8x5xf32>
  return %y : tensor<8x5xf32>
}

// CHECK-LABEL: func @in_one_body
//   CHECK-NOT: linalg
//       CHECK: fuse.gemm {{.*}} tensor<5x2x16xi8>) extras(%arg2
//       CHECK: decode_rhs
func.func @in_one_body(%x: tensor<3x2x16xf32>, %q: tensor<5x2x16xi8>, %s: tensor<5x2xf32>) -> tensor<3x5xf32> {
  %init = arith.constant dense<0.0> : tensor<3x5xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(m, n, g, i) -> (m, g, i)>, affine_map<(m, n, g, i) -> (n, g, i)>,
                                        affine_map<(m, n, g, i) -> (n, g)>, affine_map<(m, n, g, i) -> (m, n)>],
                       iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%x, %q, %s : tensor<3x2x16xf32>, tensor<5x2x16xi8>, tensor<5x2xf32>) outs(%init : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: i8, %scale: f32, %sum: f32):
    %0 = arith.uitofp %b : i8 to f32
    %1 = arith.mulf %a, %0 : f32
    %2 = arith.mulf %1, %scale : f32
    %3 = arith.addf %sum, %2 : f32
    linalg.yield %3 : f32
  } -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}

// CHECK-LABEL: func @two_users
//   CHECK-DAG: linalg.generic
//   CHECK-DAG: decode_rhs
func.func @two_users(%x: tensor<3x16xf32>, %q: tensor<16x8xi8>, %s: tensor<16x1xf32>) -> (tensor<3x8xf32>, tensor<16x8xf32>) {
  %w = fuse.dequantize %q, %s : (tensor<16x8xi8>, tensor<16x1xf32>) -> tensor<16x8xf32>
  %y = fuse.matmul %x, %w : (tensor<3x16xf32>, tensor<16x8xf32>) -> tensor<3x8xf32>
  return %y, %w : tensor<3x8xf32>, tensor<16x8xf32>
}

// CHECK-LABEL: func @not_narrower
//       CHECK: linalg.generic
//   CHECK-NOT: decode_
func.func @not_narrower(%x: tensor<3x16xf32>, %q: tensor<16x8xi32>, %s: tensor<16x1xf32>) -> tensor<3x8xf32> {
  %w = fuse.dequantize %q, %s : (tensor<16x8xi32>, tensor<16x1xf32>) -> tensor<16x8xf32>
  %y = fuse.matmul %x, %w : (tensor<3x16xf32>, tensor<16x8xf32>) -> tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// Each pixel would be decoded nine times.
// CHECK-LABEL: func @float_image
//       CHECK: fuse.window {{.*}}xf32>
//   CHECK-NOT: decode_
func.func @float_image(%q: tensor<1x4x6x6xi8>, %s: tensor<f32>, %w: tensor<5x4x3x3xf32>) -> tensor<1x5x4x4xf32> {
  %x = fuse.dequantize %q, %s : (tensor<1x4x6x6xi8>, tensor<f32>) -> tensor<1x4x6x6xf32>
  %y = fuse.conv2d %x, %w : (tensor<1x4x6x6xf32>, tensor<5x4x3x3xf32>) -> tensor<1x5x4x4xf32>
  return %y : tensor<1x5x4x4xf32>
}
