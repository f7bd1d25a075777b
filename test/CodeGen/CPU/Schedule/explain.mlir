// RUN: fuse-opt %s --fuse-to-llvm="target=x86_64-linux-gnu cpu=haswell explain" -o /dev/null 2>&1 | FileCheck %s

func.func @f(%a: tensor<?x32xf32>, %table: tensor<9xf32>, %ids: tensor<5xi64>) -> (tensor<?x48xf32>, tensor<9xf32>, tensor<5xf32>) {
  %w = arith.constant dense<1.0> : tensor<32x48xf32>
  // CHECK: explain.mlir:[[@LINE+1]]:{{.*}} remark: tuned kernel, M x N x K = ? x 48 x 32: rows from the left operand, read in place; columns packed at compile time; #fuse.schedule<instruction = "fma"
  %0 = fuse.matmul %a, %w : (tensor<?x32xf32>, tensor<32x48xf32>) -> tensor<?x48xf32>
  // CHECK: explain.mlir:[[@LINE+1]]:{{.*}} remark: 'linalg.generic' runs as a vector loop of its own
  %1 = fuse.exp %table : (tensor<9xf32>) -> tensor<9xf32>
  %empty = tensor.empty() : tensor<5xf32>
  // CHECK: explain.mlir:[[@LINE+1]]:{{.*}} remark: 'linalg.generic' misses the tuned path and runs as scalar loops: one of its indexing maps divides
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%table : tensor<9xf32>) outs(%empty : tensor<5xf32>) {
  ^bb0(%x: f32, %unused: f32):
    linalg.yield %x : f32
  } -> tensor<5xf32>
  return %0, %1, %2 : tensor<?x48xf32>, tensor<9xf32>, tensor<5xf32>
}
