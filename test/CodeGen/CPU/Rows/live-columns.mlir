// Blocks skip hidden columns only where that changes no result.

// DEFINE: %{run} = > %t.mlir && fuse-run %t.mlir --check --explain --size=s=90 --size=t=100 2>&1 | FileCheck %s --check-prefix
// SKIPS: each of which skips the columns that its mask hides
// KEEPS-NOT: skips
// KEEPS: matches -O0

// RUN: sed 's/ORDER/sle/; s/HIDDEN/0xFF800000/; s/RESULT/weights/' %s %{run}=SKIPS
// RUN: sed 's/ORDER/sge/; s/HIDDEN/0xFF800000/; s/RESULT/weights/' %s %{run}=SKIPS
// The first row sees nothing, and is NaN.
// RUN: sed 's/ORDER/slt/; s/HIDDEN/0xFF800000/; s/RESULT/weights/' %s %{run}=SKIPS
// RUN: sed 's/ORDER/sle/; s/HIDDEN/-3.0/; s/RESULT/weights/' %s %{run}=KEEPS
// RUN: sed 's/ORDER/ne/; s/HIDDEN/0xFF800000/; s/RESULT/weights/' %s %{run}=KEEPS
// RUN: sed 's/ORDER/sle/; s/HIDDEN/0xFF800000/; s/RESULT/raised/' %s %{run}=KEEPS

!rows = tensor<?x16xf32>
!scores = tensor<?x?xf32>
func.func @attention(%q: !rows {fuse.size_names = ["s"]}, %k: tensor<16x?xf32> {fuse.size_names = ["t"]}, %v: !rows {fuse.size_names = ["t"]}) -> !rows {
  %hidden = arith.constant HIDDEN : f32
  %0 = fuse.matmul %q, %k : (!rows, tensor<16x?xf32>) -> !scores
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%0 : !scores) {
  ^bb0(%score: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %isSeen = arith.cmpi ORDER, %j, %i : index
    %2 = arith.select %isSeen, %score, %hidden : f32
    linalg.yield %2 : f32
  } -> !scores
  %weights = fuse.softmax %1 {axis = 1} : (!scores) -> !scores
  %raised = fuse.exp %weights : (!scores) -> !scores
  %2 = fuse.matmul %RESULT, %v : (!scores, !rows) -> !rows
  return %2 : !rows
}
