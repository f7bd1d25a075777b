// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @ties_and_limits(
    %x: tensor<9xf32> {check.is = "1 3 5 -1 -3 253 1e9 -inf nan"},
    %scale: tensor<f32> {check.is = "2"},
    %zero: tensor<i8> {check.is = "1"},
    %middle: tensor<ui4> {check.is = "8"}) {
  %0 = fuse.quantize %x, %scale, %zero {check.is = "1 3 3 1 -1 127 127 -128 -128"}
      : (tensor<9xf32>, tensor<f32>, tensor<i8>) -> tensor<9xi8>
  %1 = fuse.quantize %x, %scale {check.is = "0 2 2 0 0 126 65535 0 0"} : (tensor<9xf32>, tensor<f32>) -> tensor<9xui16>
  %2 = fuse.quantize %x, %scale, %middle {check.is = "8 10 10 8 6 15 15 0 0"}
      : (tensor<9xf32>, tensor<f32>, tensor<ui4>) -> tensor<9xui4>
  %3 = fuse.quantize %x, %scale {check.is = "0 1 1 0 -2 1 1 -2 -2"} : (tensor<9xf32>, tensor<f32>) -> tensor<9xi2>
  return
}

func.func @axes_and_blocks(
    %q: tensor<2x3xi4> {check.is = "-8 7 1 2 -3 4"},
    %rows: tensor<2x1xf32> {check.is = "0.5 2"},
    %columns: tensor<3xi4> {check.is = "7 -8 0"},
    %blocks: tensor<2x2xf16> {check.is = "1 2 4 8"},
    %fraction: tensor<f32> {check.is = "0.25"}) {
  %0 = fuse.dequantize %q, %rows, %columns {check.is = "-7.5 7.5 0.5 -10 10 8"}
      : (tensor<2x3xi4>, tensor<2x1xf32>, tensor<3xi4>) -> tensor<2x3xf32>
  // The last block is short.
  %1 = fuse.dequantize %q, %blocks {blocks = array<i64: 1, 2>, check.is = "-8 7 2 8 -12 32"}
      : (tensor<2x3xi4>, tensor<2x2xf16>) -> tensor<2x3xf16>
  %2 = fuse.quantize %1, %blocks {blocks = array<i64: 1, 2>, check.is = "-8 7 1 2 -3 4"}
      : (tensor<2x3xf16>, tensor<2x2xf16>) -> tensor<2x3xi4>
  %3 = fuse.dequantize %q, %rows, %fraction {check.is = "-4.125 3.375 0.375 3.5 -6.5 7.5"}
      : (tensor<2x3xi4>, tensor<2x1xf32>, tensor<f32>) -> tensor<2x3xf32>
  return
}

func.func @narrow_integers(
    %signed: tensor<3xi4> {check.is = "-8 7 -1"},
    %unsigned: tensor<5xui2> {check.is = "3 0 1 2 3"},
    %words: tensor<2xi16> {check.is = "-32768 32767"}) {
  %0 = fuse.cast %signed {check.is = "-8 7 -1"} : (tensor<3xi4>) -> tensor<3xi32>
  %1 = fuse.cast %unsigned {check.is = "3 0 1 2 3"} : (tensor<5xui2>) -> tensor<5xf32>
  %2 = fuse.add %signed, %signed {check.is = "0 -2 -2"} : (tensor<3xi4>, tensor<3xi4>) -> tensor<3xi4>
  %3 = fuse.cast %words {check.is = "-32768 32767"} : (tensor<2xi16>) -> tensor<2xf32>
  return
}

func.func @product(
    %a: tensor<2x2xui8> {check.is = "255 0 3 130"},
    %b: tensor<2x2xi8> {check.is = "-128 127 5 -6"},
    %scale: tensor<f32> {check.is = "0.5"},
    %za: tensor<ui8> {check.is = "128"},
    %zb: tensor<2xi8> {check.is = "2 -1"}) {
  %x = fuse.dequantize %a, %scale, %za : (tensor<2x2xui8>, tensor<f32>, tensor<ui8>) -> tensor<2x2xf32>
  %w = fuse.dequantize %b, %scale, %zb : (tensor<2x2xi8>, tensor<f32>, tensor<2xi8>) -> tensor<2x2xf32>
  %y = fuse.matmul %x, %w {check.is = "-4223.5 4224 4064 -4002.5"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
