// RUN: %{fill}12 %s > %t.mlir
// DEFINE: %{flags} = %t.mlir --activations=bf16 --explain
// RUN: fuse-compile %{flags} --entry=block --target=x86_64-linux-gnu --cpu=znver4 --print-passes -o %t.o 2>&1 \
// RUN:   | sed -n '/IR Dump After Bufferize/,/return/p' | FileCheck %s
// RUN: fuse-run %{flags} --entry=block --check
// RUN: fuse-run %{flags} --entry=block --check --gpu=sm_80 --simulate 2>&1 | FileCheck %s --check-prefix=ROUNDED
// RUN: %if qemu-10 %{ fuse-run %{flags} --entry=block --check %arm --features=+sme 2>&1 | FileCheck %s --check-prefix=ROUNDED %}
// ROUNDED-COUNT-3: activations are rounded to bf16
// RUN: fuse-compile %{flags} --entry=block --target=x86_64-linux-gnu --cpu=haswell -o %t.o 2>&1 | FileCheck %s --check-prefix=SLOW
// SLOW: weights are stored in 'bf16'
// SLOW: activations stay in f32: the target multiplies bf16 no faster

// Only what a product reads is narrow: not the residual sum, nor the softmax's input.
// CHECK: fuse.gemm {{.*}} ins({{.*}} : memref<24x32xbf16>, memref<32x32xbf16>) outs(%{{[a-z_0-9]*}} : memref<24x32xbf16>)
// CHECK: fuse.gemm {{.*}} ins({{.*}} : memref<24x32xbf16>, memref<32x32xbf16>) extras(%arg0 : memref<24x32xf32>) outs(%{{[a-z_0-9]*}} : memref<24x32xf32>)
// CHECK: fuse.gemm {{.*}} ins({{.*}} : memref<24x32xbf16>, memref<32x16xbf16>) outs(%{{[a-z_0-9]*}} : memref<24x16xf32>)
!x = tensor<24x32xf32>
!w = tensor<32x32xf32>
func.func @block(%x: !x, %values: tensor<32x16xf32>) -> tensor<24x16xf32> {
  %w = arith.constant dense<"0xRANDOM<1024>"> : !w
  %0 = fuse.matmul %x, %w : (!x, !w) -> !x
  %1 = fuse.sigmoid %0 : (!x) -> !x
  %2 = fuse.matmul %1, %w : (!x, !w) -> !x
  %3 = fuse.add %2, %x : (!x, !x) -> !x
  %4 = fuse.softmax %3 {axis = 1} : (!x) -> !x
  %5 = fuse.matmul %4, %values : (!x, tensor<32x16xf32>) -> tensor<24x16xf32>
  return %5 : tensor<24x16xf32>
}

// An image is rounded once, before its border and its windows.
// RUN: fuse-compile %{flags} --entry=convolutions --target=x86_64-linux-gnu --cpu=znver4 --print-passes -o %t.o 2>&1 \
// RUN:   | sed -n '/IR Dump After Bufferize/,/return/p' | FileCheck %s --check-prefix=IMAGE --implicit-check-not=x9x9x8xf32
// RUN: %if qemu-10 %{ fuse-run %{flags} --entry=convolutions --check %arm --features=+sme %}
// IMAGE: fuse.gemm {{.*}} outs({{.*}}xbf16
// IMAGE: fuse.gemm {{.*}} ins({{.*}}xbf16{{.*}}xbf16
!image = tensor<1x8x7x7xf32>
func.func @convolutions(%x: !image) -> !image {
  %w = arith.constant dense<"0xRANDOM<576>"> : tensor<8x8x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>} : (!image, tensor<8x8x3x3xf32>) -> !image
  %1 = fuse.conv2d %0, %w {padding = array<i64: 1, 1, 1, 1>} : (!image, tensor<8x8x3x3xf32>) -> !image
  return %1 : !image
}

// RUN: fuse-compile %{flags} --entry=angles --target=x86_64-linux-gnu --cpu=znver4 -o %t.o 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT: weights stay in 'f32': each sum has only one of them
// EXACT: activations stay in f32: the sum is short
func.func @angles(%positions: tensor<9x1xf32>) -> tensor<9x32xf32> {
  %frequencies = arith.constant dense<"0xRANDOM<32>"> : tensor<1x32xf32>
  %0 = fuse.matmul %positions, %frequencies : (tensor<9x1xf32>, tensor<1x32xf32>) -> tensor<9x32xf32>
  return %0 : tensor<9x32xf32>
}

// RUN: not fuse-compile %{flags} --entry=angles --weights=int8 -o %t.o 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: error: bf16 activations need weights of bf16, but not int8
