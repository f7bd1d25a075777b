// Kernels other than gemms, against -O0 on the CPU.

// RUN: %{fill}7 %s > %t.mlir
// DEFINE: %{check} = %{simulate} %t.mlir --check --explain --entry

// RUN: %{check}=reductions 2>&1 | FileCheck %s --check-prefix=TEAMS
// TEAMS: the 4 steps that end here run as one kernel, with a warp for each row
// TEAMS: with a block for each row
// TEAMS: with a thread for each row
// TEAMS: 3 kernels out
func.func @reductions(%x: tensor<9x203xf16>, %long: tensor<2x70001xf64>, %bytes: tensor<40x50xi8>)
    -> (tensor<9x203xf16>, tensor<2x1xf64>, tensor<1x50xi8>) {
  %0 = fuse.softmax %x {axis = -1} : (tensor<9x203xf16>) -> tensor<9x203xf16>
  %1 = fuse.reduce_sum %long {axis = -1} : (tensor<2x70001xf64>) -> tensor<2x1xf64>
  %2 = fuse.reduce_max %bytes {axis = 0} : (tensor<40x50xi8>) -> tensor<1x50xi8>
  return %0, %1, %2 : tensor<9x203xf16>, tensor<2x1xf64>, tensor<1x50xi8>
}

// RUN: %{check}=attention --size=s=70 --size=t=131 2>&1 | FileCheck %s --check-prefix=FUSED
// RUN: %{check}=attention --size=s=1 --size=t=8
// FUSED: holds no matrix of scores
// FUSED: 1 kernel out (1 distinct), workspace 0 bytes
!q = tensor<2x?x40xf16>
!s = tensor<2x?x?xf16>
func.func @attention(%q: !q {fuse.size_names = ["s"]}, %k: !q {fuse.size_names = ["t"]}, %v: !q {fuse.size_names = ["t"]},
                     %mask: tensor<?x?xf16> {fuse.size_names = ["s", "t"]}) -> !q {
  %0 = fuse.transpose %k {permutation = array<i64: 0, 2, 1>} : (!q) -> tensor<2x40x?xf16>
  %1 = fuse.matmul %q, %0 : (!q, tensor<2x40x?xf16>) -> !s
  %2 = fuse.add %1, %mask : (!s, tensor<?x?xf16>) -> !s
  %3 = fuse.softmax %2 {axis = -1} : (!s) -> !s
  %4 = fuse.matmul %3, %v : (!s, !q) -> !q
  return %4 : !q
}

// RUN: %{check}=kept_scores 2>&1 | FileCheck %s --check-prefix=KEPT --implicit-check-not='no matrix of scores'
// KEPT: 3 kernels out
!m = tensor<20x20xf32>
func.func @kept_scores(%q: !m, %k: !m, %v: !m) -> (!m, !m) {
  %0 = fuse.matmul %q, %k : (!m, !m) -> !m
  %1 = fuse.softmax %0 {axis = -1} : (!m) -> !m
  %2 = fuse.matmul %1, %v : (!m, !m) -> !m
  return %1, %2 : !m, !m
}

// Such a range makes threads compute elements again.
// RUN: %{check}=log_space
!l = tensor<2x9x9xf32>
func.func @log_space(%a: !l, %b: !l) -> !l {
  %range = arith.constant dense<300.0> : tensor<f32>
  %0 = fuse.mul %a, %range : (!l, tensor<f32>) -> !l
  %1 = fuse.mul %b, %range : (!l, tensor<f32>) -> !l
  %2 = fuse.log_matmul %0, %1 : (!l, !l) -> !l
  return %2 : !l
}

// A scan, a gather from packed weights, and math that a CPU leaves to libm.
// RUN: %{check}=bodies
func.func @bodies(%x: tensor<5x33xf32>, %rows: tensor<5xi64>) -> tensor<5x33xf32> {
  %table = arith.constant dense<"0xBITS4<66>"> : tensor<2x33xi4>
  %zeros = arith.constant dense<0.0> : tensor<5xf32>
  %empty = tensor.empty() : tensor<5x33xf32>
  %scan:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>,
                                             affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%x, %rows : tensor<5x33xf32>, tensor<5xi64>) outs(%empty, %zeros : tensor<5x33xf32>, tensor<5xf32>) {
  ^bb0(%in: f32, %row: i64, %out: f32, %sum: f32):
    %i = arith.index_cast %row : i64 to index
    %j = linalg.index 1 : index
    %q = tensor.extract %table[%i, %j] : tensor<2x33xi4>
    %0 = arith.sitofp %q : i4 to f32
    %1 = math.atan2 %in, %0 : f32
    %2 = math.cosh %1 : f32
    %3 = arith.addf %sum, %2 : f32
    linalg.yield %3, %3 : f32, f32
  } -> (tensor<5x33xf32>, tensor<5xf32>)
  return %scan#0 : tensor<5x33xf32>
}

// The host reads and writes single elements, and takes the branch.
// RUN: %{check}=branch
func.func @branch(%x: !m) -> (!m, tensor<1xf32>) {
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %element = tensor.extract %x[%c3, %c3] : !m
  %isPositive = arith.cmpf ogt, %element, %zero : f32
  %0 = scf.if %isPositive -> !m {
    %1 = fuse.matmul %x, %x : (!m, !m) -> !m
    scf.yield %1 : !m
  } else {
    %1 = fuse.exp %x : (!m) -> !m
    scf.yield %1 : !m
  }
  %single = tensor.from_elements %element : tensor<1xf32>
  return %0, %single : !m, tensor<1xf32>
}

// RUN: not %{check}=needs_libm 2>&1 | FileCheck %s --check-prefix=LIBM
// LIBM: error: 'math.atan' of 'f64' needs libm, which a GPU lacks
func.func @needs_libm(%x: tensor<4xf64>) -> tensor<4xf64> {
  %0 = math.atan %x : tensor<4xf64>
  return %0 : tensor<4xf64>
}
