// RUN: %{fill}23 %s > %t.mlir
// DEFINE: %{opt} = fuse-opt %t.mlir --fuse-optimize --fuse-set-target --mlir-elide-elementsattrs-if-larger=4
// RUN: %{opt} --fuse-narrow-weights=type=int4 | FileCheck %s --check-prefix=INT4
// RUN: %{opt} --fuse-narrow-weights=type=int8 --fuse-round-activations='type=int8 explain' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ROWS

// RUN: fuse-run %t.mlir --entry=layer --check --activations=int8 --tolerance=0.05
// RUN: fuse-run %t.mlir --entry=tied --check --weights=int4 --activations=int8 --tolerance=0.4
// RUN: %{fill}23 %S/Inputs/layouts.mlir > %t.layouts.mlir
// RUN: fuse-run %t.layouts.mlir --check --size=size0=19 --weights=int4 --activations=int8

// The table takes 16 KB once, and 2 KB of scales twice at most.
// RUN: fuse-compile %t.mlir --entry=tied --weights=int4 -o %t.o && llvm-size -A %t.o | awk '/rodata/ { n += $2 } END { exit n > 26000 }'

// RUN: not fuse-compile %t.mlir --entry=layer --weights=f16 --activations=int8 -o %t.o 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: int8 activations need weights of int8 or int4, but not f16

// ROWS: remark: activations are rounded to i8, with a scale for each row and block
// ROWS: remark: activations stay floats: the sum is shorter than a block

// INT4-LABEL: func @layer
//       INT4: fuse.gemm {{.*}} tensor<?x3x32xf32>, tensor<3x32x20xi4>)
// ROWS-LABEL: func @layer
//       ROWS: fuse.gemm {{.*}} tensor<?x3x32xi8>, tensor<3x32x20xi8>)
//       ROWS: decode_lhs
func.func @layer(%x: tensor<?x70xf32>) -> tensor<?x20xf32> {
  %w = arith.constant dense<"0xRANDOM<1400>"> : tensor<70x20xf32>
  %y = fuse.matmul %x, %w : (tensor<?x70xf32>, tensor<70x20xf32>) -> tensor<?x20xf32>
  return %y : tensor<?x20xf32>
}

// INT4-LABEL: func @short_sum
//       INT4: fuse.gemm {{.*}} tensor<8x20xi8>)
// ROWS-LABEL: func @short_sum
//   ROWS-NOT: decode_lhs
//       ROWS: return
func.func @short_sum(%x: tensor<?x8xf32>) -> tensor<?x20xf32> {
  %w = arith.constant dense<"0xRANDOM<160>"> : tensor<8x20xf32>
  %y = fuse.matmul %x, %w : (tensor<?x8xf32>, tensor<8x20xf32>) -> tensor<?x20xf32>
  return %y : tensor<?x20xf32>
}

// INT4-LABEL: func @tied
//   INT4-NOT: 512x64xf32
//       INT4: tensor.extract {{.*}}xi4>
func.func @tied(%ids: tensor<5xi32>) -> (tensor<5x64xf32>, tensor<5x512xf32>) {
  %table = arith.constant dense<"0xRANDOM<32768>"> : tensor<512x64xf32>
  %empty = tensor.empty() : tensor<5x64xf32>
  %x = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<5xi32>) outs(%empty : tensor<5x64xf32>) {
  ^bb0(%id: i32, %out: f32):
    %row = arith.index_cast %id : i32 to index
    %column = linalg.index 1 : index
    %0 = tensor.extract %table[%row, %column] : tensor<512x64xf32>
    linalg.yield %0 : f32
  } -> tensor<5x64xf32>
  %t = fuse.transpose %table {permutation = array<i64: 1, 0>} : (tensor<512x64xf32>) -> tensor<64x512xf32>
  %y = fuse.matmul %x, %t : (tensor<5x64xf32>, tensor<64x512xf32>) -> tensor<5x512xf32>
  return %x, %y : tensor<5x64xf32>, tensor<5x512xf32>
}
