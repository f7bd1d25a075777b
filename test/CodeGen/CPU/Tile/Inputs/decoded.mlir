// Rows of floats, and weights in each format and place.
!x = tensor<?x96xf32>
!w = tensor<96x37xf32>
!y = tensor<?x37xf32>
func.func @decoded(%x: !x {fuse.size_names = ["m"]}, %short: tensor<?x70xf32> {fuse.size_names = ["m"]},
                   %given: tensor<96x37xi4>, %given_scales: tensor<3x37xf32>, %right: tensor<96x21xf32>)
    -> (!y, !y, !y, !y, !y, !y, !y, tensor<37x21xf32>, !y) {
  %scales = arith.constant dense<"0xRANDOM<111>"> : tensor<3x37xf32>
  %nibbles = arith.constant dense<"0xBITS4<3552>"> : tensor<96x37xi4>
  %w0 = fuse.dequantize %nibbles, %scales {blocks = array<i64: 32, 1>} : (tensor<96x37xi4>, tensor<3x37xf32>) -> !w
  %signed = fuse.matmul %x, %w0 : (!x, !w) -> !y

  %stored = arith.constant dense<"0xBITS4<3552>"> : tensor<37x96xui4>
  %floats = arith.constant dense<"0xRANDOM<222>"> : tensor<37x6xf32>
  %halves = fuse.cast %floats : (tensor<37x6xf32>) -> tensor<37x6xf16>
  %zeros = arith.constant dense<"0xBITS4<222>"> : tensor<37x6xui4>
  %w1 = fuse.dequantize %stored, %halves, %zeros {blocks = array<i64: 1, 16>}
      : (tensor<37x96xui4>, tensor<37x6xf16>, tensor<37x6xui4>) -> tensor<37x96xf32>
  %t1 = fuse.transpose %w1 {permutation = array<i64: 1, 0>} : (tensor<37x96xf32>) -> !w
  %transposed = fuse.matmul %x, %t1 : (!x, !w) -> !y

  %crumbs = arith.constant dense<"0xBITS2<3552>"> : tensor<96x37xui2>
  %middle = arith.constant dense<1.5> : tensor<f32>
  %w2 = fuse.dequantize %crumbs, %scales, %middle {blocks = array<i64: 32, 1>}
      : (tensor<96x37xui2>, tensor<3x37xf32>, tensor<f32>) -> !w
  %two_bits = fuse.matmul %x, %w2 : (!x, !w) -> !y

  %bytes = arith.constant dense<"0xBITS8<3552>"> : tensor<96x37xui8>
  %column_scales = arith.constant dense<"0xRANDOM<37>"> : tensor<37xf32>
  %column_zeros = arith.constant dense<"0xBITS8<37>"> : tensor<37xui8>
  %w3 = fuse.dequantize %bytes, %column_scales, %column_zeros : (tensor<96x37xui8>, tensor<37xf32>, tensor<37xui8>) -> !w
  %by_column = fuse.matmul %x, %w3 : (!x, !w) -> !y

  %words = arith.constant dense<"0xBITS8<7104>"> : tensor<96x37xi16>
  %w4 = fuse.dequantize %words, %scales {blocks = array<i64: 32, 1>} : (tensor<96x37xi16>, tensor<3x37xf32>) -> !w
  %sixteen_bits = fuse.matmul %x, %w4 : (!x, !w) -> !y

  %fewer = arith.constant dense<"0xBITS4<2590>"> : tensor<70x37xi4>
  %w5 = fuse.dequantize %fewer, %scales {blocks = array<i64: 32, 1>} : (tensor<70x37xi4>, tensor<3x37xf32>) -> tensor<70x37xf32>
  %ragged = fuse.matmul %short, %w5 : (tensor<?x70xf32>, tensor<70x37xf32>) -> !y

  %w6 = fuse.dequantize %given, %given_scales {blocks = array<i64: 32, 1>} : (tensor<96x37xi4>, tensor<3x37xf32>) -> !w
  %at_run_time = fuse.matmul %x, %w6 : (!x, !w) -> !y

  %left = fuse.matmul %w1, %right : (tensor<37x96xf32>, tensor<96x21xf32>) -> tensor<37x21xf32>

  %magnitudes = fuse.abs %w0 : (!w) -> !w
  %w7 = fuse.neg %magnitudes : (!w) -> !w
  %no_scale = fuse.matmul %x, %w7 : (!x, !w) -> !y

  return %signed, %transposed, %two_bits, %by_column, %sixteen_bits, %ragged, %at_run_time, %left, %no_scale
      : !y, !y, !y, !y, !y, !y, !y, tensor<37x21xf32>, !y
}
