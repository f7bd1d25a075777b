// Packed weights, factors that are packed at run time, and a block of rows.
func.func @model(%x: tensor<?x4xf32>, %keys: tensor<40x10xf32>, %values: tensor<40x20xf32>) -> tensor<?x20xf32> {
  %w = arith.constant dense<[[1., -2., 3., 0., 1., 2., -1., 0., 2., 1.], [0., 1., -1., 2., 3., -2., 1., 1., 0., -3.],
                             [2., 0., 1., -1., -2., 0., 3., -1., 1., 2.], [-1., 1., 0., 2., 0., 1., -2., 3., -1., 0.]]> : tensor<4x10xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x4xf32>, tensor<4x10xf32>) -> tensor<?x10xf32>
  %1 = fuse.gelu %0 : (tensor<?x10xf32>) -> tensor<?x10xf32>
  %2 = fuse.transpose %keys {permutation = array<i64: 1, 0>} : (tensor<40x10xf32>) -> tensor<10x40xf32>
  %3 = fuse.matmul %1, %2 : (tensor<?x10xf32>, tensor<10x40xf32>) -> tensor<?x40xf32>
  %4 = fuse.softmax %3 {axis = 1} : (tensor<?x40xf32>) -> tensor<?x40xf32>
  %5 = fuse.matmul %4, %values : (tensor<?x40xf32>, tensor<40x20xf32>) -> tensor<?x20xf32>
  return %5 : tensor<?x20xf32>
}
