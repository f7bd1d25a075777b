// RUN: fuse-opt %s --fuse-optimize --mlir-print-local-scope | FileCheck %s
// RUN: fuse-run %s --entry=batch_norm --check
// RUN: fuse-run %s --entry=rms_norm --size=size0=5 --check
// RUN: fuse-run %s --entry=rms_norm --size=size0=0 --check
// RUN: fuse-run %s --entry=inside_a_sum --check
// RUN: fuse-run %s --entry=gelu --check
// RUN: fuse-run %s --entry=scores --check
// RUN: fuse-run %s --entry=shared_keys --check

!image = tensor<1x2x5x5xf32>
!channels = tensor<2xf32>
!x = tensor<?x8xf32>
!row = tensor<?x1xf32>
#all = affine_map<(n, c, h, w) -> (n, c, h, w)>
#c = affine_map<(n, c, h, w) -> (c)>
#ij = affine_map<(i, j) -> (i, j)>
#i = affine_map<(i, j) -> (i)>

// The root is folded, and the rest is the convolution's epilogue.
// CHECK-LABEL: @batch_norm(
//       CHECK: arith.constant dense<[5.000000e-01, 2.500000e-01]>
//   CHECK-NOT: math.rsqrt
//       CHECK: fuse.gemm
//       CHECK:   arith.subf
//  CHECK-NEXT:   arith.mulf
//  CHECK-NEXT:   fuse.yield
//   CHECK-NOT: linalg.generic
func.func @batch_norm(%x: tensor<1x3x5x5xf32>, %w: tensor<2x3x1x1xf32>) -> !image {
  %mean = arith.constant dense<[1.0, -1.0]> : !channels
  %variance = arith.constant dense<[3.0, 15.0]> : !channels
  %epsilon = arith.constant 1.0 : f32
  %c = fuse.conv2d %x, %w : (tensor<1x3x5x5xf32>, tensor<2x3x1x1xf32>) -> !image
  %y = linalg.generic {indexing_maps = [#all, #c, #c, #all], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%c, %mean, %variance : !image, !channels, !channels) outs(%c : !image) {
  ^bb0(%in: f32, %m: f32, %v: f32, %out: f32):
    %0 = arith.addf %v, %epsilon : f32
    %1 = math.rsqrt %0 : f32
    %2 = arith.subf %in, %m : f32
    %3 = arith.mulf %2, %1 : f32
    linalg.yield %3 : f32
  } -> !image
  return %y : !image
}

// CHECK-LABEL: @rms_norm(
//       CHECK:   math.sqrt
//       CHECK:   arith.divf
//  CHECK-NEXT:   linalg.yield
//   CHECK-NOT: arith.divf
//       CHECK:   arith.mulf
//   CHECK-NOT: arith.divf
func.func @rms_norm(%x: !x) -> !x {
  %squares = fuse.mul %x, %x : (!x, !x) -> !x
  %mean = fuse.reduce_mean %squares {axis = -1} : (!x) -> !row
  %norm = fuse.sqrt %mean : (!row) -> !row
  %y = fuse.div %x, %norm : (!x, !row) -> !x
  return %y : !x
}

// CHECK-LABEL: @inside_a_sum(
//       CHECK: iterator_types = ["parallel"]
//       CHECK:   math.exp
//       CHECK: "reduction"
//   CHECK-NOT:   math.exp
func.func @inside_a_sum(%x: tensor<3x20xf32>, %v: tensor<3xf32>) -> tensor<3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3xf32>
  %y = linalg.generic {indexing_maps = [#ij, #i, #i], iterator_types = ["parallel", "reduction"]}
      ins(%x, %v : tensor<3x20xf32>, tensor<3xf32>) outs(%zeros : tensor<3xf32>) {
  ^bb0(%in: f32, %scale: f32, %sum: f32):
    %0 = math.exp %scale : f32
    %1 = arith.mulf %in, %0 : f32
    %2 = arith.addf %sum, %1 : f32
    linalg.yield %2 : f32
  } -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// The reciprocal of a sum can overflow, and the root of an input may be exact.
// CHECK-LABEL: @not_norms(
//   CHECK-NOT: arith.mulf
//       CHECK: return
func.func @not_norms(%x: !x, %v: !row) -> (!x, !x) {
  %sum = fuse.reduce_sum %x {axis = -1} : (!x) -> !row
  %0 = fuse.div %x, %sum : (!x, !row) -> !x
  %root = fuse.sqrt %v : (!row) -> !row
  %1 = fuse.div %x, %root : (!x, !row) -> !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @cheap_arithmetic_stays(
//       CHECK: linalg.generic
//   CHECK-NOT: linalg.generic
func.func @cheap_arithmetic_stays(%x: tensor<3x20xf32>, %v: tensor<3xf32>) -> tensor<3x20xf32> {
  %y = linalg.generic {indexing_maps = [#ij, #i, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%x, %v : tensor<3x20xf32>, tensor<3xf32>) outs(%x : tensor<3x20xf32>) {
  ^bb0(%in: f32, %scale: f32, %out: f32):
    %0 = arith.negf %scale : f32
    %1 = arith.mulf %in, %0 : f32
    linalg.yield %1 : f32
  } -> tensor<3x20xf32>
  return %y : tensor<3x20xf32>
}

// Only the quotient inside `erf` becomes a product.
// CHECK-LABEL: @gelu(
//       CHECK: arith.mulf
//  CHECK-NEXT: math.erf
//  CHECK-NEXT: arith.divf
func.func @gelu(%x: tensor<40xf32>) -> tensor<40xf32> {
  %root = arith.constant dense<1.41421354> : tensor<f32>
  %0 = fuse.div %x, %root : (tensor<40xf32>, tensor<f32>) -> tensor<40xf32>
  %1 = fuse.erf %0 : (tensor<40xf32>) -> tensor<40xf32>
  %2 = fuse.div %1, %root : (tensor<40xf32>, tensor<f32>) -> tensor<40xf32>
  return %2 : tensor<40xf32>
}

// Keys that several heads share are scaled once, and never copied.
// CHECK-LABEL: @shared_keys(
//       CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<40xf32>)
//   CHECK-NOT: linalg.generic
//       CHECK: fuse.gemm {{.*}} ins({{.*}}, tensor<8x5xf32>)
func.func @shared_keys(%q: tensor<3x4x8xf32>, %k: tensor<8x5xf32>) -> tensor<3x4x5xf32> {
  %scale = arith.constant dense<0.5> : tensor<f32>
  %empty = tensor.empty() : tensor<3x8x5xf32>
  %copies = linalg.broadcast ins(%k : tensor<8x5xf32>) outs(%empty : tensor<3x8x5xf32>) dimensions = [0]
  %keys = fuse.mul %copies, %scale : (tensor<3x8x5xf32>, tensor<f32>) -> tensor<3x8x5xf32>
  %y = fuse.matmul %q, %keys : (tensor<3x4x8xf32>, tensor<3x8x5xf32>) -> tensor<3x4x5xf32>
  return %y : tensor<3x4x5xf32>
}

// CHECK-LABEL: @scores(
//       CHECK: fuse.gemm
//       CHECK:   arith.mulf
//  CHECK-NEXT:   fuse.yield
func.func @scores(%q: tensor<4x8xf32>, %k: tensor<8x5xf32>) -> tensor<4x5xf32> {
  %root = arith.constant dense<3.0> : tensor<f32>
  %0 = fuse.matmul %q, %k : (tensor<4x8xf32>, tensor<8x5xf32>) -> tensor<4x5xf32>
  %1 = fuse.div %0, %root : (tensor<4x5xf32>, tensor<f32>) -> tensor<4x5xf32>
  %2 = fuse.softmax %1 {axis = 1} : (tensor<4x5xf32>) -> tensor<4x5xf32>
  return %2 : tensor<4x5xf32>
}

// CHECK-LABEL: @exact_quotient(
//       CHECK: fuse.gemm
//       CHECK:   arith.divf
func.func @exact_quotient(%q: tensor<4x8xf32>, %k: tensor<8x5xf32>) -> tensor<4x5xf32> {
  %three = arith.constant dense<3.0> : tensor<f32>
  %0 = fuse.matmul %q, %k : (tensor<4x8xf32>, tensor<8x5xf32>) -> tensor<4x5xf32>
  %1 = fuse.div %0, %three : (tensor<4x5xf32>, tensor<f32>) -> tensor<4x5xf32>
  return %1 : tensor<4x5xf32>
}
