// RUN: %{fill}0 %s > %t.mlir
// RUN: fuse-opt %t.mlir --fuse-optimize --mlir-elide-elementsattrs-if-larger=4 | FileCheck %s
// RUN: fuse-run %t.mlir --check --entry=both_zero_points
// RUN: fuse-run %t.mlir --check --entry=network
// RUN: fuse-run %t.mlir --check --entry=only_a_scale
// RUN: fuse-run %t.mlir --check --entry=named_linalg
// RUN: fuse-run %t.mlir --check --entry=tosa
// RUN: fuse-run %t.mlir --check --entry=three_channels

// CHECK-LABEL: func @both_zero_points
//       CHECK: fuse.gemm {{.*}} ins(%{{.*}} : tensor<?x40xi8>, tensor<40x9xi8>)
//  CHECK-NEXT: ^bb0(%sum: i32
//   CHECK-NOT: decode_
func.func @both_zero_points(%a: tensor<?x40xui8>, %b: tensor<40x9xi8>, %s: tensor<f32>, %za: tensor<ui8>, %zb: tensor<9xi8>) -> tensor<?x9xf32> {
  %x = fuse.dequantize %a, %s, %za : (tensor<?x40xui8>, tensor<f32>, tensor<ui8>) -> tensor<?x40xf32>
  %w = fuse.dequantize %b, %s, %zb : (tensor<40x9xi8>, tensor<f32>, tensor<9xi8>) -> tensor<40x9xf32>
  %y = fuse.matmul %x, %w : (tensor<?x40xf32>, tensor<40x9xf32>) -> tensor<?x9xf32>
  return %y : tensor<?x9xf32>
}

// CHECK-LABEL: func @might_overflow
//       CHECK: ^bb0(%sum: f32
func.func @might_overflow(%a: tensor<2x40000xui8>, %b: tensor<40000x9xi8>, %s: tensor<f32>) -> tensor<2x9xf32> {
  %x = fuse.dequantize %a, %s : (tensor<2x40000xui8>, tensor<f32>) -> tensor<2x40000xf32>
  %w = fuse.dequantize %b, %s : (tensor<40000x9xi8>, tensor<f32>) -> tensor<40000x9xf32>
  %y = fuse.matmul %x, %w : (tensor<2x40000xf32>, tensor<40000x9xf32>) -> tensor<2x9xf32>
  return %y : tensor<2x9xf32>
}

// CHECK-LABEL: func @only_a_scale
//       CHECK: fuse.gemm {{.*}} ins(%arg0, %arg1 : tensor<3x16xf32>, tensor<16x8xi8>)
//       CHECK:   arith.mulf %sum
//   CHECK-NOT: decode_
func.func @only_a_scale(%x: tensor<3x16xf32>, %q: tensor<16x8xi8>, %s: tensor<8xf32>) -> tensor<3x8xf32> {
  %w = fuse.dequantize %q, %s : (tensor<16x8xi8>, tensor<8xf32>) -> tensor<16x8xf32>
  %y = fuse.matmul %x, %w : (tensor<3x16xf32>, tensor<16x8xf32>) -> tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// A convolution, a depthwise one, and a residual. No image of floats lies
// between them, and padding takes the zero point. Scales are powers of two, so
// that no sum rounds.
// CHECK-LABEL: func @network
//   CHECK-NOT: x6x{{[0-9x]*}}f32>
//       CHECK: tensor.yield %c121_i8
//   CHECK-NOT: x6x{{[0-9x]*}}f32>
//       CHECK: return
!q = tensor<2x20x6x6xui8>
!f = tensor<2x20x6x6xf32>
func.func @network(%image: !q) -> !q {
  %zero = arith.constant dense<121> : tensor<ui8>
  %step = arith.constant dense<0.5> : tensor<f32>
  %small = arith.constant dense<0.0009765625> : tensor<f32>
  %bias = arith.constant dense<"0xRANDOM<20>"> : tensor<20x1x1xf32>
  %q0 = arith.constant dense<"0xBITS8<3600>"> : tensor<20x20x3x3xi8>
  %q1 = arith.constant dense<"0xBITS8<180>"> : tensor<20x1x3x3xi8>
  %w0 = fuse.dequantize %q0, %small : (tensor<20x20x3x3xi8>, tensor<f32>) -> tensor<20x20x3x3xf32>
  %w1 = fuse.dequantize %q1, %small : (tensor<20x1x3x3xi8>, tensor<f32>) -> tensor<20x1x3x3xf32>

  %x = fuse.dequantize %image, %step, %zero : (!q, tensor<f32>, tensor<ui8>) -> !f
  %0 = fuse.conv2d %x, %w0 {padding = array<i64: 1, 1, 1, 1>} : (!f, tensor<20x20x3x3xf32>) -> !f
  %1 = fuse.add %0, %bias : (!f, tensor<20x1x1xf32>) -> !f
  %2 = fuse.relu %1 : (!f) -> !f
  %3 = fuse.quantize %2, %step, %zero : (!f, tensor<f32>, tensor<ui8>) -> !q
  %4 = fuse.dequantize %3, %step, %zero : (!q, tensor<f32>, tensor<ui8>) -> !f
  %5 = fuse.conv2d %4, %w1 {groups = 20, padding = array<i64: 1, 1, 1, 1>} : (!f, tensor<20x1x3x3xf32>) -> !f
  %6 = fuse.quantize %5, %step, %zero : (!f, tensor<f32>, tensor<ui8>) -> !q
  %7 = fuse.dequantize %6, %step, %zero : (!q, tensor<f32>, tensor<ui8>) -> !f
  %8 = fuse.add %7, %4 : (!f, !f) -> !f
  %9 = fuse.quantize %8, %step, %zero : (!f, tensor<f32>, tensor<ui8>) -> !q
  return %9 : !q
}

// CHECK-LABEL: func @named_linalg
//       CHECK: fuse.gemm {{.*}} tensor<5x12xi8>, tensor<12x7xi8>)
//       CHECK: fuse.gemm {{.*}}xi8>, tensor<3x3x4x6xi8>)
func.func @named_linalg(%a: tensor<5x12xi8>, %b: tensor<12x7xi8>, %image: tensor<1x5x5x4xi8>, %filters: tensor<3x3x4x6xi8>)
    -> (tensor<5x7xi32>, tensor<1x3x3x6xi32>) {
  %za = arith.constant -7 : i32
  %zb = arith.constant 300 : i32
  %init = arith.constant dense<0> : tensor<5x7xi32>
  %y = linalg.quantized_matmul ins(%a, %b, %za, %zb : tensor<5x12xi8>, tensor<12x7xi8>, i32, i32) outs(%init : tensor<5x7xi32>) -> tensor<5x7xi32>
  %pixels = arith.constant dense<0> : tensor<1x3x3x6xi32>
  %z = linalg.conv_2d_nhwc_hwcf_q ins(%image, %filters, %za, %zb : tensor<1x5x5x4xi8>, tensor<3x3x4x6xi8>, i32, i32)
      outs(%pixels : tensor<1x3x3x6xi32>) -> tensor<1x3x3x6xi32>
  return %y, %z : tensor<5x7xi32>, tensor<1x3x3x6xi32>
}

// CHECK-LABEL: func @tosa
//       CHECK: fuse.gemm {{.*}}x12xi8>, tensor<{{.*}}12x7xi8>)
func.func @tosa(%a: tensor<2x5x12xi8>, %b: tensor<2x12x7xi8>) -> tensor<2x5x7xi32> {
  %za = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zb = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %a, %b, %za, %zb : (tensor<2x5x12xi8>, tensor<2x12x7xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x5x7xi32>
  return %y : tensor<2x5x7xi32>
}

// Only constant weights get a fourth channel.
// CHECK-LABEL: func @three_channels
//       CHECK: fuse.gemm {{.*}} tensor<{{.*}}5x4x3x3xi8>)
//       CHECK: fuse.gemm {{.*}} tensor<{{.*}}5x3x3x3xi8>)
func.func @three_channels(%image: tensor<1x3x6x6xui8>, %filters: tensor<5x3x3x3xi8>) -> (tensor<1x5x6x6xi32>, tensor<1x5x4x4xi32>) {
  %w = arith.constant dense<"0xBITS8<135>"> : tensor<5x3x3x3xi8>
  %0 = fuse.conv2d %image, %w {padding = array<i64: 1, 1, 1, 1>} : (tensor<1x3x6x6xui8>, tensor<5x3x3x3xi8>) -> tensor<1x5x6x6xi32>
  %1 = fuse.conv2d %image, %filters : (tensor<1x3x6x6xui8>, tensor<5x3x3x3xi8>) -> tensor<1x5x4x4xi32>
  return %0, %1 : tensor<1x5x6x6xi32>, tensor<1x5x4x4xi32>
}
