// The sums of even and odd columns stay in registers, even if no epilogue stands between them and the result.
// RUN: fuse-compile %s -o %t.s %arm --cpu=neoverse-n1 --weights=bf16
// RUN: %S/../../../../../scripts/inner-loop fmla %t.s | FileCheck %s --implicit-check-not='{{st[1-4pu]|str}}'
// RUN: fuse-run %s --check %arm --cpu=neoverse-n1 --weights=bf16
// CHECK: fmla

func.func @layer(%x: tensor<64x256xf32>) -> tensor<64x256xf32> {
  %w = arith.constant dense<0.5> : tensor<256x256xf32>
  %y = fuse.matmul %x, %w : (tensor<64x256xf32>, tensor<256x256xf32>) -> tensor<64x256xf32>
  return %y : tensor<64x256xf32>
}
