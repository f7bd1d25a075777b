// A tensor keeps its size if the loop or branch itself checks that.

// RUN: fuse-run %s --entry=loop --check
// RUN: fuse-run %s --entry=branch --check
// RUN: fuse-run %s --entry=compared_with_itself --size=size0=2 | FileCheck %s
// CHECK: tensor<2xi1> = [{{1|true}}, {{1|true}}]

!v = tensor<?xf32>

func.func @loop(%x: !v, %y: !v) -> (!v, !v) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %new, %old = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %x, %q = %y) -> (!v, !v) {
    %next = fuse.sub %p, %q : (!v, !v) -> !v
    scf.yield %next, %p : !v, !v
  }
  return %new, %old : !v, !v
}

func.func @branch(%x: !v, %y: !v, %flag: tensor<i1>) -> !v {
  %if = tensor.extract %flag[] : tensor<i1>
  %z = scf.if %if -> !v {
    %next = fuse.sub %x, %y : (!v, !v) -> !v
    scf.yield %next : !v
  } else {
    scf.yield %y : !v
  }
  return %z : !v
}

func.func @compared_with_itself(%x: tensor<?xi32>) -> tensor<?xi1> {
  %same = arith.cmpi eq, %x, %x : tensor<?xi32>
  return %same : tensor<?xi1>
}
