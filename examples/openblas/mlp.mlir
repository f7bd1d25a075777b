// Two dense layers, which go to OpenBLAS, and a GELU and a softmax, which Fuse compiles.
func.func @mlp(%x: tensor<?x32xf32>, %w0: tensor<32x64xf32>, %b0: tensor<64xf32>,
               %w1: tensor<64x10xf32>, %b1: tensor<10xf32>) -> tensor<?x10xf32> {
  %0 = fuse.matmul %x, %w0 : (tensor<?x32xf32>, tensor<32x64xf32>) -> tensor<?x64xf32>
  %1 = fuse.add %0, %b0 : (tensor<?x64xf32>, tensor<64xf32>) -> tensor<?x64xf32>
  %2 = fuse.gelu %1 : (tensor<?x64xf32>) -> tensor<?x64xf32>
  %3 = fuse.matmul %2, %w1 : (tensor<?x64xf32>, tensor<64x10xf32>) -> tensor<?x10xf32>
  %4 = fuse.add %b1, %3 : (tensor<10xf32>, tensor<?x10xf32>) -> tensor<?x10xf32>
  %5 = fuse.softmax %4 {axis = -1} : (tensor<?x10xf32>) -> tensor<?x10xf32>
  return %5 : tensor<?x10xf32>
}
