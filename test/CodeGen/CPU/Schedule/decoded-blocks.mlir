// RUN: fuse-compile %s --target=x86_64-linux-gnu --cpu=znver2 --explain -o %t.o 2>&1 | FileCheck %s

// However many rows there are, at most 1 MiB of weights is decoded at a time.
// CHECK: block_n = 128, {{.*}} pack_n = decoded
func.func @layer(%x: tensor<1000x2048xf32>) -> tensor<1000x2048xf32> {
  %q = arith.constant dense<3> : tensor<2048x2048xi4>
  %scales = arith.constant dense<0.1> : tensor<64x2048xf32>
  %w = fuse.dequantize %q, %scales {blocks = array<i64: 32, 1>}
      : (tensor<2048x2048xi4>, tensor<64x2048xf32>) -> tensor<2048x2048xf32>
  %y = fuse.matmul %x, %w : (tensor<1000x2048xf32>, tensor<2048x2048xf32>) -> tensor<1000x2048xf32>
  return %y : tensor<1000x2048xf32>
}
