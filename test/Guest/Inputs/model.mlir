func.func @NAME(%x: tensor<?x12xf16>, %image: tensor<1x3x6x6xf32>, %filter: tensor<4x3x3x3xf32>)
    -> (tensor<?x20xf16>, tensor<1x4x6x6xf32>) {
  %c = arith.constant dense<0.5> : tensor<20x12xf16>
  %e = fuse.exp %c : (tensor<20x12xf16>) -> tensor<20x12xf16>
  %w = fuse.transpose %e {permutation = array<i64: 1, 0>} : (tensor<20x12xf16>) -> tensor<12x20xf16>
  %0 = fuse.matmul %x, %w : (tensor<?x12xf16>, tensor<12x20xf16>) -> tensor<?x20xf16>
  %1 = fuse.tanh %0 : (tensor<?x20xf16>) -> tensor<?x20xf16>
  %2 = fuse.softmax %1 {axis = -1} : (tensor<?x20xf16>) -> tensor<?x20xf16>
  %3 = fuse.conv2d %image, %filter {padding = array<i64: 1, 1, 1, 1>}
      : (tensor<1x3x6x6xf32>, tensor<4x3x3x3xf32>) -> tensor<1x4x6x6xf32>
  return %2, %3 : tensor<?x20xf16>, tensor<1x4x6x6xf32>
}
