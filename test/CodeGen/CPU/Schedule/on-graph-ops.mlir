// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-optimize --mlir-print-local-scope | FileCheck %s

#mine = #fuse.schedule<instruction = "mul_add", tile_m = 3, tile_n = 16, block_m = 6, block_n = 16, block_k = 5>

// CHECK-LABEL: @survives_fusion
// CHECK: fuse.gemm {{.*}}schedule = #fuse.schedule<instruction = "mul_add", tile_m = 3
// CHECK: arith.maximumf
// CHECK-NOT: linalg.generic
func.func @survives_fusion(%a: tensor<2x7x9xf32>, %b: tensor<8x9xf32>) -> tensor<2x7x8xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<8x9xf32>) -> tensor<9x8xf32>
  %p = fuse.matmul %a, %t {fuse.schedule = #mine} : (tensor<2x7x9xf32>, tensor<9x8xf32>) -> tensor<2x7x8xf32>
  %y = fuse.relu %p : (tensor<2x7x8xf32>) -> tensor<2x7x8xf32>
  return %y : tensor<2x7x8xf32>
}

// CHECK-LABEL: @convolution
// CHECK: fuse.gemm {{.*}} tile_m = 3
func.func @convolution(%x: tensor<1x8x6x6xf32>, %w: tensor<8x8x3x3xf32>) -> tensor<1x8x4x4xf32> {
  %y = fuse.conv2d %x, %w {fuse.schedule = #mine} : (tensor<1x8x6x6xf32>, tensor<8x8x3x3xf32>) -> tensor<1x8x4x4xf32>
  return %y : tensor<1x8x4x4xf32>
}

// CHECK-LABEL: @contraction
// CHECK: fuse.gemm {{.*}} tile_m = 3
func.func @contraction(%a: tensor<8x8xf32>, %c: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %y = linalg.matmul {fuse.schedule = #mine} ins(%a, %a : tensor<8x8xf32>, tensor<8x8xf32>) outs(%c : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// CHECK-LABEL: @is_not_combined
// CHECK: fuse.gemm
// CHECK-NOT: schedule
// CHECK: fuse.yield
// CHECK: fuse.gemm {{.*}} tile_m = 3
func.func @is_not_combined(%a: tensor<64x2xf32>) -> (tensor<64x2xf32>, tensor<64x2xf32>) {
  %v = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %w = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : tensor<2x2xf32>
  %p = fuse.matmul %a, %v : (tensor<64x2xf32>, tensor<2x2xf32>) -> tensor<64x2xf32>
  %q = fuse.matmul %a, %w {fuse.schedule = #mine} : (tensor<64x2xf32>, tensor<2x2xf32>) -> tensor<64x2xf32>
  return %p, %q : tensor<64x2xf32>, tensor<64x2xf32>
}

// -----

func.func @no_schedule(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-error @+1 {{'fuse.schedule' must be a #fuse.schedule, but is "fast"}}
  %y = fuse.matmul %a, %a {fuse.schedule = "fast"} : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

#mine = #fuse.schedule<instruction = "fma", tile_m = 1, tile_n = 16, block_m = 1, block_n = 16, block_k = 1>
func.func @wrong_name(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-error @+1 {{has a schedule as "schedule", but its name must be fuse.schedule}}
  %y = fuse.matmul %a, %a {schedule = #mine} : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}

// -----

#mine = #fuse.schedule<instruction = "fma", tile_m = 1, tile_n = 16, block_m = 1, block_n = 16, block_k = 1>
func.func @wrong_op(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  // expected-error @+1 {{takes no fuse.schedule}}
  %y = fuse.relu %a {fuse.schedule = #mine} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %y : tensor<8x8xf32>
}
