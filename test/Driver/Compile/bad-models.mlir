// Faults that MLIR's verifier accepts. Only the entry's own count.

// DEFINE: %{entry} =
// DEFINE: %{refuse} = not fuse-compile %s -o %t.o --entry=%{entry} 2>&1 | FileCheck %s --check-prefix=%{entry}

// REDEFINE: %{entry} = SCALAR
// RUN: %{refuse}
// SCALAR: bad-models.mlir:[[#@LINE+1]]:1: error: input 1 has type 'f32', but must be a dense tensor of known rank
func.func @SCALAR(%x: tensor<2xf32>, %y: f32) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

// REDEFINE: %{entry} = UNRANKED
// RUN: %{refuse}
// UNRANKED: error: output 0 has type 'tensor<*xf32>'
func.func @UNRANKED(%x: tensor<2xf32>) -> tensor<*xf32> {
  %0 = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  return %0 : tensor<*xf32>
}

// REDEFINE: %{entry} = ELEMENT
// RUN: %{refuse}
// ELEMENT: error: input 0 has type 'tensor<2xi3>', but its elements must be one of f16, bf16,
func.func @ELEMENT(%x: tensor<2xi3>) -> tensor<2xi3> {
  return %x : tensor<2xi3>
}

// REDEFINE: %{entry} = HUGE
// RUN: %{refuse}
// HUGE: error: the size of 'tensor<4000000000x?x1000000000xf32>' overflows 64 bits
func.func @HUGE(%x: tensor<4000000000x?x1000000000xf32>, %y: tensor<f32>) -> tensor<f32> {
  return %y : tensor<f32>
}

// REDEFINE: %{entry} = ABSENT
// RUN: %{refuse}
func.func @ABSENT() -> tensor<2xf32> {
  // ABSENT: bad-models.mlir:[[#@LINE+1]]:8: error: the file has no data for the resource 'absent'
  %0 = arith.constant dense_resource<absent> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// REDEFINE: %{entry} = SHORT
// RUN: %{refuse}
// SHORT: error: the resource 'pair' has 8 bytes, but 'tensor<3xf32>' takes 12
func.func @SHORT() -> tensor<3xf32> {
  %0 = arith.constant dense_resource<pair> : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// RUN: fuse-run %s --entry=good | FileCheck %s
// RUN: fuse-opt %s --emit-bytecode -o %t.mlirbc
// RUN: fuse-run %t.mlirbc --entry=good | FileCheck %s
// CHECK: output 0: tensor<2xf32> = [1, 2]
func.func @good() -> tensor<2xf32> {
  %0 = arith.constant dense_resource<pair> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

{-#
  dialect_resources: {
    builtin: {pair: "0x040000000000803F00000040"}
  }
#-}
