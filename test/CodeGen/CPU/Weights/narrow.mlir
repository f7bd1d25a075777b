// DEFINE: %{narrow} = fuse-opt %s --split-input-file --fuse-optimize --mlir-print-local-scope --fuse-narrow-weights=type
// RUN: %{narrow}=bf16 2>/dev/null | FileCheck %s --check-prefixes=CHECK,BF16
// RUN: %{narrow}=f16 2>%t | FileCheck %s --check-prefixes=CHECK,F16
// RUN: FileCheck %s --check-prefix=F16-WARNING --implicit-check-not=warning < %t
// RUN: %{narrow}=int8 2>%t | FileCheck %s --check-prefixes=CHECK,INT8
// RUN: FileCheck %s --check-prefix=INT8-WARNING --implicit-check-not=warning < %t
// RUN: %{narrow}=f32 | FileCheck %s --implicit-check-not=f16 --implicit-check-not=i8
// RUN: not %{narrow}=int3 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: weights can be auto, f32, f16, bf16, int8 or int4, but not 'int3'

// Each of the first two rows is a tie in one type, and the last row has ties
// among f16's subnormals.
// CHECK-LABEL: @ties
// BF16: dense<{{\[}}[1.000000e+00, 1.015630e+00], [1.000000e+00, -1.000000e+00], [2.980230e-08, 8.940690e-08]]> : tensor<3x2xbf16>
// F16: dense<{{\[}}[1.003910e+00, 1.011720e+00], [1.000000e+00, -1.001950e+00], [0.000000e+00, 1.192090e-07]]> : tensor<3x2xf16>
func.func @ties(%x: tensor<4x3xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[0x3F808000, 0x3F818000], [0x3F801000, 0xBF803000], [0x33000000, 0x33C00000]]> : tensor<3x2xf32>
  %0 = fuse.matmul %x, %w : (tensor<4x3xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// -----

// The weights are square and transposed, and one column is zero. The scale
// comes before the bias, and the original goes.
// CHECK-LABEL: @scales
// INT8-NOT: arith.constant {{.*}}3x3xf32
// INT8: %[[W:.*]] = arith.constant dense<{{\[}}[127, 2, -64], [0, 0, 0], [-127, 50, 1]]> : tensor<3x3xi8>
// INT8: %[[S:.*]] = arith.constant dense<[1.000000e+00, 1.17549435E-38, 2.000000e+00]> : tensor<3xf32>
// INT8-NOT: arith.constant {{.*}}3x3xf32
// INT8: fuse.gemm {{.*}} -> (d1, d2)>, {{.*}} -> (d1)>, {{.*}} -> (d1)>, {{.*}} ins(%arg0, %[[W]] {{.*}} extras(%arg1, %[[S]] :
// INT8-NEXT: ^bb0(%[[SUM:.*]]: f32, %[[BIAS:.*]]: f32, %[[SCALE:.*]]: f32)
// INT8-NEXT: %[[SCALED:.*]] = arith.mulf %[[SUM]], %[[SCALE]]
// INT8-NEXT: arith.addf %[[SCALED]], %[[BIAS]]
func.func @scales(%x: tensor<4x3xf32>, %bias: tensor<3xf32>) -> tensor<4x3xf32> {
  %w = arith.constant dense<[[127.0, 2.5, -63.7], [0.0, 0.0, 0.0], [-254.0, 100.0, 2.2]]> : tensor<3x3xf32>
  %t = fuse.transpose %w {permutation = array<i64: 1, 0>} : (tensor<3x3xf32>) -> tensor<3x3xf32>
  %0 = fuse.matmul %x, %t : (tensor<4x3xf32>, tensor<3x3xf32>) -> tensor<4x3xf32>
  %1 = fuse.add %0, %bias : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// -----

// CHECK-LABEL: @beyond_f16
// BF16: tensor<2x2xbf16>
// F16-NOT: xf16>
// F16-WARNING: :[[@LINE+3]]:8: warning: weights stay in 'f32': f16 cannot hold 6.55200000e+04
func.func @beyond_f16(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[65519.0, 65520.0], [1.0, 2.0]]> : tensor<2x2xf32>
  %0 = fuse.matmul %x, %w : (tensor<4x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// -----

// CHECK-LABEL: @not_finite
// BF16: dense<{{\[}}[0x7FFF, 0xFF80], {{.*}}xbf16>
// F16: dense<{{\[}}[0x7FFF, 0xFC00], {{.*}}xf16>
// INT8-NOT: xi8>
// INT8-WARNING: :[[@LINE+3]]:8: warning: weights stay in 'f32': int8 cannot hold nan
func.func @not_finite(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[0x7F800001, 0xFF800000], [1.0, 2.0]]> : tensor<2x2xf32>
  %0 = fuse.matmul %x, %w : (tensor<4x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// -----

// CHECK-LABEL: @doubles
// CHECK: fuse.gemm {{.*}} : tensor<4x2xf64>, tensor<2x2xf64>)
func.func @doubles(%x: tensor<4x2xf64>) -> tensor<4x2xf64> {
  %w = arith.constant dense<[[3.0, 4.0], [1.0, 2.0]]> : tensor<2x2xf64>
  %0 = fuse.matmul %x, %w : (tensor<4x2xf64>, tensor<2x2xf64>) -> tensor<4x2xf64>
  return %0 : tensor<4x2xf64>
}

// -----

// A table that is also gathered from is stored once.
// CHECK-LABEL: @shared
// INT8: %[[W:.*]] = arith.constant {{.*}} : tensor<2x2xi8>
// INT8-NOT: arith.constant {{.*}} : tensor<2x2xf32>
// INT8: tensor.extract %[[W]]
func.func @shared(%x: tensor<4x2xf32>, %i: index) -> (tensor<4x2xf32>, f32) {
  %w = arith.constant dense<[[3.0, 4.0], [1.0, 2.0]]> : tensor<2x2xf32>
  %0 = fuse.matmul %x, %w : (tensor<4x2xf32>, tensor<2x2xf32>) -> tensor<4x2xf32>
  %1 = tensor.extract %w[%i, %i] : tensor<2x2xf32>
  return %0, %1 : tensor<4x2xf32>, f32
}
