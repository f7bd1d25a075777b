// A dense layer, gelu(x @ transpose(weight) + bias), which becomes one kernel.
func.func @layer(%x: tensor<64x256xf32>, %weight: tensor<512x256xf32>,
                 %bias: tensor<512xf32>) -> tensor<64x512xf32> {
  %transposed = fuse.transpose %weight {permutation = array<i64: 1, 0>}
      : (tensor<512x256xf32>) -> tensor<256x512xf32>
  %product = fuse.matmul %x, %transposed
      : (tensor<64x256xf32>, tensor<256x512xf32>) -> tensor<64x512xf32>
  %biased = fuse.add %product, %bias
      : (tensor<64x512xf32>, tensor<512xf32>) -> tensor<64x512xf32>
  %y = fuse.gelu %biased : (tensor<64x512xf32>) -> tensor<64x512xf32>
  return %y : tensor<64x512xf32>
}
