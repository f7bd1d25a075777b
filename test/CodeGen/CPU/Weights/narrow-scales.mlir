// RUN: %{fill}7 %s > %t.mlir && fuse-run %t.mlir --check --explain 2>&1 | FileCheck %s --check-prefix=EXACT
// RUN: %{fill}20 %s > %t.mlir && fuse-run %t.mlir --check --explain 2>&1 | FileCheck %s --implicit-check-not='scales are stored'
// EXACT: scales are stored in '{{b?}}f16', which holds them exactly
// CHECK: matches -O0

func.func @layer(%x: tensor<3x256xf32>) -> tensor<3x128xf32> {
  %q = arith.constant dense<"0xBITS4<32768>"> : tensor<256x128xi4>
  %scales = arith.constant dense<"0xRANDOM<1024>"> : tensor<8x128xf32>
  %w = fuse.dequantize %q, %scales {blocks = array<i64: 32, 1>} : (tensor<256x128xi4>, tensor<8x128xf32>) -> tensor<256x128xf32>
  %y = fuse.matmul %x, %w : (tensor<3x256xf32>, tensor<256x128xf32>) -> tensor<3x128xf32>
  return %y : tensor<3x128xf32>
}
