func.func @layer(%x: tensor<?x2xf32>, %residual: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [10.0, 20.0, -30.0]]> : tensor<2x3xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %1 = fuse.relu %0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  %2 = fuse.add %1, %residual : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}
