// Patterns in graph ops match other spellings. The merged model computes what the original does.

// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: fuse-opt model.mlir --fuse-merge-composites='patterns=patterns.mlir explain' -o merged.mlir 2> remarks
// RUN: FileCheck %s < merged.mlir
// RUN: FileCheck %s --check-prefix=REMARK < remarks
// RUN: bash -ec 'for entry in exported one_generic gemm tosa conv shared; do \
// RUN:   fuse-run model.mlir --entry=$entry --output=y.npy; fuse-run merged.mlir --entry=$entry --expect=y.npy; done'

// Without a match, nothing changes.
// RUN: fuse-opt model.mlir > same.mlir
// RUN: fuse-opt model.mlir --fuse-merge-composites=patterns=unmatched.mlir | diff - same.mlir

// REMARK: remark: the pattern 'tanh_of_product' never matched: no 'fuse.tanh' is left for it to end in
// REMARK: model.mlir:{{.*}} remark: the pattern 'relu_of_difference' never matched, and came closest here: it needs a 'fuse.sub'

//--- patterns.mlir
!any = tensor<*xf32>
func.func @dense_relu(%x: !any, %w: !any {fuse.constant}, %b: !any) -> !any {
  %0 = fuse.matmul %x, %w : (!any, !any) -> !any
  %1 = fuse.add %0, %b : (!any, !any) -> !any
  %2 = fuse.relu %1 : (!any) -> !any
  return %2 : !any
}
func.func @dense_gelu(%x: !any, %w: !any, %b: !any) -> !any {
  %0 = fuse.matmul %x, %w : (!any, !any) -> !any
  %1 = fuse.add %0, %b : (!any, !any) -> !any
  %2 = fuse.gelu %1 : (!any) -> !any
  return %2 : !any
}
func.func @gate(%x: !any, %w: !any) -> !any {
  %0 = fuse.matmul %x, %w : (!any, !any) -> !any
  %1 = fuse.silu %0 : (!any) -> !any
  return %1 : !any
}
func.func @conv_bias(%x: !any, %w: !any, %b: !any) -> !any {
  %0 = fuse.conv2d %x, %w {fuse.pass = ["strides", "padding", "groups"]} : (!any, !any) -> !any
  %1 = fuse.add %0, %b : (!any, !any) -> !any
  return %1 : !any
}
func.func @tanh_of_product(%x: !any) -> !any {
  %0 = fuse.mul %x, %x : (!any, !any) -> !any
  %1 = fuse.tanh %0 : (!any) -> !any
  return %1 : !any
}
func.func @relu_of_difference(%x: !any, %y: !any) -> !any {
  %0 = fuse.sub %x, %y : (!any, !any) -> !any
  %1 = fuse.relu %0 : (!any) -> !any
  return %1 : !any
}

//--- unmatched.mlir
!any = tensor<*xf32>
func.func @root(%x: !any) -> !any {
  %0 = fuse.sqrt %x : (!any) -> !any
  return %0 : !any
}

//--- model.mlir
#all = affine_map<(b, m, n) -> (b, m, n)>
#each = affine_map<(m, n) -> (m, n)>
#column = affine_map<(m, n) -> (n)>
#a = affine_map<(m, n, k) -> (m, k)>
#bt = affine_map<(m, n, k) -> (n, k)>
#c = affine_map<(m, n, k) -> (m, n)>
!t = tensor<4x4xf32>
!y = tensor<2x5x3xf32>

// As torch-mlir writes a linear layer.
// CHECK-LABEL: func.func @exported(
// CHECK-NOT: linalg.
// CHECK:     %[[TURNED:.*]] = fuse.transpose %cst
// CHECK-NEXT: fuse.composite "dense_relu" %arg0, %[[TURNED]], %arg1
// CHECK-NEXT: return
func.func @exported(%x: tensor<2x5x2xf32>, %bias: tensor<3xf32>) -> !y {
  %w = arith.constant dense<[[1., -2.], [3., 4.], [-5., 6.]]> : tensor<3x2xf32>
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<2x3xf32>
  %turned = linalg.transpose ins(%w : tensor<3x2xf32>) outs(%0 : tensor<2x3xf32>) permutation = [1, 0]
  %1 = tensor.empty() : tensor<2x2x3xf32>
  %many = linalg.broadcast ins(%turned : tensor<2x3xf32>) outs(%1 : tensor<2x2x3xf32>) dimensions = [0]
  %empty = tensor.empty() : !y
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !y) -> !y
  %p = linalg.batch_matmul ins(%x, %many : tensor<2x5x2xf32>, tensor<2x2x3xf32>) outs(%zeros : !y) -> !y
  %s = linalg.generic {indexing_maps = [#all, affine_map<(b, m, n) -> (n)>, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%p, %bias : !y, tensor<3xf32>) outs(%empty : !y) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = arith.addf %b, %a : f32
    linalg.yield %r : f32
  } -> !y
  %y = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel", "parallel"]} ins(%s : !y) outs(%empty : !y) {
  ^bb0(%a: f32, %o: f32):
    %above = arith.cmpf ugt, %a, %zero : f32
    %r = arith.select %above, %a, %zero : f32
    linalg.yield %r : f32
  } -> !y
  return %y : !y
}

// The shapes are square, so only the maps tell that the bias is one for each row. What follows the match stays.
// CHECK-LABEL: func.func @one_generic(
// CHECK: %[[ROWS:.*]] = fuse.reshape %arg2 {{.*}} -> tensor<4x1xf32>
// CHECK: fuse.composite "dense_gelu" %arg0, %arg1, %[[ROWS]]
// CHECK: fuse.neg
func.func @one_generic(%x: !t, %w: !t, %bias: tensor<4xf32>) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %root = arith.constant 1.41421354 : f32
  %p = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %y = linalg.generic {indexing_maps = [#each, affine_map<(m, n) -> (m)>, #each], iterator_types = ["parallel", "parallel"]}
      ins(%p, %bias : !t, tensor<4xf32>) outs(%p : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %0 = arith.addf %a, %b : f32
    %1 = arith.divf %0, %root : f32
    %2 = math.erf %1 : f32
    %3 = arith.addf %2, %one : f32
    %4 = arith.mulf %3, %half : f32
    %5 = arith.mulf %0, %4 : f32
    %6 = arith.negf %5 : f32
    linalg.yield %6 : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @gemm(
// CHECK: %[[TURNED:.*]] = fuse.transpose %arg1
// CHECK: fuse.composite "gate" %arg0, %[[TURNED]]
func.func @gemm(%x: !t, %w: !t) -> !t {
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : !t
  %y = fuse.gemm maps [#a, #bt, #c] reduce [2] ins(%x, %w : !t, !t) outs(%empty : !t) {
  ^bb0(%sum: f32):
    %0 = arith.negf %sum : f32
    %1 = math.exp %0 : f32
    %2 = arith.addf %1, %one : f32
    %3 = arith.divf %one, %2 : f32
    %4 = arith.mulf %3, %sum : f32
    fuse.yield %4 : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: func.func @tosa(
// CHECK-NOT: tosa.{{matmul|add|clamp}}
// CHECK:     fuse.composite "dense_relu"
// CHECK-NEXT: return
func.func @tosa(%x: tensor<1x4x2xf32>, %bias: tensor<1x2xf32>) -> tensor<4x2xf32> {
  %w = "tosa.const"() <{values = dense<[[[1., -2.], [3., 4.]]]> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shape = tosa.const_shape {values = dense<[4, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.matmul %x, %w, %zero, %zero : (tensor<1x4x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x2xf32>
  %1 = tosa.reshape %0, %shape : (tensor<1x4x2xf32>, !tosa.shape<2>) -> tensor<4x2xf32>
  %2 = tosa.add %1, %bias : (tensor<4x2xf32>, tensor<1x2xf32>) -> tensor<4x2xf32>
  %3 = tosa.clamp %2 {min_val = 0.0 : f32, max_val = 3.40282347E+38 : f32} : (tensor<4x2xf32>) -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// The attributes that the pattern passes follow the wildcards. One that is absent is empty.
// CHECK-LABEL: func.func @conv(
// CHECK-DAG: %[[STRIDES:.*]] = arith.constant dense<[2, 1]>
// CHECK-DAG: %[[PADDING:.*]] = arith.constant dense<[1, 0, 0, 1]>
// CHECK-DAG: %[[GROUPS:.*]] = arith.constant {{.*}} : tensor<{{[01]}}xi64>
// CHECK:     fuse.composite "conv_bias" %arg0, %arg1, %{{[0-9]+}}, %[[STRIDES]], %[[PADDING]], %[[GROUPS]]
func.func @conv(%x: tensor<1x2x6x4xf32>, %w: tensor<3x2x3x3xf32>, %bias: tensor<3xf32>) -> tensor<1x3x3x3xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 1, 0] high[0, 0, 0, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2x6x4xf32> to tensor<1x2x7x5xf32>
  %empty = tensor.empty() : tensor<1x3x3x3xf32>
  %init = linalg.broadcast ins(%bias : tensor<3xf32>) outs(%empty : tensor<1x3x3x3xf32>) dimensions = [0, 2, 3]
  %y = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%padded, %w : tensor<1x2x7x5xf32>, tensor<3x2x3x3xf32>) outs(%init : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %y : tensor<1x3x3x3xf32>
}

// The product is needed outside the match.
// CHECK-LABEL: func.func @shared(
// CHECK-NOT: fuse.
// CHECK:     return
func.func @shared(%x: !t, %bias: tensor<4xf32>) -> !t {
  %w = arith.constant dense<2.0> : !t
  %zeros = arith.constant dense<0.0> : !t
  %zero = arith.constant 0.0 : f32
  %p = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %y = linalg.generic {indexing_maps = [#each, #column, #each], iterator_types = ["parallel", "parallel"]}
      ins(%p, %bias : !t, tensor<4xf32>) outs(%zeros : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %0 = arith.addf %a, %b : f32
    %1 = arith.maximumf %0, %zero : f32
    %2 = arith.mulf %1, %a : f32
    linalg.yield %2 : f32
  } -> !t
  return %y : !t
}
