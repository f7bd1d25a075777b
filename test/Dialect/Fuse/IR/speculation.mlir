// RUN: fuse-opt %s --loop-invariant-code-motion | FileCheck %s

// A loop of no trips must not fail on sizes that only its body minds.

// CHECK-LABEL: func @loop(
//       CHECK: fuse.add
//  CHECK-NEXT: scf.for
//  CHECK-NEXT:   fuse.mul
//  CHECK-NEXT:   fuse.reshape
//  CHECK-NEXT:   fuse.composite
func.func @loop(%trips: index, %static: tensor<4xf32>, %dynamic: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %trips step %c1 {
    %0 = fuse.mul %static, %dynamic : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
    %1 = fuse.reshape %dynamic : (tensor<?xf32>) -> tensor<?x2xf32>
    %2 = fuse.add %static, %static : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %3 = fuse.composite "same" %static {decomposition = @same} : (tensor<4xf32>) -> tensor<4xf32>
  }
  return
}

func.func private @same(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
