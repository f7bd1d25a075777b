// RUN: split-file %s %t
// DEFINE: %{merge} = --fuse-merge-composites="patterns=%t/patterns.mlir explain"
// RUN: fuse-opt %t/graph.mlir %{merge} --verify-diagnostics=only-expected -o %t/once.mlir
// RUN: FileCheck %t/graph.mlir < %t/once.mlir
// RUN: fuse-opt %t/once.mlir %{merge} 2> /dev/null | diff - %t/once.mlir

//--- patterns.mlir
!t = tensor<*xf32>

func.func @rows_of_4(%a: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = fuse.exp %a : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

func.func @halve(%a: !t) -> !t attributes {fuse.any_element_type} {
  %half = arith.constant dense<0.5> : tensor<f32>
  %0 = fuse.mul %a, %half : (!t, tensor<f32>) -> !t
  return %0 : !t
}

func.func @last_axis(%a: !t) -> !t {
  %0 = fuse.softmax %a {axis = -1} : (!t) -> !t
  return %0 : !t
}

func.func @any_axis(%a: !t) -> !t {
  %0 = fuse.log_softmax %a {axis = 0, fuse.any = ["axis"]} : (!t) -> !t
  return %0 : !t
}

func.func @any_permutation(%a: !t) -> !t {
  %0 = "fuse.transpose"(%a) : (!t) -> !t
  return %0 : !t
}

func.func @passed(%a: !t, %b: !t {fuse.constant}) -> !t {
  %0 = fuse.sub %a, %b : (!t, !t) -> !t
  return %0 : !t
}

func.func @bound(%a: !t, %b: !t {fuse.bind}) -> !t {
  %0 = fuse.div %a, %b : (!t, !t) -> !t
  return %0 : !t
}

//--- graph.mlir
!t = tensor<2x2xf32>

// CHECK-LABEL: @types
// CHECK-COUNT-2: fuse.composite "rows_of_4"
// CHECK-COUNT-4: fuse.exp
func.func @types(%a: tensor<3x4xf32>, %b: tensor<?x4xf32>, %c: tensor<3x?xf32>, %d: tensor<4xf32>, %e: tensor<3x4xf16>, %f: tensor<3x5xf32>) {
  %0 = fuse.exp %a : (tensor<3x4xf32>) -> tensor<3x4xf32>
  %1 = fuse.exp %b : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %2 = fuse.exp %c : (tensor<3x?xf32>) -> tensor<3x?xf32>
  %3 = fuse.exp %d : (tensor<4xf32>) -> tensor<4xf32>
  // expected-remark @below {{has tensor<3x4xf16> where the pattern has tensor<?x4xf32>}}
  %4 = fuse.exp %e : (tensor<3x4xf16>) -> tensor<3x4xf16>
  %5 = fuse.exp %f : (tensor<3x5xf32>) -> tensor<3x5xf32>
  return
}

// The constant has another user, and so stays as well.
// CHECK-LABEL: @inner_constant
// CHECK-COUNT-2: arith.constant
// CHECK-NEXT: fuse.composite "halve" %arg0 {
// CHECK-NEXT: fuse.mul
func.func @inner_constant(%a: tensor<2xf16>) -> (tensor<2xf16>, tensor<f16>) {
  %half = arith.constant dense<0.5> : tensor<f16>
  %two = arith.constant dense<2.0> : tensor<f16>
  %0 = fuse.mul %half, %a : (tensor<f16>, tensor<2xf16>) -> tensor<2xf16>
  // expected-remark @below {{has another value}}
  %1 = fuse.mul %0, %two : (tensor<2xf16>, tensor<f16>) -> tensor<2xf16>
  return %1, %half : tensor<2xf16>, tensor<f16>
}

// CHECK-LABEL: @attributes
// CHECK-NEXT: fuse.composite "last_axis"
// CHECK-NEXT: fuse.softmax
// CHECK-NEXT: fuse.composite "any_axis"
// CHECK-NEXT: fuse.composite "any_permutation"
func.func @attributes(%a: !t) -> !t {
  %0 = fuse.softmax %a {axis = -1} : (!t) -> !t
  // expected-remark @below {{does not have axis = -1}}
  %1 = fuse.softmax %0 {axis = 0} : (!t) -> !t
  %2 = fuse.log_softmax %1 {axis = 1} : (!t) -> !t
  %3 = fuse.transpose %2 {permutation = array<i64: 1, 0>} : (!t) -> !t
  return %3 : !t
}

// CHECK-LABEL: @constants
// CHECK-NEXT: %[[C:.*]] = arith.constant dense<3.0
// CHECK-NEXT: %[[X:.*]] = fuse.composite "passed" %arg0, %[[C]] {
// CHECK-NEXT: fuse.composite "bound" %[[X]] {
// CHECK-NEXT: fuse.sub
func.func @constants(%a: !t) -> !t {
  %three = arith.constant dense<3.0> : !t
  %seven = arith.constant dense<7.0> : !t
  %0 = fuse.sub %a, %three : (!t, !t) -> !t
  %1 = fuse.div %0, %seven : (!t, !t) -> !t
  // expected-remark @below {{wildcard #1 must be a constant}}
  %2 = fuse.sub %1, %a : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: func.func private @halve
// CHECK-NEXT: arith.constant dense<5.000000e-01> : tensor<f16>
// CHECK-LABEL: func.func private @any_axis
// CHECK-NEXT: fuse.log_softmax %arg0 {axis = 1 : i64}
// CHECK-LABEL: func.func private @bound
// CHECK-NEXT: arith.constant dense<7.0
