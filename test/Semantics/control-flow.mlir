// RUN: fuse-literal-test %s --cpu=%host_cpus

!t = tensor<2xi32>

func.func @keeps_its_previous_value(%x: !t {check.is = "1 2"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %new, %old = scf.for %i = %c0 to %c4 step %c1 iter_args(%p = %x, %q = %x) -> (!t, !t) {
    %sum = arith.addi %p, %q : !t
    scf.yield %sum, %p : !t, !t
  } {check.is = "8 16"}
  %0 = fuse.neg %old {check.is = "-5 -10"} : (!t) -> !t
  return
}

func.func @rotates(%x: !t {check.is = "1 2"}, %y: !t {check.is = "3 4"}, %z: !t {check.is = "5 6"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a, %b, %c = scf.for %i = %c0 to %c2 step %c1 iter_args(%p = %x, %q = %y, %r = %z) -> (!t, !t, !t) {
    scf.yield %q, %r, %p : !t, !t, !t
  }
  %0 = tensor.concat dim(0) %a, %b, %c {check.is = "5 6 1 2 3 4"} : (!t, !t, !t) -> tensor<6xi32>
  return
}

func.func @updates_and_keeps(%x: !t {check.is = "1 2"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %nine = arith.constant 9 : i32
  %new, %old = scf.for %i = %c0 to %c2 step %c1 iter_args(%p = %x, %q = %x) -> (!t, !t) {
    %next = tensor.insert %nine into %p[%i] : !t
    scf.yield %next, %p : !t, !t
  }
  %0 = tensor.concat dim(0) %new, %old {check.is = "9 9 9 2"} : (!t, !t) -> tensor<4xi32>
  return
}

func.func @updates_in_a_branch(%x: !t {check.is = "1 2"}, %flag: tensor<i1> {check.is = "1"}) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %if = tensor.extract %flag[] : tensor<i1>
  %y = fuse.neg %x : (!t) -> !t
  %updated = scf.if %if -> !t {
    %next = tensor.insert %nine into %y[%c0] : !t
    scf.yield %next : !t
  } else {
    scf.yield %y : !t
  }
  %0 = tensor.concat dim(0) %updated, %y {check.is = "9 -2 -1 -2"} : (!t, !t) -> tensor<4xi32>
  return
}

// Long enough for the bufferizer to see two chains, with a value in the middle that is needed later.
func.func @long_chain(%x: !t {check.is = "1 2"}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v0 = arith.constant 10 : i32
  %0 = tensor.insert %v0 into %x[%c0] : !t
  %v1 = arith.constant 11 : i32
  %1 = tensor.insert %v1 into %0[%c1] : !t
  %v2 = arith.constant 12 : i32
  %2 = tensor.insert %v2 into %1[%c0] : !t
  %v3 = arith.constant 13 : i32
  %3 = tensor.insert %v3 into %2[%c1] : !t
  %v4 = arith.constant 14 : i32
  %4 = tensor.insert %v4 into %3[%c0] : !t
  %v5 = arith.constant 15 : i32
  %5 = tensor.insert %v5 into %4[%c1] : !t
  %v6 = arith.constant 16 : i32
  %6 = tensor.insert %v6 into %5[%c0] : !t
  %v7 = arith.constant 17 : i32
  %7 = tensor.insert %v7 into %6[%c1] : !t
  %v8 = arith.constant 18 : i32
  %8 = tensor.insert %v8 into %7[%c0] : !t
  %v9 = arith.constant 19 : i32
  %9 = tensor.insert %v9 into %8[%c1] : !t
  %all = tensor.concat dim(0) %9, %7, %x, %9, %7, %x, %9, %7, %x
      {check.is = "18 19 16 17 1 2, 18 19 16 17 1 2, 18 19 16 17 1 2"}
      : (!t, !t, !t, !t, !t, !t, !t, !t, !t) -> tensor<18xi32>
  return
}
