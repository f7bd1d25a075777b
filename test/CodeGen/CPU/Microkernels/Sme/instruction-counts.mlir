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
