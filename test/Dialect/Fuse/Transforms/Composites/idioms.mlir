// A pattern matches a formula that is spread over several ops, and a convolution in any layout.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: fuse-opt model.mlir --fuse-merge-composites=patterns=patterns.mlir -o merged.mlir
// RUN: FileCheck %s < merged.mlir
// RUN: bash -ec 'for entry in softmax other_axis log_softmax layer_norm gelu_tanh hardswish shared nhwc depthwise tosa two; do \
// RUN:   fuse-run model.mlir --entry=$entry --output=y.npy; fuse-run merged.mlir --entry=$entry --expect=y.npy; done'

//--- patterns.mlir
!any = tensor<*xf32>
func.func @rows(%x: !any) -> !any {
  %0 = fuse.softmax %x {axis = 1} : (!any) -> !any
  return %0 : !any
}
func.func @log_rows(%x: !any) -> !any {
  %0 = fuse.log_softmax %x {axis = 1} : (!any) -> !any
  return %0 : !any
}
func.func @norm(%x: !any, %scale: !any, %bias: !any) -> !any {
  %0 = fuse.layer_norm %x, %scale, %bias {epsilon = 1.0e-5 : f32} : (!any, !any, !any) -> !any
  return %0 : !any
}
func.func @fast_gelu(%x: !any) -> !any {
  %0 = fuse.gelu_tanh %x : (!any) -> !any
  return %0 : !any
}
func.func @hard(%x: !any) -> !any {
  %0 = fuse.hardswish %x : (!any) -> !any
  return %0 : !any
}
func.func @conv_relu(%x: !any, %w: !any, %b: !any) -> !any {
  %0 = fuse.conv2d %x, %w : (!any, !any) -> !any
  %1 = fuse.add %0, %b : (!any, !any) -> !any
  %2 = fuse.relu %1 : (!any) -> !any
  return %2 : !any
}
func.func @both(%x: !any) -> (!any, !any) {
  %0 = fuse.erf %x : (!any) -> !any
  %1 = fuse.abs %0 : (!any) -> !any
  return %0, %1 : !any, !any
}

//--- model.mlir
#each = affine_map<(m, n) -> (m, n)>
#row = affine_map<(m, n) -> (m)>
#kept = affine_map<(m, n) -> (m, 0)>
!t = tensor<4x8xf32>
!r = tensor<4x1xf32>
!one = tensor<1x1xf32>

// As torch-mlir writes it.
// CHECK-LABEL: func.func @softmax(
// CHECK-NEXT:    fuse.composite "rows" %arg0
// CHECK-NEXT:    return
func.func @softmax(%x: !t) -> !t {
  %lowest = arith.constant dense<0xFF800000> : tensor<4xf32>
  %first = arith.constant dense<0> : tensor<4xi64>
  %max:2 = linalg.generic {indexing_maps = [#each, #row, #row], iterator_types = ["parallel", "reduction"]} ins(%x : !t) outs(%lowest, %first : tensor<4xf32>, tensor<4xi64>) {
  ^bb0(%v: f32, %m: f32, %at: i64):
    %i = linalg.index 1 : index
    %here = arith.index_cast %i : index to i64
    %larger = arith.maximumf %v, %m : f32
    %is = arith.cmpf ogt, %v, %m : f32
    %place = arith.select %is, %here, %at : i64
    linalg.yield %larger, %place : f32, i64
  } -> (tensor<4xf32>, tensor<4xi64>)
  %column = tensor.expand_shape %max#0 [[0, 1]] output_shape [4, 1] : tensor<4xf32> into !r
  %empty = tensor.empty() : !t
  %e = linalg.generic {indexing_maps = [#each, #kept, #each], iterator_types = ["parallel", "parallel"]} ins(%x, %column : !t, !r) outs(%empty : !t) {
  ^bb0(%v: f32, %m: f32, %out: f32):
    %d = arith.subf %v, %m : f32
    %p = math.exp %d : f32
    linalg.yield %p : f32
  } -> !t
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %sum = linalg.reduce { arith.addf } ins(%e : !t) outs(%zeros : tensor<4xf32>) dimensions = [1]
  %y = linalg.generic {indexing_maps = [#each, #row, #each], iterator_types = ["parallel", "parallel"]} ins(%e, %sum : !t, tensor<4xf32>) outs(%empty : !t) {
  ^bb0(%v: f32, %s: f32, %out: f32):
    %q = arith.divf %v, %s : f32
    linalg.yield %q : f32
  } -> !t
  return %y : !t
}

// The maximum and the sum run along different axes.
// CHECK-LABEL: func.func @other_axis(
// CHECK-NOT:     fuse.composite
func.func @other_axis(%x: !t) -> !t {
  %m = fuse.reduce_max %x {axis = 0} : (!t) -> tensor<1x8xf32>
  %d = fuse.sub %x, %m : (!t, tensor<1x8xf32>) -> !t
  %e = fuse.exp %d : (!t) -> !t
  %s = fuse.reduce_sum %e {axis = 1} : (!t) -> !r
  %y = fuse.div %e, %s : (!t, !r) -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @log_softmax(
// CHECK-NEXT:    fuse.composite "log_rows" %arg0
// CHECK-NEXT:    return
func.func @log_softmax(%x: !t) -> !t {
  %m = tosa.reduce_max %x {axis = 1 : i32} : (!t) -> !r
  %d = tosa.sub %x, %m : (!t, !r) -> !t
  %e = tosa.exp %d : (!t) -> !t
  %s = tosa.reduce_sum %e {axis = 1 : i32} : (!t) -> !r
  %l = tosa.log %s : (!r) -> !r
  %y = tosa.sub %d, %l : (!t, !r) -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @layer_norm(
// CHECK-NOT:     tosa.
// CHECK:         fuse.composite "norm" %arg0
// CHECK-NEXT:    return
func.func @layer_norm(%x: !t, %scale: tensor<1x8xf32>, %bias: tensor<1x8xf32>) -> !t {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %eighth = "tosa.const"() {values = dense<0.125> : !one} : () -> !one
  %epsilon = "tosa.const"() {values = dense<1.0e-5> : !one} : () -> !one
  %sum = tosa.reduce_sum %x {axis = 1 : i32} : (!t) -> !r
  %mean = tosa.mul %sum, %eighth, %shift : (!r, !one, tensor<1xi8>) -> !r
  %d = tosa.sub %x, %mean : (!t, !r) -> !t
  %square = tosa.mul %d, %d, %shift : (!t, !t, tensor<1xi8>) -> !t
  %squares = tosa.reduce_sum %square {axis = 1 : i32} : (!t) -> !r
  %variance = tosa.mul %squares, %eighth, %shift : (!r, !one, tensor<1xi8>) -> !r
  %padded = tosa.add %variance, %epsilon : (!r, !one) -> !r
  %inverse = tosa.rsqrt %padded : (!r) -> !r
  %unit = tosa.mul %d, %inverse, %shift : (!t, !r, tensor<1xi8>) -> !t
  %scaled = tosa.mul %unit, %scale, %shift : (!t, tensor<1x8xf32>, tensor<1xi8>) -> !t
  %y = tosa.add %scaled, %bias : (!t, tensor<1x8xf32>) -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @gelu_tanh(
// CHECK-NEXT:    fuse.composite "fast_gelu" %arg0
// CHECK-NEXT:    return
func.func @gelu_tanh(%x: !t) -> !t {
  %empty = tensor.empty() : !t
  %y = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]} ins(%x : !t) outs(%empty : !t) {
  ^bb0(%v: f32, %out: f32):
    %three = arith.constant 3 : i64
    %small = arith.constant 0.044715 : f32
    %root = arith.constant 0.7978845608 : f32
    %one = arith.constant 1.0 : f32
    %half = arith.constant 0.5 : f32
    %0 = math.fpowi %v, %three : f32, i64
    %1 = arith.mulf %0, %small : f32
    %2 = arith.addf %v, %1 : f32
    %3 = arith.mulf %2, %root : f32
    %4 = math.tanh %3 : f32
    %5 = arith.addf %4, %one : f32
    %6 = arith.mulf %v, %half : f32
    %7 = arith.mulf %6, %5 : f32
    linalg.yield %7 : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @hardswish(
// CHECK-NEXT:    fuse.composite "hard" %arg0
// CHECK-NEXT:    return
func.func @hardswish(%x: !t) -> !t {
  %three = arith.constant dense<3.0> : !one
  %six = arith.constant dense<6.0> : !one
  %0 = tosa.add %x, %three : (!t, !one) -> !t
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
  %2 = fuse.mul %x, %1 : (!t, !t) -> !t
  %3 = fuse.div %2, %six : (!t, !one) -> !t
  return %3 : !t
}

// A part of the formula that has another reader stays.
// CHECK-LABEL: func.func @shared(
// CHECK:         tosa.exp
// CHECK-NEXT:    fuse.composite "rows" %arg0
// CHECK-NEXT:    tosa.add
func.func @shared(%x: !t) -> !t {
  %m = tosa.reduce_max %x {axis = 1 : i32} : (!t) -> !r
  %d = tosa.sub %x, %m : (!t, !r) -> !t
  %e = tosa.exp %d : (!t) -> !t
  %s = tosa.reduce_sum %e {axis = 1 : i32} : (!t) -> !r
  %y = fuse.div %e, %s : (!t, !r) -> !t
  %z = tosa.add %y, %e : (!t, !t) -> !t
  return %z : !t
}

// CHECK-LABEL: func.func @nhwc(
// CHECK-NOT:     linalg.
// CHECK:         fuse.composite "conv_relu"
// CHECK-NEXT:    fuse.transpose
// CHECK-NEXT:    return
func.func @nhwc(%x: tensor<1x7x9x3xf32>, %w: tensor<3x2x3x5xf32>, %b: tensor<5xf32>) -> tensor<1x3x8x5xf32> {
  %empty = tensor.empty() : tensor<1x3x8x5xf32>
  %init = linalg.broadcast ins(%b : tensor<5xf32>) outs(%empty : tensor<1x3x8x5xf32>) dimensions = [0, 1, 2]
  %c = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : vector<2xi64>} ins(%x, %w : tensor<1x7x9x3xf32>, tensor<3x2x3x5xf32>) outs(%init : tensor<1x3x8x5xf32>) -> tensor<1x3x8x5xf32>
  %y = fuse.relu %c : (tensor<1x3x8x5xf32>) -> tensor<1x3x8x5xf32>
  return %y : tensor<1x3x8x5xf32>
}

// CHECK-LABEL: func.func @depthwise(
// CHECK-NOT:     linalg.
// CHECK:         fuse.composite "conv_relu"
func.func @depthwise(%x: tensor<1x5x6x4xf32>, %w: tensor<3x3x4xf32>, %init: tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32> {
  %c = linalg.depthwise_conv_2d_nhwc_hwc ins(%x, %w : tensor<1x5x6x4xf32>, tensor<3x3x4xf32>) outs(%init : tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32>
  %y = fuse.relu %c : (tensor<1x3x4x4xf32>) -> tensor<1x3x4x4xf32>
  return %y : tensor<1x3x4x4xf32>
}

// The activations stand behind a transpose back to NCHW, and behind a depthwise convolution.
// CHECK-LABEL: func.func @tosa(
// CHECK-COUNT-2: fuse.composite "conv_relu"
func.func @tosa(%x: tensor<1x6x6x3xf32>, %w: tensor<4x3x3x3xf32>, %b: tensor<4xf32>, %v: tensor<2x2x4x2xf32>, %c: tensor<8xf32>) -> tensor<1x4x6x8xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = tosa.conv2d %x, %w, %b, %zero, %zero {acc_type = f32, pad = array<i64: 0, 1, 1, 2>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x6x6x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x5x7x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x5x7x4xf32>) -> tensor<1x4x5x7xf32>
  %2 = fuse.relu %1 : (tensor<1x4x5x7xf32>) -> tensor<1x4x5x7xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x5x7xf32>) -> tensor<1x5x7x4xf32>
  %4 = tosa.depthwise_conv2d %3, %v, %c, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x5x7x4xf32>, tensor<2x2x4x2xf32>, tensor<8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x6x8xf32>
  %5 = tosa.clamp %4 {min_val = 0.0 : f32, max_val = 0x7F800000 : f32} : (tensor<1x4x6x8xf32>) -> tensor<1x4x6x8xf32>
  return %5 : tensor<1x4x6x8xf32>
}

// A reader of the first result moves behind the composite.
// CHECK-LABEL: func.func @two(
// CHECK-NEXT:    fuse.composite "both" %arg0
// CHECK-NEXT:    tanh
func.func @two(%x: !t) -> !t {
  %0 = tosa.erf %x : (!t) -> !t
  %1 = tosa.tanh %0 : (!t) -> !t
  %2 = tosa.abs %0 : (!t) -> !t
  %3 = tosa.sub %1, %2 : (!t, !t) -> !t
  return %3 : !t
}
