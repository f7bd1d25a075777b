// RUN: fuse-literal-test %s --cpu=%host_cpus

func.func @ranks(
    %a: tensor<2x3xf32> {check.is = "1 2 3, 4 5 6"},
    %b: tensor<3x2xf32> {check.is = "7 8, 9 10, 11 12"},
    %v: tensor<3xf32> {check.is = "1 0 -2"}) {
  %0 = fuse.matmul %a, %b {check.is = "58 64, 139 154"}
      : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  %1 = fuse.matmul %a, %v {check.is = "-5 -8"} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  %2 = fuse.matmul %v, %b {check.is = "-15 -16"} : (tensor<3xf32>, tensor<3x2xf32>) -> tensor<2xf32>
  %3 = fuse.matmul %v, %v {check.is = "5"} : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  return
}

func.func @batches(
    %a: tensor<2x1x1x2xf32> {check.is = "1 2, 3 4"},
    %b: tensor<3x2x1xf32> {check.is = "1 0, 0 1, 10 1"},
    %v: tensor<2xf32> {check.is = "1 -1"}) {
  %0 = fuse.matmul %a, %b {check.is = "1 2 12, 3 4 34"}
      : (tensor<2x1x1x2xf32>, tensor<3x2x1xf32>) -> tensor<2x3x1x1xf32>
  %1 = fuse.matmul %v, %b {check.is = "1 -1 9"}
      : (tensor<2xf32>, tensor<3x2x1xf32>) -> tensor<3x1xf32>
  return
}

func.func @square_transposes(
    %a: tensor<2x2xf32> {check.is = "1 2, 3 4"},
    %b: tensor<2x2xf32> {check.is = "5 6, 7 8"}) {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = fuse.matmul %a, %b {check.is = "19 22, 43 50"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = fuse.matmul %0, %b {check.is = "26 30, 38 44"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %4 = fuse.matmul %a, %1 {check.is = "17 23, 39 53"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %5 = fuse.matmul %0, %1 {check.is = "23 31, 34 46"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// A sum of no terms is 0, and the epilogue still runs.
func.func @empty(
    %a: tensor<2x0xf32> {check.is = ""},
    %b: tensor<0x2xf32> {check.is = ""},
    %bias: tensor<2xf32> {check.is = "-1 3"}) {
  %0 = fuse.matmul %a, %b : (tensor<2x0xf32>, tensor<0x2xf32>) -> tensor<2x2xf32>
  %1 = fuse.add %0, %bias {check.is = "-1 3, -1 3"}
      : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %2 = fuse.matmul %b, %a {check.is = ""} : (tensor<0x2xf32>, tensor<2x0xf32>) -> tensor<0x0xf32>
  return
}

func.func @nan_and_inf(
    %a: tensor<3x2xf32> {check.is = "nan 1, inf 1, 1 1"},
    %b: tensor<2x3xf32> {check.is = "1 0 -1, 1 1 inf"}) {
  %0 = fuse.matmul %a, %b {check.is = "nan nan nan, inf nan nan, 2 1 inf"}
      : (tensor<3x2xf32>, tensor<2x3xf32>) -> tensor<3x3xf32>
  return
}

func.func @accumulators(
    %h: tensor<4xf16> {check.is = "2048 1 1 -2048"},
    %ones: tensor<4xf16> {check.is = "1 1 1 1"},
    %b: tensor<4xbf16> {check.is = "256 1 1 -256"},
    %large: tensor<2xf16> {check.is = "60000 60000"},
    %d: tensor<2xf64> {check.is = "1 0x1p-40"},
    %f: tensor<2xf32> {check.is = "70000 -69999"},
    %g: tensor<2xf32> {check.is = "1 1"}) {
  // A sum in the narrow type would lose the ones.
  %0 = fuse.matmul %h, %ones {check.is = "2"} : (tensor<4xf16>, tensor<4xf16>) -> tensor<f16>
  %1 = fuse.matmul %b, %ones {check.is = "2"} : (tensor<4xbf16>, tensor<4xf16>) -> tensor<bf16>
  %2 = fuse.matmul %large, %large {check.is = "inf"} : (tensor<2xf16>, tensor<2xf16>) -> tensor<f16>
  %3 = fuse.matmul %large, %g {check.is = "120000"} : (tensor<2xf16>, tensor<2xf32>) -> tensor<f32>
  %4 = fuse.matmul %d, %g {check.is = "0x1.0000000001p0"}
      : (tensor<2xf64>, tensor<2xf32>) -> tensor<f64>
  // Operands are not narrowed to the result's type.
  %5 = fuse.matmul %f, %g {check.is = "1"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<f16>
  return
}

func.func @integers(
    %s: tensor<4xi8> {check.is = "-128 -128 127 -128"},
    %u: tensor<4xui8> {check.is = "255 255 255 200"},
    %w: tensor<2xi32> {check.is = "65536 3"},
    %l: tensor<2xi64> {check.is = "4294967297 1"}) {
  %0 = fuse.matmul %s, %s {check.is = "65281"} : (tensor<4xi8>, tensor<4xi8>) -> tensor<i32>
  %1 = fuse.matmul %u, %u {check.is = "235075"} : (tensor<4xui8>, tensor<4xui8>) -> tensor<i32>
  %2 = fuse.matmul %u, %s {check.is = "-58495"} : (tensor<4xui8>, tensor<4xi8>) -> tensor<i32>
  %3 = fuse.matmul %s, %u {check.is = "-58495"} : (tensor<4xi8>, tensor<4xui8>) -> tensor<f32>
  %4 = fuse.matmul %s, %s {check.is = "1"} : (tensor<4xi8>, tensor<4xi8>) -> tensor<i8>
  %5 = fuse.matmul %w, %w {check.is = "9"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<i32>
  %6 = fuse.matmul %w, %w {check.is = "4294967305"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<i64>
  %7 = fuse.matmul %l, %w {check.is = "281474976776195"}
      : (tensor<2xi64>, tensor<2xi32>) -> tensor<i64>
  return
}
