// The inner loops of the dot products, for which any machine can compile.

// DEFINE: %{flags} =
// DEFINE: %{loop} = fuse-compile %s -o %t.s --target=x86_64-linux-gnu %{flags} \
// DEFINE:   && %S/../../../../../scripts/inner-loop 'vp?dp|vpmadd|vfmadd' %t.s > %t.loop.s \
// DEFINE:   && FileCheck %s --input-file=%t.loop.s --implicit-check-not='mm{{.*}}(%rsp)' --implicit-check-not=vpdpbusds

// REDEFINE: %{flags} = --entry=signed_bytes --cpu=znver4
// RUN: %{loop} --check-prefix=WIDE
// WIDE: vpdpbusd {{.*}}%zmm

// REDEFINE: %{flags} = --entry=signed_bytes --cpu=alderlake
// RUN: %{loop} --check-prefix=VEX
// REDEFINE: %{flags} = --entry=mixed_bytes --cpu=alderlake
// RUN: %{loop} --check-prefix=VEX
// VEX: {vex} vpdpbusd {{.*}}%ymm

// In llvm-mca's model, that loop is bound by its two pipes for multiplies.
// RUN: grep -c vpdpbusd %t.loop.s > %t.out
// RUN: llvm-mca -mtriple=x86_64 -mcpu=alderlake -iterations=200 %t.loop.s | grep "Total Cycles" >> %t.out
// RUN: awk '/Total/ { share = 200 * count / 2 / $3; print share; exit share < 0.9 } { count = $1 }' %t.out

// AVX-VNNI has no 512-bit form.
// RUN: fuse-compile %s -o %t.s --target=x86_64-linux-gnu --entry=mixed_bytes --cpu=skylake-avx512 --features=+avxvnni
// RUN: FileCheck %s --check-prefix=WORDS < %t.s
// WORDS: vpmaddwd {{.*}}%zmm

// REDEFINE: %{flags} = --entry=halves --cpu=znver4
// RUN: %{loop} --check-prefix=BF16
// BF16: vdpbf16ps {{.*}}%zmm

// REDEFINE: %{flags} = --entry=halves --cpu=sapphirerapids --features=-amx-tile
// RUN: %{loop} --check-prefix=FMA
// REDEFINE: %{flags} = --entry=halves --cpu=znver4 --features=-avx512bf16
// RUN: %{loop} --check-prefix=FMA
// FMA: vfmadd{{.*}}%zmm

func.func @signed_bytes(%x: tensor<240x256xi8>) -> tensor<240x192xi32> {
  %w = arith.constant dense<3> : tensor<256x192xi8>
  %0 = fuse.matmul %x, %w : (tensor<240x256xi8>, tensor<256x192xi8>) -> tensor<240x192xi32>
  return %0 : tensor<240x192xi32>
}

func.func @mixed_bytes(%x: tensor<240x256xui8>) -> tensor<240x192xi32> {
  %w = arith.constant dense<3> : tensor<256x192xi8>
  %0 = fuse.matmul %x, %w : (tensor<240x256xui8>, tensor<256x192xi8>) -> tensor<240x192xi32>
  return %0 : tensor<240x192xi32>
}

func.func @halves(%x: tensor<240x256xbf16>) -> tensor<240x192xf32> {
  %w = arith.constant dense<0.5> : tensor<256x192xbf16>
  %0 = fuse.matmul %x, %w : (tensor<240x256xbf16>, tensor<256x192xbf16>) -> tensor<240x192xf32>
  return %0 : tensor<240x192xf32>
}
