// RUN: fuse-opt %s --convert-linalg-to-fuse | FileCheck %s

// CHECK-LABEL: @narrow_sum(
//       CHECK: linalg.generic
//       CHECK:   arith.extf
//  CHECK-NEXT:   arith.addf {{.*}} : f32
//       CHECK: arith.truncf
func.func @narrow_sum(%x: tensor<?x8xbf16>, %init: tensor<?xbf16>) -> tensor<?xbf16> {
  %y = linalg.reduce { arith.addf } ins(%x : tensor<?x8xbf16>) outs(%init : tensor<?xbf16>) dimensions = [1]
  return %y : tensor<?xbf16>
}

// CHECK-LABEL: @maximum_loses_nothing(
//   CHECK-NOT: f32
func.func @maximum_loses_nothing(%x: tensor<8xf16>, %init: tensor<f16>) -> tensor<f16> {
  %y = linalg.reduce { arith.maximumf } ins(%x : tensor<8xf16>) outs(%init : tensor<f16>) dimensions = [0]
  return %y : tensor<f16>
}
