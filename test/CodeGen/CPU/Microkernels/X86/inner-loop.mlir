// DEFINE: %{compile} = fuse-compile %s -o %t.s --target=x86_64-linux-gnu
// RUN: %{compile} --cpu=haswell --entry=layer && FileCheck %s --check-prefix=AVX2 < %t.s
// RUN: %{compile} --cpu=znver4 --entry=layer && FileCheck %s --check-prefix=AVX512 < %t.s
// RUN: %{compile} --entry=layer && FileCheck %s --check-prefix=SSE --implicit-check-not=ymm < %t.s
// RUN: %{compile} --cpu=haswell --entry=bytes && FileCheck %s --check-prefix=BYTES --implicit-check-not=pmaddubsw < %t.s

// The sums go from the loop through the epilogue without touching the stack.
// AVX2: vfmadd231ps {{.*}}%ymm
// AVX2-NOT: ymm{{.*}}(%rsp)
// AVX2: vmaxps
// AVX512: vfmadd231ps {{.*}}%zmm
// AVX512-NOT: zmm{{.*}}(%rsp)
// AVX512: vmaxps
// SSE: mulps
func.func @layer(%x: tensor<48x64xf32>) -> tensor<48x192xf32> {
  %w = arith.constant dense<0.5> : tensor<64x192xf32>
  %0 = fuse.matmul %x, %w : (tensor<48x64xf32>, tensor<64x192xf32>) -> tensor<48x192xf32>
  %1 = fuse.relu %0 : (tensor<48x192xf32>) -> tensor<48x192xf32>
  return %1 : tensor<48x192xf32>
}

// BYTES: vpmaddwd {{.*}}%ymm
func.func @bytes(%x: tensor<48x64xui8>, %w: tensor<64x96xi8>) -> tensor<48x96xi32> {
  %0 = fuse.matmul %x, %w : (tensor<48x64xui8>, tensor<64x96xi8>) -> tensor<48x96xi32>
  return %0 : tensor<48x96xi32>
}

// A tail of one narrow element writes that element's bytes and no more.
// RUN: %{compile} --cpu=znver4 --entry=one_left && FileCheck %s --check-prefix=TAIL < %t.s
// TAIL: {{movw|vpextrw}} {{.*}}, 32(%rsi)
func.func @one_left(%x: tensor<17xf32>) -> tensor<17xbf16> {
  %0 = fuse.cast %x : (tensor<17xf32>) -> tensor<17xbf16>
  return %0 : tensor<17xbf16>
}
