// RUN: fuse-opt %s --fuse-optimize --fuse-lower-kernels -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=fuse. < %t.mlir
// RUN: xargs -0 -a %S/Inputs/stock-passes.txt mlir-opt %t.mlir --pass-pipeline \
// RUN: | mlir-runner --entry-point-result=f32 | FileCheck %s --check-prefix=RESULT

// RUN: not fuse-opt %s --fuse-lower-kernels 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: error: 'fuse.matmul' is no kernel yet; run --fuse-optimize first
// RUN: not fuse-opt %s --fuse-optimize --fuse-lower-kernels=threads=auto 2>&1 | FileCheck %s --check-prefix=AUTO
// AUTO: error: threads=auto {{.*}} needs the option openmp

!t = tensor<2x2xf32>

// The host's symbol keeps its name.
// CHECK-LABEL: func.func private @kernels0(%arg0: f32) -> f32
func.func private @kernels0(%x: f32 {fuse.name = "scale"}) -> f32 {
  return %x : f32
}

// Each element goes from x to 2 x^2 times the scale: 1, 1, 4, and then to 4 + 4 + 4.
// RESULT: 1.200000e+01
// CHECK-LABEL: func.func @main() -> f32
// CHECK:       scf.for
// CHECK:         func.call @kernels0(
// CHECK:         bufferization.alloc_tensor
// CHECK:         func.call @kernels{{[0-9_]+}}({{.*}}) : (memref<2x2xf32>, f32, memref<2x2xf32>, memref<?xi8>) -> ()
// CHECK:         bufferization.materialize_in_destination
// CHECK:       scf.for
// CHECK:         linalg.copy
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %half = arith.constant 0.5 : f32
  %two = arith.constant 2.0 : f32
  %ones = arith.constant dense<1.0> : !t
  %squared = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %ones) -> !t {
    %first = arith.cmpi eq, %i, %c0 : index
    %chosen = arith.select %first, %half, %two : f32
    %scale = func.call @kernels0(%chosen) : (f32) -> f32
    %product = fuse.matmul %x, %x : (!t, !t) -> !t
    %scales = tensor.splat %scale : !t
    %y = fuse.mul %product, %scales : (!t, !t) -> !t
    %kept = bufferization.materialize_in_destination %y in %x : (!t, !t) -> !t
    scf.yield %kept : !t
  }
  // A reduction into what a loop carries, over a slice whose place and size are scalars.
  %zero = arith.constant dense<0.0> : tensor<f32>
  %total = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> tensor<f32> {
    %size = arith.addi %i, %c1 : index
    %row = tensor.extract_slice %squared[%i, 0] [1, %size] [1, 1] : !t to tensor<?xf32>
    %more = linalg.reduce { arith.addf } ins(%row : tensor<?xf32>) outs(%sum : tensor<f32>) dimensions = [0]
    scf.yield %more : tensor<f32>
  }
  %result = tensor.extract %total[] : tensor<f32>
  return %result : f32
}
