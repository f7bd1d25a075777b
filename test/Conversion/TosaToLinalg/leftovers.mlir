// RUN: fuse-opt %s --fuse-convert-tosa --split-input-file --allow-unregistered-dialect --verify-diagnostics | FileCheck %s

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot convert 'tosa.custom' of type '(tensor<4xf32>) -> tensor<4xf32>'}}
  %0 = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// Other ops are neither folded nor checked.
// CHECK-LABEL: @mixed
// CHECK:       linalg.generic
// CHECK:       "other.op"
// CHECK-NEXT:  arith.index_cast
// CHECK-NEXT:  tensor.extract
func.func @mixed(%x: tensor<4xf32>, %id: i32) -> f32 {
  %0 = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "other.op"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %i = arith.index_cast %id : i32 to index
  %2 = tensor.extract %1[%i] : tensor<4xf32>
  return %2 : f32
}
