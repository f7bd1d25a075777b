// Halves of two rows have as many elements as a row, but are none that panels could take.

// RUN: fuse-run %s --check --size=size0=70 --size=capacity=80 --threads=1 --explain 2>&1 | FileCheck %s --implicit-check-not='in panels of'
// CHECK: stays in the state

!rows = tensor<?x16xf32>
func.func @patch(%old: !rows {fuse.state = 1}, %new: tensor<3x16xf32>, %patch: tensor<2x8xf32>, %q: tensor<4x16xf32>)
    -> (tensor<4x?xf32>, !rows) {
  %longer = tensor.concat dim(0) %old, %new : (!rows, tensor<3x16xf32>) -> !rows
  %0 = fuse.tanh %patch : (tensor<2x8xf32>) -> tensor<2x8xf32>
  %all = tensor.insert_slice %0 into %longer[1, 4] [2, 8] [1, 1] : tensor<2x8xf32> into !rows
  %1 = fuse.transpose %all {permutation = array<i64: 1, 0>} : (!rows) -> tensor<16x?xf32>
  %y = fuse.matmul %q, %1 : (tensor<4x16xf32>, tensor<16x?xf32>) -> tensor<4x?xf32>
  return %y, %all : tensor<4x?xf32>, !rows
}
