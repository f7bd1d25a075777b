// What the correction for an offset has to cope with.
func.func @bytes(%transposed: tensor<70x19xi8>, %b: tensor<70x200xi8>,
                 %image: tensor<1x20x9x9xi8>, %filters: tensor<24x20x3x3xi8>,
                 %long: tensor<9x140000xui8>)
    -> (tensor<19x200xi32>, tensor<1x24x7x7xi32>, tensor<9x17xi32>) {
  // Rows in panels.
  %a = fuse.transpose %transposed {permutation = array<i64: 1, 0>}
      : (tensor<70x19xi8>) -> tensor<19x70xi8>
  %0 = fuse.matmul %a, %b : (tensor<19x70xi8>, tensor<70x200xi8>) -> tensor<19x200xi32>
  // Several loops of the sum.
  %1 = fuse.conv2d %image, %filters : (tensor<1x20x9x9xi8>, tensor<24x20x3x3xi8>) -> tensor<1x24x7x7xi32>
  // Blocks of K, and sums that wrap, where a saturating form would not.
  %bits = arith.constant dense<255> : tensor<140000x17xi32>
  %most = fuse.cast %bits : (tensor<140000x17xi32>) -> tensor<140000x17xui8>
  %2 = fuse.matmul %long, %most : (tensor<9x140000xui8>, tensor<140000x17xui8>) -> tensor<9x17xi32>
  return %0, %1, %2 : tensor<19x200xi32>, tensor<1x24x7x7xi32>, tensor<9x17xi32>
}
