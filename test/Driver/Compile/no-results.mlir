// RUN: not fuse-compile %s -o %t.o 2>&1 | FileCheck %s

// CHECK: no-results.mlir:[[@LINE+1]]:1: error: the function returns nothing
func.func @f(%a: tensor<2xf32>) {
  return
}
