// DEFINE: %{blocks} = fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=znver3" --fuse-optimize --fuse-bufferize --cse
// RUN: %{blocks} --fuse-row-blocks --cse | FileCheck %s
// RUN: %{blocks} --fuse-row-blocks=explain -o /dev/null 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// RUN: fuse-run %s --check --entry=attention --size=size0=53 --size=size1=70 --size=size2=70
// RUN: fuse-run %s --check --entry=attention --size=size0=0 --size=size1=0 --size=size2=0
// RUN: fuse-run %s --check --entry=softmax
// RUN: fuse-run %s --check --entry=gated --size=size0=61
// RUN: fuse-run %s --check --entry=positions
// RUN: fuse-run %s --check --entry=across_rows

// The scores exist for one block of one head at a time.
// CHECK-LABEL: @attention
// CHECK-NOT: memref<2x3x?x?xf32>
// CHECK: scf.for
// CHECK:   scf.for
// CHECK:     fuse.gemm
// CHECK:     math.exp
// CHECK:     fuse.gemm
// CHECK:   } {fuse.row_blocks}
// EXPLAIN: steps that end here run as one kernel, in blocks of 24 rows
func.func @attention(%q: tensor<2x3x?x8xf32>, %k: tensor<2x3x?x8xf32>, %v: tensor<2x3x?x8xf32>) -> tensor<2x3x?x8xf32> {
  %kt = fuse.transpose %k {permutation = array<i64: 0, 1, 3, 2>} : (tensor<2x3x?x8xf32>) -> tensor<2x3x8x?xf32>
  %scores = fuse.matmul %q, %kt : (tensor<2x3x?x8xf32>, tensor<2x3x8x?xf32>) -> tensor<2x3x?x?xf32>
  %p = fuse.softmax %scores {axis = -1} : (tensor<2x3x?x?xf32>) -> tensor<2x3x?x?xf32>
  %y = fuse.matmul %p, %v : (tensor<2x3x?x?xf32>, tensor<2x3x?x8xf32>) -> tensor<2x3x?x8xf32>
  return %y : tensor<2x3x?x8xf32>
}

// CHECK-LABEL: @softmax
// CHECK: scf.for
// CHECK:   fuse.prefetch
// CHECK:   math.exp
// CHECK: } {fuse.row_blocks}
func.func @softmax(%x: tensor<67x301xf32>) -> tensor<67x301xf32> {
  %y = fuse.softmax %x {axis = 1} : (tensor<67x301xf32>) -> tensor<67x301xf32>
  return %y : tensor<67x301xf32>
}

// A value that is also a result keeps its whole buffer.
// CHECK-LABEL: @gated
// CHECK: scf.for
// CHECK-COUNT-3: fuse.gemm
// CHECK: } {fuse.row_blocks}
func.func @gated(%x: tensor<?x16xf16>, %gate: tensor<16x300xf16>, %up: tensor<16x300xf16>, %down: tensor<300x16xf16>)
    -> (tensor<?x16xf16>, tensor<?x300xf16>) {
  %0 = fuse.matmul %x, %gate : (tensor<?x16xf16>, tensor<16x300xf16>) -> tensor<?x300xf16>
  %1 = fuse.silu %0 : (tensor<?x300xf16>) -> tensor<?x300xf16>
  %2 = fuse.matmul %x, %up : (tensor<?x16xf16>, tensor<16x300xf16>) -> tensor<?x300xf16>
  %3 = fuse.mul %1, %2 : (tensor<?x300xf16>, tensor<?x300xf16>) -> tensor<?x300xf16>
  %4 = fuse.matmul %3, %down : (tensor<?x300xf16>, tensor<300x16xf16>) -> tensor<?x16xf16>
  return %4, %3 : tensor<?x16xf16>, tensor<?x300xf16>
}

// CHECK-LABEL: @positions
// CHECK: scf.for %[[ROW:.*]] =
// CHECK:   %[[I:.*]] = linalg.index 0
// CHECK:   arith.addi %[[I]], %[[ROW]]
func.func @positions(%x: tensor<90x200xf32>) -> tensor<90x200xf32> {
  %causal = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%x : tensor<90x200xf32>) {
  ^bb0(%score: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %seen = arith.cmpi ule, %j, %i : index
    %never = arith.constant 0xFF800000 : f32
    %masked = arith.select %seen, %score, %never : f32
    linalg.yield %masked : f32
  } -> tensor<90x200xf32>
  %y = fuse.softmax %causal {axis = 1} : (tensor<90x200xf32>) -> tensor<90x200xf32>
  return %y : tensor<90x200xf32>
}

// Each row of the second product needs every row of the first.
// CHECK-LABEL: @across_rows
// CHECK-NOT: scf.for
func.func @across_rows(%x: tensor<300x300xf32>) -> tensor<300x300xf32> {
  %0 = fuse.matmul %x, %x : (tensor<300x300xf32>, tensor<300x300xf32>) -> tensor<300x300xf32>
  %1 = fuse.matmul %0, %0 : (tensor<300x300xf32>, tensor<300x300xf32>) -> tensor<300x300xf32>
  return %1 : tensor<300x300xf32>
}

// CHECK-LABEL: @small
// CHECK-NOT: scf.for
// EXPLAIN: run one after the other: the rows are few enough to be one block
func.func @small(%x: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %y = fuse.softmax %x {axis = 1} : (tensor<8x16xf32>) -> tensor<8x16xf32>
  return %y : tensor<8x16xf32>
}

// RUN: fuse-run %s --check --entry=no_classes --size=size0=40
// CHECK-LABEL: @no_classes
// CHECK-NOT: memref.subview
func.func @no_classes(%logits: tensor<?x0xf32>) -> tensor<1xf32> {
  %y = fuse.softmax_cross_entropy %logits, %logits : (tensor<?x0xf32>, tensor<?x0xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}
