// RUN: fuse-opt %s --fuse-optimize | FileCheck %s
// RUN: fuse-run %s --check --entry=recurrent --size=size0=13
// RUN: fuse-run %s --check --entry=branches

!h = tensor<?x20xf32>
!w = tensor<20x20xf32>

// CHECK-LABEL: @recurrent(
//       CHECK: scf.for
//       CHECK:   fuse.gemm
//  CHECK-NEXT:   ^bb0
//  CHECK-NEXT:     arith.addf
//  CHECK-NEXT:     math.tanh
//   CHECK-NOT:   linalg.
//       CHECK:   scf.yield
func.func @recurrent(%x: !h, %w: !w, %bias: tensor<20xf32>) -> !h {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> !h {
    %0 = fuse.matmul %h, %w : (!h, !w) -> !h
    %1 = fuse.add %0, %bias : (!h, tensor<20xf32>) -> !h
    %2 = fuse.tanh %1 : (!h) -> !h
    scf.yield %2 : !h
  }
  return %y : !h
}

// The first product is not pulled into the loop to meet its consumer.
// CHECK-LABEL: @branches(
//       CHECK: fuse.gemm
//       CHECK: scf.for
//       CHECK:   scf.if
//   CHECK-NOT:     linalg.
//       CHECK:     fuse.gemm
//   CHECK-NOT:     linalg.
//       CHECK:   else
//   CHECK-NOT:     fuse.gemm
//       CHECK: return
func.func @branches(%x: !w, %w: !w) -> !w {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %outside = fuse.matmul %x, %w : (!w, !w) -> !w
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> !w {
    %second = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %second -> !w {
      %0 = fuse.transpose %w {permutation = array<i64: 1, 0>} : (!w) -> !w
      %1 = fuse.matmul %h, %0 : (!w, !w) -> !w
      %2 = fuse.relu %1 : (!w) -> !w
      scf.yield %2 : !w
    } else {
      %0 = fuse.add %h, %outside : (!w, !w) -> !w
      %1 = fuse.softmax %0 {axis = -1} : (!w) -> !w
      scf.yield %1 : !w
    }
    scf.yield %next : !w
  }
  return %y : !w
}

// Two tensors trade places.
// RUN: fuse-run %s --check --entry=exchange
func.func @exchange(%x: !w, %w: !w) -> (!w, !w) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = fuse.tanh %x : (!w) -> !w
  %y:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %start, %h = %x) -> (!w, !w) {
    %second = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %second -> !w {
      %0 = fuse.matmul %old, %w : (!w, !w) -> !w
      scf.yield %0 : !w
    } else {
      scf.yield %old : !w
    }
    scf.yield %h, %next : !w, !w
  }
  return %y#0, %y#1 : !w, !w
}

// RUN: fuse-run %s --check --entry=dynamic_branch --size=size0=7
func.func @dynamic_branch(%x: !h, %w: !w) -> !h {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%h = %x) -> !h {
    %second = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %second -> !h {
      scf.yield %h : !h
    } else {
      %0 = fuse.matmul %h, %w : (!h, !w) -> !h
      scf.yield %0 : !h
    }
    scf.yield %next : !h
  }
  return %y : !h
}
