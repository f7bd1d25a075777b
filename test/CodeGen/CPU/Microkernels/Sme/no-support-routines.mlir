// An object for SME needs only the allocator and the CPU check: no __arm_*
// routine, and nothing from libm, whatever the epilogue. With SVE, each function
// also has an unwind table.

// RUN: fuse-compile %s %arm --features=+sme,+sve -o %t.o
// RUN: llvm-nm --undefined-only --just-symbol-name %t.o | FileCheck %s --check-prefixes=CHECK,LINUX --implicit-check-not={{.}}
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=CODE
// RUN: llvm-objdump --dwarf=frames %t.o | grep FDE > %t.frames
// RUN: llvm-nm --defined-only %t.o | grep -i ' t [^$]' | wc -l | xargs -I N sh -c 'count N < %t.frames'
// RUN: fuse-compile %s %arm --features=+sme -o %t.o
// RUN: llvm-nm --undefined-only --just-symbol-name %t.o | FileCheck %s --check-prefixes=CHECK,LINUX --implicit-check-not={{.}}
// RUN: fuse-compile %s %arm --features=+sme --threads=2 -o %t.o
// RUN: llvm-nm --undefined-only %t.o | not grep __arm_
// RUN: fuse-compile %s --target=arm64-apple-macos --cpu=apple-m4 -o %t.o
// RUN: llvm-nm --undefined-only --just-symbol-name %t.o | FileCheck %s --implicit-check-not={{.}}
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=CODE
// RUN: %if qemu %{ fuse-run %s %arm --cpu=apple-m4 --features=-sme2 --check %{sme-256} %}

// CHECK: {{^_?}}aligned_alloc{{$}}
// CHECK: {{^_?}}free{{$}}
// LINUX: getauxval
// CODE: fmopa
!y = tensor<?x20xf32>
func.func @layer(%a: tensor<?x24xf32>, %b: tensor<24x20xf32>) -> tensor<?x20xbf16> {
  %0 = fuse.matmul %a, %b : (tensor<?x24xf32>, tensor<24x20xf32>) -> !y
  %1 = fuse.gelu %0 : (!y) -> !y
  %2 = fuse.tanh %1 : (!y) -> !y
  %3 = fuse.exp %2 : (!y) -> !y
  %4 = fuse.pow %3, %2 : (!y, !y) -> !y
  %5 = fuse.log %4 : (!y) -> !y
  %6 = fuse.round %0 : (!y) -> !y
  %7 = fuse.add %5, %6 : (!y, !y) -> !y
  %8 = fuse.cast %7 : (!y) -> tensor<?x20xbf16>
  return %8 : tensor<?x20xbf16>
}
