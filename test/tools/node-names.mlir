// Locations that hold only names, as those of ONNX nodes do.
// RUN: fuse-run %s --explain --profile 2>&1 | FileCheck %s
// CHECK: fuse-run: remark: '/layer.0/{{.*}}': tuned kernel
// CHECK: kernel 0: {{.*}} in '/layer.0/'{{$}}
func.func @main(%x: tensor<8x8xf32> loc("x")) -> tensor<8x8xf32> {
  %0 = fuse.matmul %x, %x : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32> loc("/layer.0/MatMul")
  %1 = fuse.relu %0 : (tensor<8x8xf32>) -> tensor<8x8xf32> loc("/layer.0/Relu")
  return %1 : tensor<8x8xf32>
}
