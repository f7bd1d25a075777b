// RUN: fuse-opt %s --fuse-optimize | FileCheck %s --implicit-check-not=tosa.
// RUN: fuse-run %s --check --entry=layer
// RUN: fuse-run %s --check --entry=image
// RUN: fuse-run %s --check --entry=depthwise
// RUN: fuse-run %s --check --entry=upsample
// RUN: fuse-run %s --check --entry=rows
// RUN: fuse-run %s --check --entry=quantized
// RUN: fuse-run %s --check --entry=zero_points | FileCheck %s --check-prefix=CENTERED
// RUN: fuse-run %s --check --entry=quantized_image
// RUN: fuse-run %s --check --entry=branch
// RUN: fuse-run %s --check --entry=dynamic --size=size0=5 --size=size1=5
// RUN: not fuse-run %s --entry=dynamic --size=size0=5 --size=size1=1 2>&1 | FileCheck %s --check-prefix=SIZES
// RUN: fuse-run %s --check --entry=gather --size=size0=4
// RUN: not fuse-run %s --entry=gather --size=size0=3 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: fuse-run %s --check --entry=scatter --size=size0=4
// RUN: not fuse-run %s --entry=scatter --size=size0=3 2>&1 | FileCheck %s --check-prefix=RANGE

// CENTERED: [-33405, 393]
// SIZES: status 2
// RANGE: status 5

!zero = tensor<1xf32>

// The weights stay as they are.
// CHECK-LABEL: @layer
// CHECK:       dense_resource<weights>
// CHECK-NOT:   linalg.
// CHECK:       fuse.gemm
// CHECK:         arith.addf
// CHECK-NEXT:    math.tanh
// CHECK-NOT:   linalg.
func.func @layer(%x: tensor<1x5x2xf32>, %bias: tensor<1x1x3xf32>) -> tensor<1x5x3xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %w = "tosa.const"() <{values = dense_resource<weights> : tensor<1x3x2xf32>}> : () -> tensor<1x3x2xf32>
  %0 = tosa.transpose %w {perms = array<i32: 0, 2, 1>} : (tensor<1x3x2xf32>) -> tensor<1x2x3xf32>
  %1 = tosa.matmul %x, %0, %zero, %zero : (tensor<1x5x2xf32>, tensor<1x2x3xf32>, !zero, !zero) -> tensor<1x5x3xf32>
  %2 = tosa.add %1, %bias : (tensor<1x5x3xf32>, tensor<1x1x3xf32>) -> tensor<1x5x3xf32>
  %3 = tosa.tanh %2 : (tensor<1x5x3xf32>) -> tensor<1x5x3xf32>
  return %3 : tensor<1x5x3xf32>
}

// CHECK-LABEL: @image
// CHECK:       fuse.window
// CHECK:       fuse.gemm
// CHECK:         arith.minimumf
// CHECK:         fuse.yield
// CHECK:       linalg.pooling_nhwc_max
func.func @image(%x: tensor<2x9x9x3xf32>, %w: tensor<10x3x3x3xf32>, %bias: tensor<10xf32>) -> tensor<2x250xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %0 = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x9x9x3xf32>, tensor<10x3x3x3xf32>, tensor<10xf32>, !zero, !zero) -> tensor<2x9x9x10xf32>
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2x9x9x10xf32>) -> tensor<2x9x9x10xf32>
  %2 = tosa.max_pool2d %1 {kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<2x9x9x10xf32>) -> tensor<2x5x5x10xf32>
  %3 = tosa.avg_pool2d %2, %zero, %zero {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x5x5x10xf32>, !zero, !zero) -> tensor<2x5x5x10xf32>
  %shape = tosa.const_shape {values = dense<[2, 250]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = tosa.reshape %3, %shape : (tensor<2x5x5x10xf32>, !tosa.shape<2>) -> tensor<2x250xf32>
  return %4 : tensor<2x250xf32>
}

// CHECK-LABEL: @depthwise
// CHECK:       fuse.gemm
// CHECK:         arith.addf
// CHECK:         math.exp
// CHECK:         fuse.yield
// CHECK-NOT:   linalg.
func.func @depthwise(%x: tensor<1x7x7x12xf32>, %w: tensor<3x3x12x1xf32>, %bias: tensor<12xf32>) -> tensor<1x4x4x12xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %0 = tosa.depthwise_conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 2, 2>} : (tensor<1x7x7x12xf32>, tensor<3x3x12x1xf32>, tensor<12xf32>, !zero, !zero) -> tensor<1x4x4x12xf32>
  %1 = tosa.sigmoid %0 : (tensor<1x4x4x12xf32>) -> tensor<1x4x4x12xf32>
  return %1 : tensor<1x4x4x12xf32>
}

// CHECK-LABEL: @upsample
// CHECK:       fuse.gemm
func.func @upsample(%x: tensor<1x4x4x3xf32>, %w: tensor<5x2x2x3xf32>, %bias: tensor<5xf32>) -> tensor<1x16x16x5xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x4x4x3xf32>, tensor<5x2x2x3xf32>, tensor<5xf32>, !zero, !zero) -> tensor<1x8x8x5xf32>
  %scale = tosa.const_shape {values = dense<[4, 2, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %offset = tosa.const_shape {values = dense<-1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %border = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %1 = tosa.resize %0, %scale, %offset, %border {mode = BILINEAR} : (tensor<1x8x8x5xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x16x16x5xf32>
  return %1 : tensor<1x16x16x5xf32>
}

// CHECK-LABEL: @rows
func.func @rows(%x: tensor<9x21xf32>) -> (tensor<9x4xf32>, tensor<9xi32>) {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<9x21xf32>) -> tensor<9x1xf32>
  %1 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<9x21xf32>) -> tensor<9x1xf32>
  %2 = tosa.reverse %x {axis = 1 : i32} : (tensor<9x21xf32>) -> tensor<9x21xf32>
  %start = tosa.const_shape {values = dense<[0, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.const_shape {values = dense<[9, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.slice %2, %start, %size : (tensor<9x21xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<9x2xf32>
  %4 = tosa.concat %0, %1, %3 {axis = 1 : i32} : (tensor<9x1xf32>, tensor<9x1xf32>, tensor<9x2xf32>) -> tensor<9x4xf32>
  %5 = tosa.argmax %x {axis = 1 : i32} : (tensor<9x21xf32>) -> tensor<9xi32>
  return %4, %5 : tensor<9x4xf32>, tensor<9xi32>
}

// CHECK-LABEL: @quantized(
// CHECK:       fuse.gemm
// CHECK:         arith.trunci {{.*}} to i8
// CHECK-NEXT:    fuse.yield
func.func @quantized(%x: tensor<1x5x7xi8>, %w: tensor<1x7x9xi8>) -> tensor<1x5x9xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wide = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %factor = "tosa.const"() <{values = dense<1234567890> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<37> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul %x, %w, %zero, %zero : (tensor<1x5x7xi8>, tensor<1x7x9xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x9xi32>
  %1 = tosa.rescale %0, %factor, %shift, %wide, %zero {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1x5x9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x5x9xi8>
  return %1 : tensor<1x5x9xi8>
}

// (127 + 128) * (-128 - 3), and (-125 + 128) * (127 - 3) + (-121 + 128) * (6 - 3).
// CHECK-LABEL: @zero_points
func.func @zero_points(%unused: tensor<1xi8>) -> tensor<2x1x1xi32> {
  %x = "tosa.const"() <{values = dense<[[[127, -128]], [[-125, -121]]]> : tensor<2x1x2xi8>}> : () -> tensor<2x1x2xi8>
  %w = "tosa.const"() <{values = dense<[[[-128], [9]], [[127], [6]]]> : tensor<2x2x1xi8>}> : () -> tensor<2x2x1xi8>
  %left = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %right = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul %x, %w, %left, %right : (tensor<2x1x2xi8>, tensor<2x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x1x1xi32>
  return %0 : tensor<2x1x1xi32>
}

// CHECK-LABEL: @quantized_image
// CHECK:       fuse.gemm {{.*}}xi8>, tensor<{{.*}}xi8>)
// CHECK:       arith.subi %sum
func.func @quantized_image(%x: tensor<1x9x9x4xi8>, %w: tensor<8x3x3x4xi8>, %bias: tensor<8xi32>) -> tensor<1x9x9x8xi32> {
  %left = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %right = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %w, %bias, %left, %right {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<1x9x9x4xi8>, tensor<8x3x3x4xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x9x9x8xi32>
  return %0 : tensor<1x9x9x8xi32>
}

// CHECK-LABEL: @branch
// CHECK:       scf.if
func.func @branch(%c: tensor<i1>, %x: tensor<9xf32>) -> tensor<9xf32> {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<9xf32> {
    %1 = tosa.abs %x : (tensor<9xf32>) -> tensor<9xf32>
    tosa.yield %1 : tensor<9xf32>
  } else {
    tosa.yield %x : tensor<9xf32>
  }
  return %0 : tensor<9xf32>
}

// CHECK-LABEL: @dynamic
// CHECK-NOT:   scf.if
func.func @dynamic(%x: tensor<?x9xf32>, %y: tensor<?x9xf32>) -> tensor<?x9xf32> {
  %0 = tosa.add %x, %y : (tensor<?x9xf32>, tensor<?x9xf32>) -> tensor<?x9xf32>
  return %0 : tensor<?x9xf32>
}

// CHECK-LABEL: @gather
// CHECK:       cf.assert
// CHECK-NEXT:  tensor.extract
func.func @gather(%table: tensor<1x?x19xf32>) -> tensor<1x2x19xf32> {
  %ids = "tosa.const"() <{values = dense<[[3, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = tosa.gather %table, %ids : (tensor<1x?x19xf32>, tensor<1x2xi32>) -> tensor<1x2x19xf32>
  return %0 : tensor<1x2x19xf32>
}

// CHECK-LABEL: @scatter
// CHECK:       cf.assert {{.*}} "a slice does not fit dimension 1"
// CHECK:       tensor.insert_slice
func.func @scatter(%table: tensor<1x?x19xf32>, %rows: tensor<1x2x19xf32>) -> tensor<1x?x19xf32> {
  %ids = "tosa.const"() <{values = dense<[[3, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = tosa.scatter %table, %ids, %rows : (tensor<1x?x19xf32>, tensor<1x2xi32>, tensor<1x2x19xf32>) -> tensor<1x?x19xf32>
  return %0 : tensor<1x?x19xf32>
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000000803F000000400000404000008040000000BF0000C040"
    }
  }
#-}
