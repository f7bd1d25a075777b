// RUN: fuse-opt %s --fuse-inline-globals --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=ml_program

ml_program.global public mutable @bias(dense<2.0> : tensor<3xf32>) : tensor<3xf32>

// CHECK-LABEL: @read
// CHECK-NEXT:  arith.constant dense<2.0
func.func @read() -> tensor<3xf32> {
  %0 = ml_program.global_load @bias : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>

func.func @write(%x: tensor<i64>) {
  // expected-error @below {{cannot store to the global @seed, since compiled code keeps no state}}
  ml_program.global_store @seed = %x : tensor<i64>
  return
}

// -----

ml_program.global private @weights(#ml_program.extern<tensor<3xf32>>) : tensor<3xf32>

func.func @elsewhere() -> tensor<3xf32> {
  // expected-error @below {{the global 'weights' holds no constant of type 'tensor<3xf32>'}}
  %0 = ml_program.global_load_const @weights : tensor<3xf32>
  return %0 : tensor<3xf32>
}
