// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @from_f32(
    %x: tensor<9xf32> {check.is = "2.9 -2.9 -0 200 -200 3e9 -1e30 inf nan"}) {
  %0 = fuse.cast %x {check.is = "2 -2 0 127 -128 127 -128 127 0"} : (tensor<9xf32>) -> tensor<9xi8>
  %1 = fuse.cast %x {check.is = "2 0 0 200 0 255 0 255 0"} : (tensor<9xf32>) -> tensor<9xui8>
  %2 = fuse.cast %x {check.is = "2 -2 0 200 -200 2147483647 -2147483648 2147483647 0"}
      : (tensor<9xf32>) -> tensor<9xi32>
  %3 = fuse.cast %x {check.is = "2 -2 0 200 -200 3000000000 -9223372036854775808 9223372036854775807 0"}
      : (tensor<9xf32>) -> tensor<9xi64>
  %4 = fuse.cast %x {check.is = "1 1 0 1 1 1 1 1 1"} : (tensor<9xf32>) -> tensor<9xi1>
  return
}

func.func @from_f64(
    %x: tensor<9xf64> {check.is = "2.9 -2.9 -0 200 -200 3e9 -1e30 inf nan"}) {
  %0 = fuse.cast %x {check.is = "2 -2 0 127 -128 127 -128 127 0"} : (tensor<9xf64>) -> tensor<9xi8>
  %1 = fuse.cast %x {check.is = "2 0 0 200 0 255 0 255 0"} : (tensor<9xf64>) -> tensor<9xui8>
  %2 = fuse.cast %x {check.is = "2 -2 0 200 -200 2147483647 -2147483648 2147483647 0"}
      : (tensor<9xf64>) -> tensor<9xi32>
  %3 = fuse.cast %x {check.is = "2 -2 0 200 -200 3000000000 -9223372036854775808 9223372036854775807 0"}
      : (tensor<9xf64>) -> tensor<9xi64>
  %4 = fuse.cast %x {check.is = "1 1 0 1 1 1 1 1 1"} : (tensor<9xf64>) -> tensor<9xi1>
  return
}

func.func @from_narrow(
    %h: tensor<4xf16> {check.is = "65504 -inf nan 0x1p-24"},
    %b: tensor<3xbf16> {check.is = "0x1p40 -1.5 0x1p-133"}) {
  %0 = fuse.cast %h {check.is = "65504 -2147483648 0 0"} : (tensor<4xf16>) -> tensor<4xi32>
  %1 = fuse.cast %h {check.is = "65504 -inf nan 0x1p-24"} : (tensor<4xf16>) -> tensor<4xf64>
  %2 = fuse.cast %h {check.is = "65536 -inf nan 0x1p-24"} : (tensor<4xf16>) -> tensor<4xbf16>
  %3 = fuse.cast %b {check.is = "inf -1.5 0"} : (tensor<3xbf16>) -> tensor<3xf16>
  %4 = fuse.cast %b {check.is = "0x1p40 -1.5 0x1p-133"} : (tensor<3xbf16>) -> tensor<3xf32>
  %5 = fuse.cast %b {check.is = "1099511627776 -1 0"} : (tensor<3xbf16>) -> tensor<3xi64>
  return
}

func.func @to_narrow(
    %x: tensor<8xf32> {check.is = "2049 2051 257 259 65519 65520 0x1p-25 nan"},
    %d: tensor<3xf64> {check.is = "2049.000000001 257.000000001 1e300"}) {
  %0 = fuse.cast %x {check.is = "2048 2052 257 259 65504 inf 0 nan"}
      : (tensor<8xf32>) -> tensor<8xf16>
  %1 = fuse.cast %x {check.is = "2048 2048 256 260 65536 65536 0x1p-25 nan"}
      : (tensor<8xf32>) -> tensor<8xbf16>
  // Rounding to f32 first would make ties of these.
  %2 = fuse.cast %d {check.is = "2050 257 inf"} : (tensor<3xf64>) -> tensor<3xf16>
  %3 = fuse.cast %d {check.is = "2048 258 inf"} : (tensor<3xf64>) -> tensor<3xbf16>
  %4 = fuse.cast %d {check.is = "2049 257 inf"} : (tensor<3xf64>) -> tensor<3xf32>
  return
}

func.func @from_integers(
    %s: tensor<3xi8> {check.is = "-1 -128 0"},
    %u: tensor<2xui8> {check.is = "255 128"},
    %w: tensor<3xi32> {check.is = "256 -129 16777217"},
    %l: tensor<2xi64> {check.is = "4294967296 9223372036854775807"},
    %flags: tensor<2xi1> {check.is = "0 1"}) {
  %0 = fuse.cast %s {check.is = "255 128 0"} : (tensor<3xi8>) -> tensor<3xui8>
  %1 = fuse.cast %s {check.is = "-1 -128 0"} : (tensor<3xi8>) -> tensor<3xi64>
  %2 = fuse.cast %s {check.is = "-1 -128 0"} : (tensor<3xi8>) -> tensor<3xf16>
  %3 = fuse.cast %u {check.is = "-1 -128"} : (tensor<2xui8>) -> tensor<2xi8>
  %4 = fuse.cast %u {check.is = "255 128"} : (tensor<2xui8>) -> tensor<2xi32>
  %5 = fuse.cast %u {check.is = "255 128"} : (tensor<2xui8>) -> tensor<2xbf16>
  %6 = fuse.cast %w {check.is = "0 127 1"} : (tensor<3xi32>) -> tensor<3xi8>
  %7 = fuse.cast %w {check.is = "1 1 1"} : (tensor<3xi32>) -> tensor<3xi1>
  %8 = fuse.cast %w {check.is = "256 -129 16777216"} : (tensor<3xi32>) -> tensor<3xf32>
  %9 = fuse.cast %w {check.is = "256 -129 inf"} : (tensor<3xi32>) -> tensor<3xf16>
  %10 = fuse.cast %l {check.is = "0 -1"} : (tensor<2xi64>) -> tensor<2xi32>
  %11 = fuse.cast %l {check.is = "0x1p32 0x1p63"} : (tensor<2xi64>) -> tensor<2xf64>
  %12 = fuse.cast %flags {check.is = "0 1"} : (tensor<2xi1>) -> tensor<2xi8>
  %13 = fuse.cast %flags {check.is = "0 1"} : (tensor<2xi1>) -> tensor<2xf32>
  return
}

// A cast through an integer type is no rounding that fusion may remove.
func.func @round_trips(
    %x: tensor<3xf32> {check.is = "1.75 300 nan"},
    %w: tensor<2xi32> {check.is = "257 -1"}) {
  %0 = fuse.cast %x : (tensor<3xf32>) -> tensor<3xi8>
  %1 = fuse.cast %0 {check.is = "1 127 0"} : (tensor<3xi8>) -> tensor<3xf32>
  %2 = fuse.cast %w : (tensor<2xi32>) -> tensor<2xui8>
  %3 = fuse.cast %2 {check.is = "1 255"} : (tensor<2xui8>) -> tensor<2xi32>
  return
}
