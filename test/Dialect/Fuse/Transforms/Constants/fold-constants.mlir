// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-fold-constants | FileCheck %s

// CHECK-LABEL: func @reductions(
// CHECK-NOT: linalg
// CHECK{LITERAL}: arith.constant dense<[[5.000000e-01, 0.000000e+00], [5.000000e-01, 1.000000e+00]]>
// CHECK-NEXT: return
func.func @reductions() -> tensor<2x2xf32> {
  %a = arith.constant dense<[[3.0, -900.0], [3.0, 1.0]]> : tensor<2x2xf32>
  %0 = fuse.softmax %a {axis = 0} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// CHECK-LABEL: func @broadcast(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[9, 8, 7], [19, 18, 17]]>
// CHECK-NEXT: return
func.func @broadcast() -> tensor<2x3xi32> {
  %a = arith.constant dense<[[10], [20]]> : tensor<2x1xi32>
  %b = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %0 = fuse.sub %a, %b : (tensor<2x1xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// CHECK-LABEL: func @transpose(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[1, 3], [2, 4]]>
// CHECK-NEXT: return
func.func @transpose() -> tensor<2x2xi8> {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %0 = fuse.transpose %a {permutation = array<i64: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  return %0 : tensor<2x2xi8>
}

// CHECK-LABEL: func @splat(
// CHECK-NEXT{LITERAL}: arith.constant dense<-2>
// CHECK-NEXT: return
func.func @splat() -> tensor<100000x100000xi32> {
  %a = arith.constant dense<2> : tensor<100000x100000xi32>
  %0 = fuse.neg %a : (tensor<100000x100000xi32>) -> tensor<100000x100000xi32>
  return %0 : tensor<100000x100000xi32>
}

// CHECK-LABEL: func @no_elements(
// CHECK-NEXT{LITERAL}: arith.constant dense<>
// CHECK-NEXT: return
func.func @no_elements() -> tensor<0x3xf32> {
  %a = arith.constant dense<> : tensor<0x3xf32>
  %0 = fuse.neg %a : (tensor<0x3xf32>) -> tensor<0x3xf32>
  return %0 : tensor<0x3xf32>
}

// CHECK-LABEL: func @resource(
// CHECK-NEXT{LITERAL}: arith.constant dense<[-1, -2]>
// CHECK-NEXT: return
func.func @resource() -> tensor<2xi32> {
  %a = arith.constant dense_resource<two> : tensor<2xi32>
  %0 = fuse.neg %a : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func @boolean_resource(
// CHECK-NEXT{LITERAL}: arith.constant dense<[1, 0, 1]>
// CHECK-NEXT: return
func.func @boolean_resource() -> tensor<3xi8> {
  %a = arith.constant dense_resource<flags> : tensor<3xi1>
  %0 = fuse.cast %a : (tensor<3xi1>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: func @gemm(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[-252, 514], [7, 16]]>
// CHECK-NEXT: return
func.func @gemm() -> tensor<2x2xi32> {
  %a = arith.constant dense<[[255, 1], [2, 3]]> : tensor<2x2xui8>
  %b = arith.constant dense<[[-1, 2], [3, 4]]> : tensor<2x2xi8>
  %0 = fuse.matmul %a, %b : (tensor<2x2xui8>, tensor<2x2xi8>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// CHECK-LABEL: func @gemm_of_floats(
// CHECK-NEXT{LITERAL}: arith.constant dense<1.100000e+01>
// CHECK-NEXT: return
func.func @gemm_of_floats() -> tensor<f16> {
  %a = arith.constant dense<[1.5, 2.0]> : tensor<2xf16>
  %b = arith.constant dense<[2.0, 4.0]> : tensor<2xf16>
  %0 = fuse.matmul %a, %b : (tensor<2xf16>, tensor<2xf16>) -> tensor<f16>
  return %0 : tensor<f16>
}

// CHECK-LABEL: func @gemm_without_products(
// CHECK-NEXT{LITERAL}: arith.constant dense<0>
// CHECK-NEXT: return
func.func @gemm_without_products() -> tensor<2x2xi32> {
  %a = arith.constant dense<> : tensor<2x0xi32>
  %b = arith.constant dense<> : tensor<0x2xi32>
  %0 = fuse.matmul %a, %b : (tensor<2x0xi32>, tensor<0x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// CHECK-LABEL: func @gemm_too_long(
// CHECK: {{linalg.generic|fuse.gemm}}
func.func @gemm_too_long() -> tensor<f32> {
  %a = arith.constant dense<1.0> : tensor<100000000xf32>
  %b = arith.constant dense<1.0> : tensor<100000000xf32>
  %0 = fuse.matmul %a, %b : (tensor<100000000xf32>, tensor<100000000xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func @large_broadcast(
// CHECK: {{linalg.generic|fuse.gemm}}
func.func @large_broadcast() -> tensor<1000x3xi32> {
  %a = arith.constant dense<1> : tensor<1000x1xi32>
  %b = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %0 = fuse.add %a, %b : (tensor<1000x1xi32>, tensor<3xi32>) -> tensor<1000x3xi32>
  return %0 : tensor<1000x3xi32>
}

// CHECK-LABEL: func @resource_without_data(
// CHECK: {{linalg.generic|fuse.gemm}}
func.func @resource_without_data() -> tensor<2xi32> {
  %a = arith.constant dense_resource<absent> : tensor<2xi32>
  %0 = fuse.neg %a : (tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func @resource_too_short(
// CHECK: {{linalg.generic|fuse.gemm}}
func.func @resource_too_short() -> tensor<3xi32> {
  %a = arith.constant dense_resource<two> : tensor<3xi32>
  %0 = fuse.neg %a : (tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func @argument(
// CHECK: linalg.generic
func.func @argument(%a: tensor<2xf32>) -> tensor<2xf32> {
  %0 = fuse.neg %a : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @behind_reshapes(
// CHECK-NEXT{LITERAL}: arith.constant dense<[[-1, -2], [-3, -4], [-5, -6]]>
// CHECK-NEXT: return
func.func @behind_reshapes() -> tensor<3x2xi32> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = fuse.reshape %a : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %1 = fuse.neg %0 : (tensor<3x2xi32>) -> tensor<3x2xi32>
  return %1 : tensor<3x2xi32>
}

// CHECK-LABEL: func @unknown_scalar_op(
// CHECK: math.atan
func.func @unknown_scalar_op() -> tensor<2xf32> {
  %a = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = linalg.map { math.atan } ins(%a : tensor<2xf32>) outs(%a : tensor<2xf32>)
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @bytes_in_float_sums(
// CHECK-NEXT: arith.constant dense<-2.500000e+00> : tensor<f32>
func.func @bytes_in_float_sums() -> tensor<f32> {
  %a = arith.constant dense<[0.5, 1.0]> : tensor<2xf32>
  %b = arith.constant dense<[3, -4]> : tensor<2xi8>
  %empty = tensor.empty() : tensor<f32>
  %0 = fuse.gemm maps [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      reduce [0] ins(%a, %b : tensor<2xf32>, tensor<2xi8>) outs(%empty : tensor<f32>) {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// The numbers 0 to 999 span several blocks of lanes. Twice over they are a
// resource, of which only the last version is kept.
// CHECK-LABEL: func @large(
// CHECK-NEXT: arith.constant dense_resource<[[NAME:.*]]> : tensor<2x1000xi32>
// CHECK-NEXT: arith.constant dense<-332833500> : tensor<2xi32>
// CHECK-NEXT: return
// CHECK: [[NAME]]: "0x0400000000000000FFFFFFFFFEFFFFFF{{.*}}19FCFFFF"
func.func @large() -> (tensor<2x1000xi32>, tensor<2xi32>) {
  %empty = tensor.empty() : tensor<1000xi32>
  %iota = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<1000xi32>) {
  ^bb0(%out: i32):
    %i = linalg.index 0 : index
    %value = arith.index_cast %i : index to i32
    linalg.yield %value : i32
  } -> tensor<1000xi32>
  %rows = tensor.empty() : tensor<2x1000xi32>
  %0 = linalg.broadcast ins(%iota : tensor<1000xi32>) outs(%rows : tensor<2x1000xi32>) dimensions = [0]
  %1 = fuse.neg %0 : (tensor<2x1000xi32>) -> tensor<2x1000xi32>
  %2 = fuse.matmul %1, %iota : (tensor<2x1000xi32>, tensor<1000xi32>) -> tensor<2xi32>
  return %1, %2 : tensor<2x1000xi32>, tensor<2xi32>
}

{-#
  dialect_resources: {
    builtin: {
      two: "0x040000000100000002000000",
      flags: "0x01000000010001"
    }
  }
#-}
