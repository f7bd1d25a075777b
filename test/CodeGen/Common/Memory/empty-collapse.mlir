// A reshape may merge a dynamic size with a static 0.
// RUN: fuse-run %s --size=size0=2 --size=size1=3 --check | FileCheck %s

// CHECK: output 0: tensor<2x0xf32> = []
// CHECK: output 1: tensor<2x3x0xf32> = []
func.func @merge(%x: tensor<?x?x0xf32>) -> (tensor<?x0xf32>, tensor<?x?x0xf32>) {
  %c0 = arith.constant 0 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?x0xf32>
  %0 = fuse.exp %x : (tensor<?x?x0xf32>) -> tensor<?x?x0xf32>
  %1 = fuse.reshape %0, %rows : (tensor<?x?x0xf32>, index) -> tensor<?x0xf32>
  return %1, %0 : tensor<?x0xf32>, tensor<?x?x0xf32>
}
