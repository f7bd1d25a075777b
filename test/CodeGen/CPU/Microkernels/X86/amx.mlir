// AMX's own machine code runs on any x86, through Inputs/amx-trap.c. The vector
// code around it is retargeted to the baseline, and the CPU check is told that
// it has passed.

// REQUIRES: host-x86-64
// DEFINE: %{entry} =
// DEFINE: %{build} = fuse-compile %t.mlir --entry=%{entry} --name=model --cpu=sapphirerapids --explain -o %t.ll 2>&1 \
// DEFINE:   | FileCheck %s --check-prefix=%{entry} \
// DEFINE:   && sed -E 's/"target-cpu"="sapphirerapids"//; s/"target-features"="[^"]*"//; s/(cpu_verdict = .* i64) 0/\1 1/' %t.ll \
// DEFINE:   | llc -O1 -mattr=+amx-int8,+amx-bf16 -relocation-model=pic -filetype=obj -o %t.o \
// DEFINE:   && fuse-compile %t.mlir --entry=%{entry} --name=reference -O0 -o %t.reference.o \
// DEFINE:   && %cc %t.trap.o %t.o %t.reference.o -lm -o %t
// RUN: %{fill}0 %s > %t.mlir
// RUN: %cc -O1 -c %S/Inputs/amx-trap.c -o %t.trap.o

// Tails in every direction, and each signedness.
// REDEFINE: %{entry} = BYTES
// RUN: %{build}
// RUN: %t b5600 b5600 b5600 b5600 o25600 o25600 o25600 o25600 s37 s70 s45
// RUN: %t b5600 b5600 b5600 b5600 o25600 o25600 o25600 o25600 s1 s3 s80
// BYTES-COUNT-4: instruction = "tdpb"
!s = tensor<?x?xi8>
!u = tensor<?x?xui8>
!y = tensor<?x?xi32>
func.func @BYTES(%a: !s {fuse.size_names = ["m", "k"]}, %b: !u {fuse.size_names = ["m", "k"]},
                 %c: !s {fuse.size_names = ["k", "n"]}, %d: !u {fuse.size_names = ["k", "n"]}) -> (!y, !y, !y, !y) {
  %0 = fuse.matmul %a, %c : (!s, !s) -> !y
  %1 = fuse.matmul %a, %d : (!s, !u) -> !y
  %2 = fuse.matmul %b, %c : (!u, !s) -> !y
  %3 = fuse.matmul %b, %d : (!u, !u) -> !y
  return %0, %1, %2, %3 : !y, !y, !y, !y
}

// REDEFINE: %{entry} = HALVES
// RUN: %{build}
// RUN: %t h3700 h4000 o5920 s37
// HALVES: instruction = "tdpbf16ps"
func.func @HALVES(%a: tensor<?x100xbf16>, %b: tensor<100x40xbf16>) -> tensor<?x40xf32> {
  %0 = fuse.matmul %a, %b : (tensor<?x100xbf16>, tensor<100x40xbf16>) -> tensor<?x40xf32>
  %1 = fuse.relu %0 : (tensor<?x40xf32>) -> tensor<?x40xf32>
  return %1 : tensor<?x40xf32>
}

// Tiles span the short rows of a small image.
// REDEFINE: %{entry} = IMAGE
// RUN: %{build}
// RUN: %t b3136 o6272
// IMAGE: instruction = "tdpb"{{.*}} pack_m = joined
func.func @IMAGE(%x: tensor<1x64x7x7xui8>) -> tensor<1x32x7x7xi32> {
  %w = arith.constant dense<"0xBITS8<18432>"> : tensor<32x64x3x3xi8>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>} : (tensor<1x64x7x7xui8>, tensor<32x64x3x3xi8>) -> tensor<1x32x7x7xi32>
  return %0 : tensor<1x32x7x7xi32>
}

// Only code that uses the registers asks Linux for them.
// RUN: fuse-compile %t.mlir --entry=HALVES --cpu=sapphirerapids -o %t.s && grep -q syscall %t.s
// RUN: fuse-compile %t.mlir --entry=HALVES --cpu=sapphirerapids --features=-amx-bf16 -o %t.s && not grep -q syscall %t.s
