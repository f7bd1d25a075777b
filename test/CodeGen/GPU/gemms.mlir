// Each way through the gemm generator, against -O0 on the CPU.

// RUN: %{fill}7 %s > %t.mlir
// DEFINE: %{check} = %{simulate} %t.mlir --check --explain --entry

// Odd sizes take the narrow path, and the others whole chunks.
// RUN: %{check}=layouts --size=m=37 --size=k=45 --size=n=70 2>&1 | FileCheck %s --check-prefix=MATRIX
// RUN: %{check}=layouts --size=m=136 --size=k=72 --size=n=80
// RUN: %{check}=layouts --size=m=3 --size=k=0 --size=n=5
// MATRIX-COUNT-3: runs on tensor cores
// MATRIX-COUNT-2: runs on register tiles
!h = tensor<?x?xf16>
!b = tensor<?x?xbf16>
!f = tensor<?x?xf32>
!d = tensor<?x?xf64>
func.func @layouts(%a: !h {fuse.size_names = ["m", "k"]}, %b: !h {fuse.size_names = ["k", "n"]}, %bias: tensor<?xf16> {fuse.size_names = ["n"]},
                   %c: !b {fuse.size_names = ["k", "m"]}, %d: !b {fuse.size_names = ["n", "k"]},
                   %e: tensor<?x?xui8> {fuse.size_names = ["m", "k"]}, %f: tensor<?x?xi8> {fuse.size_names = ["k", "n"]},
                   %g: !f {fuse.size_names = ["m", "k"]}, %h: !f {fuse.size_names = ["k", "n"]},
                   %i: !d {fuse.size_names = ["m", "k"]}, %j: !d {fuse.size_names = ["k", "n"]})
    -> (!h, !f, tensor<?x?xi32>, !f, !d) {
  %0 = fuse.matmul %a, %b : (!h, !h) -> !h
  %1 = fuse.add %0, %bias : (!h, tensor<?xf16>) -> !h
  %halves = fuse.gelu %1 : (!h) -> !h
  %2 = fuse.transpose %c {permutation = array<i64: 1, 0>} : (!b) -> !b
  %3 = fuse.transpose %d {permutation = array<i64: 1, 0>} : (!b) -> !b
  %4 = fuse.matmul %2, %3 : (!b, !b) -> !f
  %transposed = fuse.transpose %4 {permutation = array<i64: 1, 0>} : (!f) -> !f
  %bytes = fuse.matmul %e, %f : (tensor<?x?xui8>, tensor<?x?xi8>) -> tensor<?x?xi32>
  %singles = fuse.matmul %g, %h : (!f, !f) -> !f
  %doubles = fuse.matmul %i, %j : (!d, !d) -> !d
  return %halves, %transposed, %bytes, %singles, %doubles : !h, !f, tensor<?x?xi32>, !f, !d
}

// RUN: %{check}=long_sum 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT: split_k = {{[0-9]+}}
func.func @long_sum(%a: tensor<2x9x4100xf16>, %b: tensor<2x4100x24xf16>) -> tensor<2x9x24xf32> {
  %0 = fuse.matmul %a, %b : (tensor<2x9x4100xf16>, tensor<2x4100x24xf16>) -> tensor<2x9x24xf32>
  %1 = fuse.tanh %0 : (tensor<2x9x24xf32>) -> tensor<2x9x24xf32>
  return %1 : tensor<2x9x24xf32>
}

// Few rows and many read the same 4-bit weights.
// RUN: %{check}=decoded --size=m=2 2>&1 | FileCheck %s --check-prefix=ROWS
// RUN: %{check}=decoded --size=m=21
// ROWS: form = dot
// ROWS: runs on tensor cores
!w = tensor<256x260xf16>
func.func @decoded(%x: tensor<?x256xf16> {fuse.size_names = ["m"]}) -> tensor<?x260xf32> {
  %q = arith.constant dense<"0xBITS4<66560>"> : tensor<256x260xi4>
  %scales = arith.constant dense<"0xRANDOM<2080>"> : tensor<8x260xf32>
  %w = fuse.dequantize %q, %scales {blocks = array<i64: 32, 1>} : (tensor<256x260xi4>, tensor<8x260xf32>) -> !w
  %y = fuse.matmul %x, %w : (tensor<?x256xf16>, !w) -> tensor<?x260xf32>
  return %y : tensor<?x260xf32>
}

// RUN: %{check}=convolutions --size=size0=2 2>&1 | FileCheck %s --check-prefix=CONV
// CONV: runs on register tiles
// CONV: form = dot
!i = tensor<?x12x5x5xf32>
func.func @convolutions(%x: tensor<?x3x9x9xf32>) -> !i {
  %w = arith.constant dense<"0xRANDOM<324>"> : tensor<12x3x3x3xf32>
  %each = arith.constant dense<"0xRANDOM<108>"> : tensor<12x1x3x3xf32>
  %0 = fuse.conv2d %x, %w {padding = array<i64: 1, 1, 1, 1>, strides = array<i64: 2, 2>} : (tensor<?x3x9x9xf32>, tensor<12x3x3x3xf32>) -> !i
  %1 = fuse.conv2d %0, %each {padding = array<i64: 1, 1, 1, 1>, groups = 12} : (!i, tensor<12x1x3x3xf32>) -> !i
  return %1 : !i
}

// RUN: %{check}=scheduled 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: swap = true, {{.*}} order = by_rows, split = m, stages = 2, split_k = 3>
func.func @scheduled(%a: tensor<330x100xf16>, %b: tensor<100x70xf16>) -> tensor<330x70xf32> {
  %0 = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "mma", swap = true, tile_m = 16, tile_n = 16, block_m = 32,
                                                          block_n = 32, block_k = 16, order = by_rows, split = m, stages = 2, split_k = 3>}
      : (tensor<330x100xf16>, tensor<100x70xf16>) -> tensor<330x70xf32>
  return %0 : tensor<330x70xf32>
}

// RUN: rm -f %t.json && fuse-tune %t.mlir --entry=convolutions --size=size0=1 --gpu=sm_80 --simulate --candidates=1 -o %t.json
// RUN: fuse-compile %t.mlir --entry=convolutions --size=size0=1 --gpu=sm_80 --tuning=%t.json --explain -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TUNED
// TUNED: record 0 of
