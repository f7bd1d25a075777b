// Weights in each place and layout. All but the last two gemms share one resource.
func.func @layouts(%x: tensor<?x45xf32>, %row: tensor<1x70xf32>, %y: tensor<70x37xf32>,
                   %batch: tensor<5x3x18xf32>, %image: tensor<1x14x9x9xf32>, %half: tensor<9x45xf16>)
    -> (tensor<?x70xf32>, tensor<1x45xf32>, tensor<45x37xf32>, tensor<5x3x35xf32>,
        tensor<1x25x7x7xf32>, tensor<9x70xf32>, tensor<1x14x7x7xf32>, tensor<?xf32>) {
  %w = arith.constant dense_resource<w> : tensor<45x70xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x45xf32>, tensor<45x70xf32>) -> tensor<?x70xf32>
  %right = fuse.tanh %0 : (tensor<?x70xf32>) -> tensor<?x70xf32>

  %t = fuse.transpose %w {permutation = array<i64: 1, 0>} : (tensor<45x70xf32>) -> tensor<70x45xf32>
  %transposed = fuse.matmul %row, %t : (tensor<1x70xf32>, tensor<70x45xf32>) -> tensor<1x45xf32>

  %left = fuse.matmul %w, %y : (tensor<45x70xf32>, tensor<70x37xf32>) -> tensor<45x37xf32>

  %stack = fuse.reshape %w : (tensor<45x70xf32>) -> tensor<5x18x35xf32>
  %batched = fuse.matmul %batch, %stack : (tensor<5x3x18xf32>, tensor<5x18x35xf32>) -> tensor<5x3x35xf32>

  %filters = fuse.reshape %w : (tensor<45x70xf32>) -> tensor<25x14x3x3xf32>
  %conv = fuse.conv2d %image, %filters : (tensor<1x14x9x9xf32>, tensor<25x14x3x3xf32>) -> tensor<1x25x7x7xf32>

  %w16 = fuse.cast %w : (tensor<45x70xf32>) -> tensor<45x70xf16>
  %halves = fuse.matmul %half, %w16 : (tensor<9x45xf16>, tensor<45x70xf16>) -> tensor<9x70xf32>

  %taps = arith.constant dense<"0xRANDOM<126>"> : tensor<14x1x3x3xf32>
  %depthwise = fuse.conv2d %image, %taps {groups = 14} : (tensor<1x14x9x9xf32>, tensor<14x1x3x3xf32>) -> tensor<1x14x7x7xf32>

  %splat = arith.constant dense<0.3> : tensor<45xf32>
  %vector = fuse.matmul %x, %splat : (tensor<?x45xf32>, tensor<45xf32>) -> tensor<?xf32>

  return %right, %transposed, %left, %batched, %conv, %halves, %depthwise, %vector
      : tensor<?x70xf32>, tensor<1x45xf32>, tensor<45x37xf32>, tensor<5x3x35xf32>,
        tensor<1x25x7x7xf32>, tensor<9x70xf32>, tensor<1x14x7x7xf32>, tensor<?xf32>
}

{-# dialect_resources: {builtin: {w: "0x04000000RANDOM<3150>"}} #-}
