// A dense layer goes to blas_dense, in dense.c.
func.func @blas.dense(%x: tensor<?x?xf32>, %weights: tensor<?x?xf32>, %bias: tensor<?xf32>) -> tensor<?x?xf32>
    attributes {fuse.symbol = "blas_dense"} {
  %0 = fuse.matmul %x, %weights : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = fuse.add %0, %bias : (tensor<?x?xf32>, tensor<?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}
