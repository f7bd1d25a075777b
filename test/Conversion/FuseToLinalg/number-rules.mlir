// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-fold-constants | FileCheck %s

// The scalar bodies at the edges of their ranges, evaluated by constant folding.

// CHECK-LABEL: func @div(
// CHECK-NEXT{LITERAL}: arith.constant dense<[3, -3, 0, -128, -9]>
// CHECK-NEXT: return
func.func @div() -> tensor<5xi8> {
  %a = arith.constant dense<[7, -7, 5, -128, 9]> : tensor<5xi8>
  %b = arith.constant dense<[2, 2, 0, -1, -1]> : tensor<5xi8>
  %0 = fuse.div %a, %b : (tensor<5xi8>, tensor<5xi8>) -> tensor<5xi8>
  return %0 : tensor<5xi8>
}

// CHECK-LABEL: func @div_unsigned(
// CHECK-NEXT: arith.constant dense<[66, 1, 0]>
func.func @div_unsigned() -> tensor<3xui8> {
  %a = arith.constant dense<[200, 255, 5]> : tensor<3xui8>
  %b = arith.constant dense<[3, 255, 0]> : tensor<3xui8>
  %0 = fuse.div %a, %b : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// CHECK-LABEL: func @pow(
// CHECK-NEXT{LITERAL}: arith.constant dense<[81, -8, 1, 0, -1, 1, 0, 0]>
// CHECK-NEXT: return
func.func @pow() -> tensor<8xi32> {
  %a = arith.constant dense<[3, -2, 0, 2, -1, 1, 0, 2]> : tensor<8xi32>
  %b = arith.constant dense<[4, 3, 0, -1, -3, -5, -1, 32]> : tensor<8xi32>
  %0 = fuse.pow %a, %b : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: func @abs(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-128, 3]>
// CHECK-NEXT: return
func.func @abs() -> tensor<2xi8> {
  %a = arith.constant dense<[-128, -3]> : tensor<2xi8>
  %0 = fuse.abs %a : (tensor<2xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: func @add_booleans(
// CHECK-NEXT{LITERAL}: arith.constant dense<[true, true, false]>
// CHECK-NEXT: return
func.func @add_booleans() -> tensor<3xi1> {
  %a = arith.constant dense<[true, true, false]> : tensor<3xi1>
  %b = arith.constant dense<[true, false, false]> : tensor<3xi1>
  %0 = fuse.add %a, %b : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func @compare_unsigned(
// CHECK-NEXT{LITERAL}: arith.constant dense<[true, false]>
// CHECK-NEXT: return
func.func @compare_unsigned() -> tensor<2xi1> {
  %a = arith.constant dense<[200, 1]> : tensor<2xui8>
  %b = arith.constant dense<100> : tensor<ui8>
  %0 = fuse.compare gt, %a, %b : (tensor<2xui8>, tensor<ui8>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// CHECK-LABEL: func @compare_nan(
// CHECK-NEXT{LITERAL}: arith.constant dense<[true, false]>
// CHECK-NEXT: return
func.func @compare_nan() -> tensor<2xi1> {
  %a = arith.constant dense<[0x7FC00000, 1.0]> : tensor<2xf32>
  %b = arith.constant dense<1.0> : tensor<f32>
  %0 = fuse.compare ne, %a, %b : (tensor<2xf32>, tensor<f32>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// CHECK-LABEL: func @select(
// CHECK-NEXT{LITERAL}: arith.constant dense<[1, 3]>
// CHECK-NEXT: return
func.func @select() -> tensor<2xi64> {
  %a = arith.constant dense<[true, false]> : tensor<2xi1>
  %b = arith.constant dense<1> : tensor<i64>
  %c = arith.constant dense<[2, 3]> : tensor<2xi64>
  %0 = fuse.select %a, %b, %c : (tensor<2xi1>, tensor<i64>, tensor<2xi64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: func @saturate(
// CHECK-NEXT{LITERAL}: arith.constant dense<[127, -128, -1, 127, 127, 0]>
// CHECK-NEXT: return
func.func @saturate() -> tensor<6xi8> {
  %a = arith.constant dense<[300.7, -300.7, -1.9, 127.9, 0x7F800000, 0x7FC00000]> : tensor<6xf32>
  %0 = fuse.cast %a : (tensor<6xf32>) -> tensor<6xi8>
  return %0 : tensor<6xi8>
}

// CHECK-LABEL: func @saturate_i32(
// CHECK-NEXT{LITERAL}: arith.constant dense<[2147483647, 2147483520, -2147483648]>
// CHECK-NEXT: return
func.func @saturate_i32() -> tensor<3xi32> {
  %a = arith.constant dense<[2147483648.0, 2147483520.0, -3.0e9]> : tensor<3xf32>
  %0 = fuse.cast %a : (tensor<3xf32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func @saturate_i64(
// CHECK-NEXT{LITERAL}: arith.constant dense<[9223372036854775807, -9223372036854775808]>
// CHECK-NEXT: return
func.func @saturate_i64() -> tensor<2xi64> {
  %a = arith.constant dense<[1.0e19, -1.0e19]> : tensor<2xf64>
  %0 = fuse.cast %a : (tensor<2xf64>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// CHECK-LABEL: func @to_boolean(
// CHECK-NEXT{LITERAL}: arith.constant dense<[true, false, true]>
// CHECK-NEXT: return
func.func @to_boolean() -> tensor<3xi1> {
  %a = arith.constant dense<[0.5, -0.0, 0x7FC00000]> : tensor<3xf32>
  %0 = fuse.cast %a : (tensor<3xf32>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func @even_to_boolean(
// CHECK-NEXT{LITERAL}: arith.constant dense<[true, false]>
// CHECK-NEXT: return
func.func @even_to_boolean() -> tensor<2xi1> {
  %a = arith.constant dense<[2, 0]> : tensor<2xi32>
  %0 = fuse.cast %a : (tensor<2xi32>) -> tensor<2xi1>
  return %0 : tensor<2xi1>
}

// CHECK-LABEL: func @from_boolean(
// CHECK-NEXT{LITERAL}: arith.constant dense<[1.000000e+00, 0.000000e+00]>
// CHECK-NEXT: return
func.func @from_boolean() -> tensor<2xf16> {
  %a = arith.constant dense<[true, false]> : tensor<2xi1>
  %0 = fuse.cast %a : (tensor<2xi1>) -> tensor<2xf16>
  return %0 : tensor<2xf16>
}

// CHECK-LABEL: func @from_unsigned(
// CHECK-NEXT{LITERAL}: arith.constant dense<[200, 1]>
// CHECK-NEXT: return
func.func @from_unsigned() -> tensor<2xi32> {
  %a = arith.constant dense<[200, 1]> : tensor<2xui8>
  %0 = fuse.cast %a : (tensor<2xui8>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func @to_half(
// CHECK-NEXT{LITERAL}: arith.constant dense<[2.048000e+03, 2.052000e+03, 6.550400e+04, 0x7C00, 5.960460e-08, -0.000000e+00, 0x7E00]>
// CHECK-NEXT: return
func.func @to_half() -> tensor<7xf16> {
  %a = arith.constant dense<[2049.0, 2051.0, 65519.0, 65520.0, 4.0e-8, -1.0e-9, 0x7FC00000]> : tensor<7xf32>
  %0 = fuse.cast %a : (tensor<7xf32>) -> tensor<7xf16>
  return %0 : tensor<7xf16>
}

// CHECK-LABEL: func @half_to_bfloat(
// CHECK-NEXT{LITERAL}: arith.constant dense<[2.560000e+02, 2.600000e+02, 0xFF80]>
// CHECK-NEXT: return
func.func @half_to_bfloat() -> tensor<3xbf16> {
  %a = arith.constant dense<[257.0, 259.0, 0xFC00]> : tensor<3xf16>
  %0 = fuse.cast %a : (tensor<3xf16>) -> tensor<3xbf16>
  return %0 : tensor<3xbf16>
}

// CHECK-LABEL: func @round(
// CHECK-NEXT{LITERAL}: arith.constant dense<[0.000000e+00, 2.000000e+00, -2.000000e+00]>
// CHECK-NEXT: return
func.func @round() -> tensor<3xf32> {
  %a = arith.constant dense<[0.5, 1.5, -2.5]> : tensor<3xf32>
  %0 = fuse.round %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @relu(
// CHECK-NEXT{LITERAL}: arith.constant dense<[0.000000e+00, 0x7FC00000]>
// CHECK-NEXT: return
func.func @relu() -> tensor<2xf32> {
  %a = arith.constant dense<[-1.0, 0x7FC00000]> : tensor<2xf32>
  %0 = fuse.relu %a : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @sigmoid(
// CHECK-NEXT{LITERAL}: arith.constant dense<[0.000000e+00, 5.000000e-01, 1.000000e+00]>
// CHECK-NEXT: return
func.func @sigmoid() -> tensor<3xf32> {
  %a = arith.constant dense<[-1.0e20, 0.0, 1.0e20]> : tensor<3xf32>
  %0 = fuse.sigmoid %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @gelu(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-0.000000e+00, 0.000000e+00, 1.000000e+20]>
// CHECK-NEXT: return
func.func @gelu() -> tensor<3xf32> {
  %a = arith.constant dense<[-1.0e20, 0.0, 1.0e20]> : tensor<3xf32>
  %0 = fuse.gelu %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @gelu_tanh(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-0.000000e+00, 0.000000e+00, 1.000000e+20]>
// CHECK-NEXT: return
func.func @gelu_tanh() -> tensor<3xf32> {
  %a = arith.constant dense<[-1.0e20, 0.0, 1.0e20]> : tensor<3xf32>
  %0 = fuse.gelu_tanh %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @silu(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-0.000000e+00, 0.000000e+00, 1.000000e+20]>
// CHECK-NEXT: return
func.func @silu() -> tensor<3xf32> {
  %a = arith.constant dense<[-1.0e20, 0.0, 1.0e20]> : tensor<3xf32>
  %0 = fuse.silu %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func @hardswish(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-0.000000e+00, 0.000000e+00, 1.000000e+20]>
// CHECK-NEXT: return
func.func @hardswish() -> tensor<3xf32> {
  %a = arith.constant dense<[-1.0e20, 0.0, 1.0e20]> : tensor<3xf32>
  %0 = fuse.hardswish %a : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
