// Rows of bytes with a scale for each block, and weights in each format.
!x = tensor<?x192xf32>
!w = tensor<192x37xf32>
!y = tensor<?x37xf32>
!s = tensor<3x37xf32>
func.func @blocks(%bytes: tensor<?x192xi8> {fuse.size_names = ["m"]}, %unsigned: tensor<?x192xui8> {fuse.size_names = ["m"]},
                  %row_scales: tensor<?x3xf32> {fuse.size_names = ["m"]}) -> (!y, !y, !y, !y, !y, !y, !y) {
  %x = fuse.dequantize %bytes, %row_scales {blocks = array<i64: 1, 64>} : (tensor<?x192xi8>, tensor<?x3xf32>) -> !x
  %u = fuse.dequantize %unsigned, %row_scales {blocks = array<i64: 1, 64>} : (tensor<?x192xui8>, tensor<?x3xf32>) -> !x
  %scales = arith.constant dense<"0xRANDOM<111>"> : !s

  %q0 = arith.constant dense<"0xBITS4<7104>"> : tensor<192x37xi4>
  %w0 = fuse.dequantize %q0, %scales {blocks = array<i64: 64, 1>} : (tensor<192x37xi4>, !s) -> !w
  %signed = fuse.matmul %x, %w0 : (!x, !w) -> !y
  %unsigned_rows = fuse.matmul %u, %w0 : (!x, !w) -> !y

  %q1 = arith.constant dense<"0xBITS4<7104>"> : tensor<192x37xui4>
  %z1 = arith.constant dense<"0xBITS4<111>"> : tensor<3x37xui4>
  %w1 = fuse.dequantize %q1, %scales, %z1 {blocks = array<i64: 64, 1>} : (tensor<192x37xui4>, !s, tensor<3x37xui4>) -> !w
  %zeros = fuse.matmul %x, %w1 : (!x, !w) -> !y

  %q2 = arith.constant dense<"0xBITS2<7104>"> : tensor<192x37xui2>
  %w2 = fuse.dequantize %q2, %scales {blocks = array<i64: 64, 1>} : (tensor<192x37xui2>, !s) -> !w
  %two_bits = fuse.matmul %x, %w2 : (!x, !w) -> !y

  %q3 = arith.constant dense<"0xBITS8<7104>"> : tensor<192x37xi8>
  %w3 = fuse.dequantize %q3, %scales {blocks = array<i64: 64, 1>} : (tensor<192x37xi8>, !s) -> !w
  %eight_bits = fuse.matmul %x, %w3 : (!x, !w) -> !y

  %q4 = arith.constant dense<"0xBITS8<7104>"> : tensor<192x37xui8>
  %z4 = arith.constant dense<128> : tensor<ui8>
  %w4 = fuse.dequantize %q4, %scales, %z4 {blocks = array<i64: 64, 1>} : (tensor<192x37xui8>, !s, tensor<ui8>) -> !w
  %centered = fuse.matmul %x, %w4 : (!x, !w) -> !y

  // The largest sums: no step may saturate.
  %least = arith.constant dense<-128> : tensor<i8>
  %low = fuse.min %bytes, %least : (tensor<?x192xi8>, tensor<i8>) -> tensor<?x192xi8>
  %l = fuse.dequantize %low, %row_scales {blocks = array<i64: 1, 64>} : (tensor<?x192xi8>, tensor<?x3xf32>) -> !x
  %q5 = arith.constant dense<15> : tensor<192x37xui4>
  %w5 = fuse.dequantize %q5, %scales {blocks = array<i64: 64, 1>} : (tensor<192x37xui4>, !s) -> !w
  %extreme = fuse.matmul %l, %w5 : (!x, !w) -> !y

  return %signed, %unsigned_rows, %zeros, %two_bits, %eight_bits, %centered, %extreme : !y, !y, !y, !y, !y, !y, !y
}
