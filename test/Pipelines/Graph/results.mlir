// Each function, fused, against its unfused form on random inputs.
// RUN: fuse-run %s --check --entry=transposes
// RUN: fuse-run %s --check --entry=attention_heads --size=size0=3 --size=size1=5
// RUN: fuse-run %s --check --entry=past_reshapes --size=size0=5
// RUN: fuse-run %s --check --entry=regrouped
// RUN: fuse-run %s --check --entry=several_results
// RUN: fuse-run %s --check --entry=widening
// RUN: fuse-run %s --check --entry=combined --size=size0=7
// RUN: fuse-run %s --check --entry=linalg_forms

!cube = tensor<5x5x5xf32>
!square = tensor<4x4xf32>

func.func @transposes(%a: !cube, %b: !cube, %bias: tensor<5x1xf32>) -> !cube {
  %0 = fuse.transpose %a {permutation = array<i64: 1, 2, 0>} : (!cube) -> !cube
  %1 = fuse.tanh %0 : (!cube) -> !cube
  %2 = fuse.transpose %b {permutation = array<i64: 2, 0, 1>} : (!cube) -> !cube
  %3 = fuse.matmul %1, %2 : (!cube, !cube) -> !cube
  %4 = fuse.transpose %3 {permutation = array<i64: 2, 0, 1>} : (!cube) -> !cube
  %5 = fuse.sub %bias, %4 : (tensor<5x1xf32>, !cube) -> !cube
  %6 = fuse.transpose %5 {permutation = array<i64: 0, 2, 1>} : (!cube) -> !cube
  return %6 : !cube
}

// Merges heads, projects, and splits them again.
func.func @attention_heads(%x: tensor<?x3x?x2xf32>, %w: tensor<6x6xf32>, %bias: tensor<6xf32>) -> tensor<?x3x?x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %b = tensor.dim %x, %c0 : tensor<?x3x?x2xf32>
  %s = tensor.dim %x, %c2 : tensor<?x3x?x2xf32>
  %0 = fuse.transpose %x {permutation = array<i64: 0, 2, 1, 3>} : (tensor<?x3x?x2xf32>) -> tensor<?x?x3x2xf32>
  %1 = fuse.reshape %0, %b, %s : (tensor<?x?x3x2xf32>, index, index) -> tensor<?x?x6xf32>
  %2 = fuse.matmul %1, %w : (tensor<?x?x6xf32>, tensor<6x6xf32>) -> tensor<?x?x6xf32>
  %3 = fuse.add %2, %bias : (tensor<?x?x6xf32>, tensor<6xf32>) -> tensor<?x?x6xf32>
  %4 = fuse.reshape %3, %b, %s : (tensor<?x?x6xf32>, index, index) -> tensor<?x?x3x2xf32>
  %5 = fuse.transpose %4 {permutation = array<i64: 0, 2, 1, 3>} : (tensor<?x?x3x2xf32>) -> tensor<?x3x?x2xf32>
  return %5 : tensor<?x3x?x2xf32>
}

func.func @past_reshapes(%x: tensor<2x?x4xf32>, %w: !square) -> tensor<2x?x4xf32> {
  %c1 = arith.constant 1 : index
  %s = tensor.dim %x, %c1 : tensor<2x?x4xf32>
  %0 = fuse.reshape %x : (tensor<2x?x4xf32>) -> tensor<?x4xf32>
  %1 = fuse.matmul %0, %w : (tensor<?x4xf32>, !square) -> tensor<?x4xf32>
  %2 = fuse.reshape %1, %s : (tensor<?x4xf32>, index) -> tensor<2x?x4xf32>
  %3 = fuse.gelu %2 : (tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
  %4 = fuse.sub %3, %x : (tensor<2x?x4xf32>, tensor<2x?x4xf32>) -> tensor<2x?x4xf32>
  return %4 : tensor<2x?x4xf32>
}

func.func @regrouped(%x: tensor<2x4xf32>, %w: tensor<4x3xf32>, %r: tensor<3x1x2xf32>) -> tensor<3x1x2xf32> {
  %0 = fuse.matmul %x, %w : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  %1 = fuse.reshape %0 : (tensor<2x3xf32>) -> tensor<3x1x2xf32>
  %2 = fuse.sub %1, %r : (tensor<3x1x2xf32>, tensor<3x1x2xf32>) -> tensor<3x1x2xf32>
  return %2 : tensor<3x1x2xf32>
}

func.func @several_results(%x: !square, %w: !square) -> (!square, !square, !square) {
  %extra = fuse.abs %w : (!square) -> !square
  %y = fuse.matmul %x, %w : (!square, !square) -> !square
  %z = fuse.matmul %y, %w : (!square, !square) -> !square
  %t = fuse.transpose %y {permutation = array<i64: 1, 0>} : (!square) -> !square
  %u = fuse.relu %t : (!square) -> !square
  %v = fuse.sub %z, %y : (!square, !square) -> !square
  %r = fuse.mul %v, %extra : (!square, !square) -> !square
  return %y, %u, %r : !square, !square, !square
}

func.func @widening(%a: tensor<4x4xui8>, %b: tensor<4x4xi8>, %h: tensor<4x4xbf16>, %x: !square) -> (tensor<4x4xi32>, !square) {
  %0 = fuse.cast %a : (tensor<4x4xui8>) -> tensor<4x4xi32>
  %1 = fuse.cast %b : (tensor<4x4xi8>) -> tensor<4x4xi32>
  %2 = fuse.matmul %1, %0 : (tensor<4x4xi32>, tensor<4x4xi32>) -> tensor<4x4xi32>
  %3 = fuse.cast %h : (tensor<4x4xbf16>) -> !square
  %4 = fuse.matmul %x, %3 : (!square, !square) -> !square
  return %2, %4 : tensor<4x4xi32>, !square
}

func.func @combined(%x: tensor<?x2xf32>, %w: tensor<3x3xf32>) -> (tensor<?x2xf32>, tensor<?x3xf32>) {
  %wq = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %wk = arith.constant dense<[[5.0, 6.0, 7.0], [-8.0, 9.0, 0.5]]> : tensor<2x3xf32>
  %bq = arith.constant dense<[10.0, 20.0]> : tensor<2xf32>
  %bk = arith.constant dense<[30.0, 40.0, 50.0]> : tensor<3xf32>
  %0 = fuse.matmul %x, %wq : (tensor<?x2xf32>, tensor<2x2xf32>) -> tensor<?x2xf32>
  %q = fuse.add %0, %bq : (tensor<?x2xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  %1 = fuse.matmul %x, %wk : (tensor<?x2xf32>, tensor<2x3xf32>) -> tensor<?x3xf32>
  %k = fuse.add %1, %bk : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  %2 = fuse.matmul %k, %w : (tensor<?x3xf32>, tensor<3x3xf32>) -> tensor<?x3xf32>
  return %q, %2 : tensor<?x2xf32>, tensor<?x3xf32>
}

#id = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>

// Broadcasts along M and K, an init that is read, and a loop index.
func.func @linalg_forms(%x: !square, %v: tensor<4xf32>) -> !square {
  %e = tensor.empty() : !square
  %rows = linalg.broadcast ins(%v : tensor<4xf32>) outs(%e : !square) dimensions = [0]
  %0 = linalg.matmul ins(%rows, %x : !square, !square) outs(%rows : !square) -> !square
  %1 = linalg.matmul ins(%0, %rows : !square, !square) outs(%x : !square) -> !square
  %2 = linalg.generic {indexing_maps = [#id, #swap], iterator_types = ["parallel", "parallel"]}
      ins(%x : !square) outs(%1 : !square) {
  ^bb0(%in: f32, %out: f32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %p = arith.mulf %in, %f : f32
    %d = arith.subf %out, %p : f32
    linalg.yield %d : f32
  } -> !square
  %3 = linalg.add ins(%2, %x : !square, !square) outs(%e : !square) -> !square
  return %3 : !square
}
