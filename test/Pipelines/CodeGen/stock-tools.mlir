// RUN: fuse-opt %s --fuse-to-llvm -o %t.mlir
// RUN: mlir-translate %t.mlir --mlir-to-llvmir | FileCheck %s --check-prefix=LLVM
// RUN: mlir-runner %t.mlir -e main --entry-point-result=void \
// RUN:   --shared-libs=%llvm_lib/libmlir_runner_utils.so,%llvm_lib/libmlir_c_runner_utils.so | FileCheck %s

// LLVM: define dso_local i32 @layer(ptr %{{.*}}, ptr %{{.*}}, i64 %{{.*}}, ptr %{{.*}})
// LLVM: define dso_local i64 @layer_workspace_size(i64
// LLVM: define dso_local i32 @layer_output_shapes(i64
// LLVM: define dso_local i32 @layer_invoke(ptr
func.func @layer(%x: tensor<?x2xf32>) -> tensor<?x3xf32> {
  %w = arith.constant dense<[[1.0, -2.0, 3.0], [4.0, 0.5, -6.0]]> : tensor<2x3xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %1 = fuse.relu %0 : (tensor<?x3xf32>) -> tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

func.func private @printMemrefF32(tensor<*xf32> {bufferization.access = "read"})

// CHECK: [9, 0, 0]
// CHECK: [0, 2, 0]
// CHECK: ( 9, 0, 0 )
func.func @main() {
  %x = arith.constant dense<[[1.0, 2.0], [-1.0, 0.0]]> : tensor<2x2xf32>
  %dynamic = tensor.cast %x : tensor<2x2xf32> to tensor<?x2xf32>
  %y = call @layer(%dynamic) : (tensor<?x2xf32>) -> tensor<?x3xf32>
  %unranked = tensor.cast %y : tensor<?x3xf32> to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %row = vector.transfer_read %y[%c0, %c0], %pad : tensor<?x3xf32>, vector<3xf32>
  vector.print %row : vector<3xf32>
  return
}
