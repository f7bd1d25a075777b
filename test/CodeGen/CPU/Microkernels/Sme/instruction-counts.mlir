// What a call executes, at a streaming length of 512 bits.

// REQUIRES: qemu-10
// RUN: %cc -O2 -shared -fPIC %S/Inputs/count.c -o %t.so
// DEFINE: %{count} = fuse-run %s %arm --check \
// DEFINE:   --emulator='%qemu -cpu max,sme_fa64=off,sme-default-vector-length=64 -d plugin -plugin %t.so'

// An outer product does 16 x 16 of the 256^3 multiply-adds, so 65536 are the
// fewest. There may be 5% more, and they must be a quarter of all instructions.
// RUN: %{count} --entry=layer --tolerance=1e-4 --cpu=apple-m4 2> %t.counts
// RUN: FileCheck %s --check-prefix=LAYER < %t.counts
// RUN: awk '/^instructions/ { all = $2 } /^outer products/ { outer = $3 } \
// RUN:   END { exit !(outer >= 65536 && outer <= 1.05 * 65536 && 4 * outer >= all) }' %t.counts
// LAYER:      entries to streaming mode: 1{{$}}
// LAYER-NEXT: SVE outside streaming mode: 0
func.func @layer(%x: tensor<256x256xf32>, %w: tensor<256x256xf32>, %bias: tensor<256xf32>) -> tensor<256x256xf32> {
  %0 = fuse.matmul %x, %w : (tensor<256x256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
  %1 = fuse.add %0, %bias : (tensor<256x256xf32>, tensor<256xf32>) -> tensor<256x256xf32>
  %2 = fuse.relu %1 : (tensor<256x256xf32>) -> tensor<256x256xf32>
  return %2 : tensor<256x256xf32>
}

// Two kernels for SME, a product that is too narrow for it, and a plain loop.
// The two follow each other, so they share one switch of modes.
// Apple's M4 has SVE's instructions only in streaming mode.
// RUN: %{count} --entry=mixed --cpu=apple-m4 --size=size0=70 2>&1 | FileCheck %s --check-prefix=M4
// M4:      entries to streaming mode: 1{{$}}
// M4-NEXT: SVE outside streaming mode: 0

// The plugin does see SVE where a target has it.
// RUN: %{count} --entry=mixed --features=+sme,+sve --size=size0=70 2>&1 | FileCheck %s --check-prefix=SVE
// SVE:      entries to streaming mode: 1{{$}}
// SVE-NEXT: SVE outside streaming mode: {{[1-9]}}
func.func @mixed(%x: tensor<?x40xf32>, %w: tensor<40x90xf32>, %h: tensor<90x33xf16>, %v: tensor<33xf32>)
    -> (tensor<?xf32>, tensor<?x40xf32>) {
  %0 = fuse.matmul %x, %w : (tensor<?x40xf32>, tensor<40x90xf32>) -> tensor<?x90xf32>
  %1 = fuse.gelu %0 : (tensor<?x90xf32>) -> tensor<?x90xf32>
  %2 = fuse.cast %1 : (tensor<?x90xf32>) -> tensor<?x90xf16>
  %3 = fuse.matmul %2, %h : (tensor<?x90xf16>, tensor<90x33xf16>) -> tensor<?x33xf32>
  %4 = fuse.matmul %3, %v : (tensor<?x33xf32>, tensor<33xf32>) -> tensor<?xf32>
  %5 = fuse.exp %x : (tensor<?x40xf32>) -> tensor<?x40xf32>
  return %4, %5 : tensor<?xf32>, tensor<?x40xf32>
}

// One row stays on SME2, in ZA's vectors.
// RUN: %{count} --entry=row --cpu=apple-m4 2>&1 | FileCheck %s --check-prefix=M4
// RUN: fuse-run %s %arm --entry=row --cpu=apple-m4 --check %{sme-128} %{sme-2048}
func.func @row(%x: tensor<1x70xf32>) -> tensor<1x300xf32> {
  %w = arith.constant dense<0.5> : tensor<70x300xf32>
  %0 = fuse.matmul %x, %w : (tensor<1x70xf32>, tensor<70x300xf32>) -> tensor<1x300xf32>
  return %0 : tensor<1x300xf32>
}

// Tiles span the rows of an image. 49 pixels need 7056 outer products, and 196 need 28224.
// RUN: %{count} --entry=conv7 --cpu=apple-m4 2>&1 | awk '/^outer products/ { n = $3 } END { exit !(n >= 7056 && n <= 9216) }'
// RUN: %{count} --entry=conv14 --cpu=apple-m4 2>&1 | awk '/^outer products/ { n = $3 } END { exit !(n >= 28224 && n <= 32256) }'
func.func @conv7(%x: tensor<1x64x7x7xf32>) -> tensor<1x64x7x7xf32> {
  %w = arith.constant dense<0.5> : tensor<64x64x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>}
      : (tensor<1x64x7x7xf32>, tensor<64x64x3x3xf32>) -> tensor<1x64x7x7xf32>
  return %0 : tensor<1x64x7x7xf32>
}
func.func @conv14(%x: tensor<1x64x14x14xf32>) -> tensor<1x64x14x14xf32> {
  %w = arith.constant dense<0.5> : tensor<64x64x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>}
      : (tensor<1x64x14x14xf32>, tensor<64x64x3x3xf32>) -> tensor<1x64x14x14xf32>
  return %0 : tensor<1x64x14x14xf32>
}

// All heads share one stay in streaming mode.
// RUN: %{count} --entry=attention --cpu=apple-m4 2>&1 | FileCheck %s --check-prefix=M4
func.func @attention(%q: tensor<32x80x16xf32>, %k: tensor<32x16x80xf32>, %v: tensor<32x80x16xf32>) -> tensor<32x80x16xf32> {
  %0 = fuse.matmul %q, %k : (tensor<32x80x16xf32>, tensor<32x16x80xf32>) -> tensor<32x80x80xf32>
  %1 = fuse.softmax %0 {axis = 2} : (tensor<32x80x80xf32>) -> tensor<32x80x80xf32>
  %2 = fuse.matmul %1, %v : (tensor<32x80x80xf32>, tensor<32x80x16xf32>) -> tensor<32x80x16xf32>
  return %2 : tensor<32x80x16xf32>
}

// 4-bit weights are unpacked by a table, for one row and for many.
// DEFINE: %{nibbles} = %s %arm --entry=nibbles --cpu=apple-m4 --weights=int4 --activations=int8
// RUN: fuse-compile %{nibbles} -o %t.s && FileCheck %s --check-prefix=NIBBLES < %t.s
// RUN: fuse-run %{nibbles} --size=size0=1 --check --tolerance=0.02 %{sme-128} %{sme-512} %{sme-2048}
// RUN: fuse-run %{nibbles} --size=size0=37 --check --tolerance=0.02 %{sme-128} %{sme-512} %{sme-2048}
// NIBBLES-DAG: luti4
// NIBBLES-DAG: {{s?u?mopa}}
func.func @nibbles(%x: tensor<?x64xf32>) -> tensor<?x70xf32> {
  %w = arith.constant dense<0.5> : tensor<64x70xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x64xf32>, tensor<64x70xf32>) -> tensor<?x70xf32>
  return %0 : tensor<?x70xf32>
}

// The inner loop has at most 24 instructions for 16 outer products, and the
// epilogue 3 for each of its 8 vectors.
// DEFINE: %{loop} = %S/../../../../../scripts/inner-loop
// RUN: fuse-compile %s %arm --entry=layer --cpu=apple-m4 -o %t.s
// RUN: %{loop} fmopa %t.s | awk '/fmopa/ { n++ } END { exit !(n > 0 && 16 * (NR - 1) <= 24 * n) }'
// RUN: %{loop} fmax %t.s | awk '/fadd/ { n++ } END { exit !(n == 8 && NR - 1 <= 3 * n) }'
