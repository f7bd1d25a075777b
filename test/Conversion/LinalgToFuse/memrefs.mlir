// RUN: fuse-opt %s --convert-linalg-to-fuse=memrefs | FileCheck %s
// RUN: fuse-opt %s --convert-linalg-to-fuse | FileCheck %s --check-prefix=DEFAULT
// RUN: fuse-opt %s --fuse-to-llvm=explain 2> %t.remarks | mlir-runner --entry-point-result=f32 | FileCheck %s --check-prefix=RESULT
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: fuse-opt %s --fuse-lower-kernels=explain 2>&1 | FileCheck %s --check-prefix=HOSTED

// HOSTED:  remark: 'linalg.matmul' stays with the host: this pass takes only ops on tensors
// CHECK:   fuse.gemm {{.*}} extras(%[[C:.*]] : memref<9x20xf32, strided<[40, 2]>>) outs(%[[C]] :
// DEFAULT: linalg.matmul
// REMARK:  tuned kernel
// RESULT:  2.810000e+02
func.func @main() -> f32 {
  %c8 = arith.constant 8 : index
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %a = memref.alloca() : memref<9x70xf32>
  %b = memref.alloca() : memref<70x20xf32>
  %wide = memref.alloca() : memref<9x40xf32>
  linalg.fill ins(%two : f32) outs(%a : memref<9x70xf32>)
  linalg.fill ins(%two : f32) outs(%b : memref<70x20xf32>)
  linalg.fill ins(%one : f32) outs(%wide : memref<9x40xf32>)
  %c = memref.subview %wide[0, 0] [9, 20] [1, 2] : memref<9x40xf32> to memref<9x20xf32, strided<[40, 2]>>
  linalg.matmul ins(%a, %b : memref<9x70xf32>, memref<70x20xf32>) outs(%c : memref<9x20xf32, strided<[40, 2]>>)
  %result = memref.load %wide[%c8, %c8] : memref<9x40xf32>
  return %result : f32
}
