// DEFINE: %{vary} = %s | awk -f %S/Inputs/count.awk > %t.mlir && fuse-run %t.mlir --check \
// DEFINE:   && fuse-opt %t.mlir --fuse-optimize --mlir-print-local-scope | FileCheck %s

// RUN: sed 's/FIELDS/32, 64, 1, 32, 2047/; s/SHAPE/32x64/; s/ORDER/0, 1/' %{vary} --check-prefix=TIED
// RUN: sed 's/FIELDS/64, 32, 32, 1, 2047/; s/SHAPE/64x32/; s/ORDER/1, 0/' %{vary} --check-prefix=TIED
//     TIED: %[[TABLE:.*]] = arith.constant {{.*}} : tensor<64x32xf32>
// TIED-NOT: arith.constant dense
//     TIED: tensor.extract %[[TABLE]]
//     TIED: fuse.gemm maps [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} ins(%{{.*}}, %[[TABLE]] :

// Only the last element differs.
// RUN: sed 's/FIELDS/32, 64, 1, 32, 2046/; s/SHAPE/32x64/; s/ORDER/0, 1/' %{vary} --check-prefix=APART
// RUN: sed 's/FIELDS/64, 32, 32, 1, 2046/; s/SHAPE/64x32/; s/ORDER/1, 0/' %{vary} --check-prefix=APART
// APART-COUNT-2: arith.constant dense

#all = affine_map<(i, j) -> (i, j)>
!weights = tensor<SHAPExf32>
func.func @model(%x: tensor<5x32xf32>) -> (tensor<5x32xf32>, tensor<5x64xf32>) {
  %weights = arith.constant dense<COUNT<FIELDS>> : !weights
  %table = arith.constant dense<COUNT<64, 32, 32, 1, 2047>> : tensor<64x32xf32>
  %empty = tensor.empty() : tensor<5x32xf32>
  %rows = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<5x32xf32>) outs(%empty : tensor<5x32xf32>) {
  ^bb0(%in: f32, %out: f32):
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<64x32xf32>
    %sum = arith.addf %in, %element : f32
    linalg.yield %sum : f32
  } -> tensor<5x32xf32>
  %factor = fuse.transpose %weights {permutation = array<i64: ORDER>} : (!weights) -> tensor<32x64xf32>
  %y = fuse.matmul %x, %factor : (tensor<5x32xf32>, tensor<32x64xf32>) -> tensor<5x64xf32>
  return %rows, %y : tensor<5x32xf32>, tensor<5x64xf32>
}
