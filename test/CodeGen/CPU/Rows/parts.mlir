// Kernels that read some columns of a block of rows, or take it in several runs.

// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=znver3" --fuse-optimize --fuse-bufferize --cse \
// RUN:   --fuse-row-blocks | FileCheck %s
// RUN: echo columns other_rows runs mask_first | xargs -n1 fuse-run %s --check --threads=1 --entry
// RUN: echo columns other_rows runs mask_first | xargs -n1 fuse-run %s --check --threads=2 --entry

!x = tensor<700x32xf32>
!wide = tensor<700x96xf32>

// CHECK-LABEL: @columns
//   CHECK-NOT: memref<700x96xf32>
//       CHECK: scf.for
//       CHECK:   fuse.gemm
//       CHECK:   arith.mulf
//       CHECK: } {fuse.row_blocks}
func.func @columns(%x: !x, %w: tensor<32x96xf32>) -> !x {
  %0 = fuse.matmul %x, %w : (!x, tensor<32x96xf32>) -> !wide
  %1 = tensor.extract_slice %0[0, 5] [700, 32] [1, 1] : !wide to !x
  %2 = tensor.extract_slice %0[0, 64] [700, 32] [1, 1] : !wide to !x
  %3 = fuse.mul %1, %2 : (!x, !x) -> !x
  return %3 : !x
}

// CHECK-LABEL: @other_rows
//   CHECK-NOT: fuse.row_blocks
func.func @other_rows(%x: !x, %w: tensor<32x96xf32>) -> tensor<699x32xf32> {
  %0 = fuse.matmul %x, %w : (!x, tensor<32x96xf32>) -> !wide
  %1 = tensor.extract_slice %0[0, 5] [699, 32] [1, 1] : !wide to tensor<699x32xf32>
  %2 = tensor.extract_slice %0[1, 64] [699, 32] [1, 1] : !wide to tensor<699x32xf32>
  %3 = fuse.mul %1, %2 : (tensor<699x32xf32>, tensor<699x32xf32>) -> tensor<699x32xf32>
  return %3 : tensor<699x32xf32>
}

// The product's blocks cross the runs of 35 rows that the sum sees.
// CHECK-LABEL: @runs
//       CHECK: scf.for
//       CHECK:   scf.for {{.*}} step %c35
//       CHECK:     arith.addf
//       CHECK:   fuse.gemm
//       CHECK: } {fuse.row_blocks}
func.func @runs(%x: tensor<40x35x32xf32>, %places: tensor<35x1xf32>, %w: tensor<32x96xf32>) -> tensor<40x35x96xf32> {
  %0 = fuse.add %x, %places : (tensor<40x35x32xf32>, tensor<35x1xf32>) -> tensor<40x35x32xf32>
  %1 = fuse.matmul %0, %w : (tensor<40x35x32xf32>, tensor<32x96xf32>) -> tensor<40x35x96xf32>
  return %1 : tensor<40x35x96xf32>
}

// The mask has no heads, so the softmax could not follow it in one group.
// CHECK-LABEL: @mask_first
//       CHECK: math.tanh
//       CHECK: scf.for
//       CHECK:   fuse.gemm
//       CHECK:   math.exp
//       CHECK: } {fuse.row_blocks}
func.func @mask_first(%q: tensor<4x300x8xf32>, %k: tensor<4x8x200xf32>, %x: tensor<300x200xf32>) -> tensor<4x300x200xf32> {
  %mask = fuse.tanh %x : (tensor<300x200xf32>) -> tensor<300x200xf32>
  %0 = fuse.matmul %q, %k : (tensor<4x300x8xf32>, tensor<4x8x200xf32>) -> tensor<4x300x200xf32>
  %1 = fuse.add %0, %mask : (tensor<4x300x200xf32>, tensor<300x200xf32>) -> tensor<4x300x200xf32>
  %2 = fuse.softmax %1 {axis = -1} : (tensor<4x300x200xf32>) -> tensor<4x300x200xf32>
  return %2 : tensor<4x300x200xf32>
}
