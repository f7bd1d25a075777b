// A decoder's layer as exporters write it, with biases, a rotary embedding, and three query heads for each key head.

// RUN: %{fill}23 %s > %t.mlir
// RUN: fuse-opt %t.mlir --fuse-set-target="target=x86_64-linux-gnu cpu=znver3" --convert-fuse-to-linalg --fuse-keep-state \
// RUN:   --fuse-optimize --fuse-bufferize --cse --fuse-pack-state --fuse-row-blocks --cse | FileCheck %s

// DEFINE: %{token} = fuse-run %t.mlir --check --size=batch=1 --size=new=1 --size=old=70
// DEFINE: %{prompt} = fuse-run %t.mlir --check --size=batch=3 --size=new=53 --size=old=5
// RUN: %{token} --threads=1
// RUN: %{token} --threads=8 --state-type=f16 --tolerance=0.01
// RUN: %{prompt} --threads=1 --activations=int8 --tolerance=0.1
// RUN: %{prompt} --threads=2
// RUN: fuse-run %t.mlir --check --size=batch=2 --size=new=0 --size=old=3 --threads=1
// RUN: fuse-run %t.mlir --check --size=batch=2 --size=new=3 --size=old=4 --gpu=sm_80 --simulate
// RUN: fuse-compile %t.mlir %arm --cpu=apple-m4 -o %t.o

// One product gives Q, K and V, and adds their biases.
// CHECK-LABEL: @layer
//       CHECK: fuse.gemm {{.*}} memref<64x10x16xf32>) extras({{.*}} : memref<10x16xf32>)
// The keys are rotated straight into the state's panels.
//       CHECK: fuse.kernel
//       CHECK:   linalg.generic {{.*}} outs({{.*}} : memref<1x1x1x2x8xf32, strided<[?, ?, 384, 192, 24]
//       CHECK:     arith.select
// The queries are rotated head by head, into a block of the rows that share their keys.
//       CHECK: scf.for {{.*}} step %c24
//       CHECK:   scf.for
//       CHECK:     arith.negf
//       CHECK:   fuse.gemm {{.*}} {fuse.panels = array<i64: 0, 24>}
//       CHECK:   fuse.gemm
//       CHECK: } {fuse.row_blocks}
// One product gives gate and up, which exist only for a block of rows.
//   CHECK-NOT: memref.alloc{{.*}}x160xf32>
//       CHECK: scf.for
//       CHECK:   fuse.gemm {{.*}} memref<96x160xf32>)
//       CHECK:   math.exp
//       CHECK:   fuse.gemm {{.*}} memref<80x64xf32>)
//   CHECK-NOT:   fuse.gemm
//       CHECK: } {fuse.row_blocks}

!x = tensor<?x?x64xf32>
!q = tensor<?x6x?x16xf32>
!k = tensor<?x2x?x16xf32>
!angles = tensor<?x16xf32>
!groups = tensor<?x2x3x?x16xf32>
!shared = tensor<?x2x1x?x16xf32>
!scores = tensor<?x2x3x?x?xf32>
!joined = tensor<?x?x96xf32>
!hidden = tensor<?x?x80xf32>

func.func @layer(%x: !x {fuse.size_names = ["batch", "new"]},
                 %cos: !angles {fuse.size_names = ["new"]}, %sin: !angles {fuse.size_names = ["new"]},
                 %pastK: !k {fuse.state = 1, fuse.size_names = ["batch", "old"]},
                 %pastV: !k {fuse.state = 2, fuse.size_names = ["batch", "old"]}) -> (!x, !k, !k) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %batch = tensor.dim %x, %c0 : !x
  %new = tensor.dim %x, %c1 : !x
  %old = tensor.dim %pastK, %c2 : !k
  %all = arith.addi %old, %new : index

  %wq = arith.constant dense<"0xRANDOM<6144>"> : tensor<64x96xf32>
  %bq = arith.constant dense<"0xRANDOM<96>"> : tensor<96xf32>
  %q0 = fuse.matmul %x, %wq : (!x, tensor<64x96xf32>) -> tensor<?x?x96xf32>
  %q1 = fuse.add %q0, %bq : (tensor<?x?x96xf32>, tensor<96xf32>) -> tensor<?x?x96xf32>
  %q2 = fuse.reshape %q1, %batch, %new : (tensor<?x?x96xf32>, index, index) -> tensor<?x?x6x16xf32>
  %q = fuse.transpose %q2 {permutation = array<i64: 0, 2, 1, 3>} : (tensor<?x?x6x16xf32>) -> !q

  %wk = arith.constant dense<"0xRANDOM<2048>"> : tensor<64x32xf32>
  %bk = arith.constant dense<"0xRANDOM<32>"> : tensor<32xf32>
  %k0 = fuse.matmul %x, %wk : (!x, tensor<64x32xf32>) -> tensor<?x?x32xf32>
  %k1 = fuse.add %k0, %bk : (tensor<?x?x32xf32>, tensor<32xf32>) -> tensor<?x?x32xf32>
  %k2 = fuse.reshape %k1, %batch, %new : (tensor<?x?x32xf32>, index, index) -> tensor<?x?x2x16xf32>
  %k = fuse.transpose %k2 {permutation = array<i64: 0, 2, 1, 3>} : (tensor<?x?x2x16xf32>) -> !k

  %wv = arith.constant dense<"0xRANDOM<2048>"> : tensor<64x32xf32>
  %bv = arith.constant dense<"0xRANDOM<32>"> : tensor<32xf32>
  %v0 = fuse.matmul %x, %wv : (!x, tensor<64x32xf32>) -> tensor<?x?x32xf32>
  %v1 = fuse.add %v0, %bv : (tensor<?x?x32xf32>, tensor<32xf32>) -> tensor<?x?x32xf32>
  %v2 = fuse.reshape %v1, %batch, %new : (tensor<?x?x32xf32>, index, index) -> tensor<?x?x2x16xf32>
  %v = fuse.transpose %v2 {permutation = array<i64: 0, 2, 1, 3>} : (tensor<?x?x2x16xf32>) -> !k

  %qLow = tensor.extract_slice %q[0, 0, 0, 0] [%batch, 6, %new, 8] [1, 1, 1, 1] : !q to tensor<?x6x?x8xf32>
  %qHigh = tensor.extract_slice %q[0, 0, 0, 8] [%batch, 6, %new, 8] [1, 1, 1, 1] : !q to tensor<?x6x?x8xf32>
  %qMinus = fuse.neg %qHigh : (tensor<?x6x?x8xf32>) -> tensor<?x6x?x8xf32>
  %qSwapped = tensor.concat dim(3) %qMinus, %qLow : (tensor<?x6x?x8xf32>, tensor<?x6x?x8xf32>) -> !q
  %qCos = fuse.mul %q, %cos : (!q, !angles) -> !q
  %qSin = fuse.mul %qSwapped, %sin : (!q, !angles) -> !q
  %qRotated = fuse.add %qCos, %qSin : (!q, !q) -> !q

  %kLow = tensor.extract_slice %k[0, 0, 0, 0] [%batch, 2, %new, 8] [1, 1, 1, 1] : !k to tensor<?x2x?x8xf32>
  %kHigh = tensor.extract_slice %k[0, 0, 0, 8] [%batch, 2, %new, 8] [1, 1, 1, 1] : !k to tensor<?x2x?x8xf32>
  %kMinus = fuse.neg %kHigh : (tensor<?x2x?x8xf32>) -> tensor<?x2x?x8xf32>
  %kSwapped = tensor.concat dim(3) %kMinus, %kLow : (tensor<?x2x?x8xf32>, tensor<?x2x?x8xf32>) -> !k
  %kCos = fuse.mul %k, %cos : (!k, !angles) -> !k
  %kSin = fuse.mul %kSwapped, %sin : (!k, !angles) -> !k
  %kRotated = fuse.add %kCos, %kSin : (!k, !k) -> !k

  %keys = tensor.concat dim(2) %pastK, %kRotated : (!k, !k) -> !k
  %values = tensor.concat dim(2) %pastV, %v : (!k, !k) -> !k
  %0 = fuse.reshape %keys, %batch, %all : (!k, index, index) -> !shared
  %1 = fuse.transpose %0 {permutation = array<i64: 0, 1, 2, 4, 3>} : (!shared) -> tensor<?x2x1x16x?xf32>
  %2 = fuse.reshape %qRotated, %batch, %new : (!q, index, index) -> !groups
  %3 = fuse.matmul %2, %1 : (!groups, tensor<?x2x1x16x?xf32>) -> !scores
  %scale = arith.constant dense<0.05> : tensor<f32>
  %4 = fuse.mul %3, %scale : (!scores, tensor<f32>) -> !scores
  %5 = fuse.softmax %4 {axis = -1} : (!scores) -> !scores
  %6 = fuse.reshape %values, %batch, %all : (!k, index, index) -> !shared
  %7 = fuse.matmul %5, %6 : (!scores, !shared) -> !groups
  %8 = fuse.transpose %7 {permutation = array<i64: 0, 3, 1, 2, 4>} : (!groups) -> tensor<?x?x2x3x16xf32>
  %h = fuse.reshape %8, %batch, %new : (tensor<?x?x2x3x16xf32>, index, index) -> !joined

  %wGate = arith.constant dense<"0xRANDOM<7680>"> : tensor<96x80xf32>
  %wUp = arith.constant dense<"0xRANDOM<7680>"> : tensor<96x80xf32>
  %wDown = arith.constant dense<"0xRANDOM<5120>"> : tensor<80x64xf32>
  %gate = fuse.matmul %h, %wGate : (!joined, tensor<96x80xf32>) -> !hidden
  %open = fuse.silu %gate : (!hidden) -> !hidden
  %up = fuse.matmul %h, %wUp : (!joined, tensor<96x80xf32>) -> !hidden
  %gated = fuse.mul %open, %up : (!hidden, !hidden) -> !hidden
  %y = fuse.matmul %gated, %wDown : (!hidden, tensor<80x64xf32>) -> !x
  return %y, %keys, %values : !x, !k, !k
}
