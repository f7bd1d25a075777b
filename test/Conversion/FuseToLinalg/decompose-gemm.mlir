// RUN: fuse-opt %s --transform-interpreter --convert-gemm-to-linalg -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=fuse.yield < %t.mlir
// RUN: sed '/transform.named_sequence @/,/^  }/d' %t.mlir | fuse-opt --fuse-to-llvm=optimize=false \
// RUN: | mlir-runner --entry-point-result=f32 | FileCheck %s --check-prefix=RESULT

#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#bt = affine_map<(m, n, k) -> (n, k)>
#c = affine_map<(m, n, k) -> (m, n)>

module attributes {transform.with_named_sequence} {
  // CHECK-LABEL: @plain(
  // CHECK:      %[[ZEROS:.*]] = linalg.fill {{.*}} outs(%arg1
  // CHECK-NEXT: %[[Y:.*]] = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg0 {{.*}} outs(%[[ZEROS]]
  // CHECK-NEXT: return %[[Y]]
  func.func @plain(%x: tensor<4x4xi8>, %y: tensor<4x4xi32>) -> tensor<4x4xi32> {
    %0 = fuse.gemm maps [#a, #b, #c] reduce [2] ins(%x, %x : tensor<4x4xi8>, tensor<4x4xi8>) outs(%y : tensor<4x4xi32>)
        attributes {lhs_unsigned, rhs_unsigned} {
    ^bb0(%sum: i32):
      fuse.yield %sum : i32
    } -> tensor<4x4xi32>
    return %0 : tensor<4x4xi32>
  }

  // CHECK-LABEL: @transposed(
  // CHECK: %[[SUMS:.*]] = linalg.contract
  // CHECK: linalg.generic {{.*}} ins(%[[SUMS]]
  // CHECK:   math.absi
  func.func @transposed(%x: tensor<4x4xi8>, %y: tensor<4x4xi32>) -> tensor<4x4xi32> {
    %0 = fuse.gemm maps [#a, #bt, #c] reduce [2] ins(%x, %x : tensor<4x4xi8>, tensor<4x4xi8>) outs(%y : tensor<4x4xi32>) {
    ^bb0(%sum: i32):
      %1 = math.absi %sum : i32
      fuse.yield %1 : i32
    } -> tensor<4x4xi32>
    return %0 : tensor<4x4xi32>
  }

  // No named op has factors of two signs.
  // CHECK-LABEL: @mixed(
  // CHECK: linalg.generic
  // CHECK:   arith.extui
  // CHECK:   arith.extsi
  func.func @mixed(%x: tensor<4x4xi8>, %y: tensor<4x4xi32>) -> tensor<4x4xi32> {
    %0 = fuse.gemm maps [#a, #b, #c] reduce [2] ins(%x, %x : tensor<4x4xi8>, tensor<4x4xi8>) outs(%y : tensor<4x4xi32>)
        attributes {lhs_unsigned} {
    ^bb0(%sum: i32):
      fuse.yield %sum : i32
    } -> tensor<4x4xi32>
    return %0 : tensor<4x4xi32>
  }

  // Upstream's transform op needs a result, so the conversion takes this one.
  // CHECK-LABEL: @main(
  // CHECK: %[[SUMS:.*]] = memref.alloc() : memref<2x2xf32>
  // CHECK: linalg.generic {{.*}} outs(%[[SUMS]]
  // CHECK: linalg.generic {{.*}} ins(%[[SUMS]]
  // CHECK: memref.dealloc %[[SUMS]]
  // RESULT: -2.700000e+01
  func.func @main() -> f32 {
    %c1 = arith.constant 1 : index
    %three = arith.constant 3.0 : f16
    %x = memref.alloca() : memref<2x3xf16>
    %y = memref.alloca() : memref<2x2xf32>
    linalg.fill ins(%three : f16) outs(%x : memref<2x3xf16>)
    fuse.gemm maps [#a, #bt, #c] reduce [2] ins(%x, %x : memref<2x3xf16>, memref<2x3xf16>) outs(%y : memref<2x2xf32>) {
    ^bb0(%sum: f32):
      %0 = arith.negf %sum : f32
      fuse.yield %0 : f32
    }
    %result = memref.load %y[%c1, %c1] : memref<2x2xf32>
    return %result : f32
  }

  transform.named_sequence @__transform_main(%module: !transform.any_op {transform.readonly}) {
    %gemms = transform.structured.match ops{["fuse.gemm"]} filter_result_type = tensor<4x4xi32> in %module : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.decompose_interface %gemms : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
