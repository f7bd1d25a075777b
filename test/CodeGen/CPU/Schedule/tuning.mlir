// Inputs/tuning-1.json has version 1 of the format. Every later release must
// read it as it is.

// DEFINE: %{file} = %S/Inputs/tuning-1.json
// DEFINE: %{target} = target=x86_64-linux-gnu cpu=x86-64
// DEFINE: %{apply} = fuse-opt %s --fuse-set-target="%{target}" --fuse-optimize --fuse-bufferize
// DEFINE: %{compile} = fuse-compile %s -o %t.mlir --target=x86_64-linux-gnu --cpu=x86-64

// RUN: %{apply} --fuse-apply-tuning="tuning=%{file}" --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @fixed
// CHECK: fuse.gemm {{.*}} tile_m = 3, tile_n = 8
func.func @fixed(%a: tensor<12x16xf32>, %b: tensor<16x20xf32>) -> tensor<12x20xf32> {
  %y = fuse.matmul %a, %b : (tensor<12x16xf32>, tensor<16x20xf32>) -> tensor<12x20xf32>
  return %y : tensor<12x20xf32>
}

// CHECK-LABEL: @ranges
// CHECK: scf.if
// CHECK-NEXT: fuse.gemm {{.*}} tile_m = 1,
// CHECK: else
// CHECK: scf.if
// CHECK-NEXT: fuse.gemm {{.*}} tile_m = 5,
// CHECK: else
// CHECK-NOT: schedule
func.func @ranges(%a: tensor<?x2xf32>) -> tensor<?x8xf32> {
  %w = arith.constant dense<[[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8],
                             [1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8]]> : tensor<2x8xf32>
  %y = fuse.matmul %a, %w : (tensor<?x2xf32>, tensor<2x8xf32>) -> tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// CHECK-LABEL: @other_epilogue
// CHECK-NOT: schedule
func.func @other_epilogue(%a: tensor<12x16xf32>, %b: tensor<16x20xf32>) -> tensor<12x20xf32> {
  %p = fuse.matmul %a, %b : (tensor<12x16xf32>, tensor<16x20xf32>) -> tensor<12x20xf32>
  %y = fuse.relu %p : (tensor<12x20xf32>) -> tensor<12x20xf32>
  return %y : tensor<12x20xf32>
}

// CHECK-LABEL: @other_layout
// CHECK-NOT: schedule
func.func @other_layout(%a: tensor<12x16xf32>, %b: tensor<20x16xf32>) -> tensor<12x20xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<20x16xf32>) -> tensor<16x20xf32>
  %y = fuse.matmul %a, %t : (tensor<12x16xf32>, tensor<16x20xf32>) -> tensor<12x20xf32>
  return %y : tensor<12x20xf32>
}

// CHECK-LABEL: @own
// CHECK: fuse.gemm {{.*}} tile_m = 2, tile_n = 4
func.func @own(%a: tensor<12x16xf32>, %b: tensor<16x20xf32>) -> tensor<12x20xf32> {
  %y = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "mul_add",
      tile_m = 2, tile_n = 4, block_m = 2, block_n = 4, block_k = 4>}
      : (tensor<12x16xf32>, tensor<16x20xf32>) -> tensor<12x20xf32>
  return %y : tensor<12x20xf32>
}

// RUN: fuse-opt %s --fuse-to-llvm="%{target} tuning=%{file} explain" -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXPLAIN
// EXPLAIN: remark: record 0 of '{{.*}}' gives the schedule
// EXPLAIN: remark: record 1 of '{{.*}}' gives the schedule for M from 0 to 1
// EXPLAIN: remark: record 2 of '{{.*}}' keeps the default schedule for M from 2 to 8
// EXPLAIN: remark: record 3 of '{{.*}}' gives the schedule for M from 9
// EXPLAIN: remark: '{{.*}}' has no record for f32 * f32 -> f32, [12 x 20; 16]
// EXPLAIN: remark: the op's own schedule goes before any tuning record

// All three branches read one packed copy of the weight.
// RUN: %{compile} --entry=ranges --tuning=%{file}
// RUN: grep 'llvm.mlir.global.*packed' %t.mlir | count 1

// DEFINE: %{run} = fuse-run %s --cpu=x86-64 --threads=1 --tuning=%{file} --check
// RUN: %if host-x86-64 %{ %{run} --entry=fixed %}
// RUN: %if host-x86-64 %{ echo 0 1 8 9 | tr ' ' '\n' | xargs -I M %{run} --entry=ranges --size=size0=M %}

// RUN: %{compile} --entry=other_layout --tuning=%{file} 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: fuse-compile: warning: no record of '{{.*}}' was used: they are for other kernels or sizes
// RUN: %{compile} --entry=fixed --cpu=haswell --tuning=%{file} 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: they are for x86-64 with 128-bit vectors and threads=1, or znver4 {{.*}}, not for haswell with 256-bit

// DEFINE: %{refuse} = %{file} > %t.json && not %{compile} --entry=fixed --tuning=%t.json 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/version": 1/version": 2/' %{refuse}=NEWER
// NEWER: error: the tuning file '{{.*}}' has version 2, but this release reads only up to 1
// RUN: sed 's/"records"/"kernels"/' %{refuse}=FOREIGN
// FOREIGN: error: '{{.*}}' is no tuning file
// RUN: head -n 9 %{refuse}=CUT
// CUT: error: the tuning file '{{.*}}' is not JSON
// RUN: sed 's/"max_m": 8/"max_m": "8"/' %{refuse}=FIELD
// FIELD: error: record 2 of '{{.*}}' is not valid: expected integer at record.max_m
// RUN: sed 's/"max_m": 8/"max_m": 1/' %{refuse}=RANGE
// RANGE: error: record 2 of '{{.*}}' is not valid: M from 2 to 1 is no range
// RUN: sed 's/"max_m": 8/"max_m": 9/' %{refuse}=OVERLAP
// OVERLAP: error: records 2 and 3 of '{{.*}}' are for the same kernel and sizes
// RUN: sed 's/block_m = 6/block_m = 7/' %{refuse}=SYNTAX
// SYNTAX: error: record 0 of {{.*}} is no valid #fuse.schedule: block_m (7) must be a multiple of tile_m (3)
// RUN: sed 's/mul_add/fma/' %{refuse}=IMPOSSIBLE
// IMPOSSIBLE: tuning.mlir:14:8: error: cannot carry out this schedule: the target has no 'fma', {{.*}}; it is from record 0 of
