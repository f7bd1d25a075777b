func.func @depthwise(%x: tensor<2x37x5x?xELEMENT>, %w: tensor<37x1x3x2xELEMENT>) -> tensor<2x37x3x?xSUM> {
  %0 = fuse.conv2d %x, %w {groups = 37, strides = array<i64: 2, 1>, padding = array<i64: 1, 1, 1, 0>}
      : (tensor<2x37x5x?xELEMENT>, tensor<37x1x3x2xELEMENT>) -> tensor<2x37x3x?xSUM>
  %1 = fuse.relu %0 : (tensor<2x37x3x?xSUM>) -> tensor<2x37x3x?xSUM>
  return %1 : tensor<2x37x3x?xSUM>
}
