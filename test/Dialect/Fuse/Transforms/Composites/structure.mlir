// RUN: split-file %s %t
// DEFINE: %{merge} = --fuse-merge-composites="patterns=%t/patterns.mlir explain"
// RUN: fuse-opt %t/graph.mlir %{merge} --verify-diagnostics=only-expected -o %t/once.mlir
// RUN: FileCheck %t/graph.mlir < %t/once.mlir
// RUN: fuse-opt %t/once.mlir %{merge} 2> /dev/null | diff - %t/once.mlir

//--- patterns.mlir
!t = tensor<*xf32>

func.func @add_relu(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.relu %0 : (!t) -> !t
  return %1 : !t
}

func.func @add_relu_abs(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.relu %0 : (!t) -> !t
  %2 = fuse.abs %1 : (!t) -> !t
  return %2 : !t
}

func.func @square_gap(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.sub %a, %b : (!t, !t) -> !t
  %2 = fuse.mul %0, %1 : (!t, !t) -> !t
  return %2 : !t
}

func.func @exp_sub(%a: !t, %b: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  %1 = fuse.sub %0, %b : (!t, !t) -> !t
  return %1 : !t
}

func.func @max3(%a: !t, %b: !t, %c: !t) -> !t {
  %0 = fuse.max %a, %b : (!t, !t) -> !t
  %1 = fuse.tanh %c : (!t) -> !t
  %2 = fuse.max %0, %1 : (!t, !t) -> !t
  return %2 : !t
}

func.func @neg_neg(%a: !t) -> !t {
  %0 = fuse.neg %a : (!t) -> !t
  %1 = fuse.neg %0 : (!t) -> !t
  return %1 : !t
}

func.func @min_erf(%a: !t, %b: !t) -> !t attributes {fuse.name = "min_and_more"} {
  %0 = fuse.min %a, %b : (!t, !t) -> !t
  %1 = fuse.erf %0 : (!t) -> !t
  return %1 : !t
}

func.func @min_alone(%a: !t, %b: !t) -> !t attributes {fuse.name = "min_and_more"} {
  %0 = fuse.min %a, %b : (!t, !t) -> !t
  return %0 : !t
}

//--- graph.mlir
!t = tensor<4xf32>

// CHECK-LABEL: @first_wins
// CHECK-NEXT: fuse.composite "add_relu" %arg0, %arg1 {decomposition = @add_relu}
// CHECK-NEXT: fuse.abs
func.func @first_wins(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.relu %0 : (!t) -> !t
  // expected-remark @below {{needs a 'fuse.relu' in place of the composite 'add_relu'}}
  %2 = fuse.abs %1 : (!t) -> !t
  return %2 : !t
}

// Two wildcards take one value, and the decomposition is still the same.
// CHECK-LABEL: @one_value
// CHECK-NEXT: fuse.composite "add_relu" %arg0, %arg0 {decomposition = @add_relu}
func.func @one_value(%a: !t) -> !t {
  %0 = fuse.add %a, %a : (!t, !t) -> !t
  %1 = fuse.relu %0 : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @commutes
// CHECK-NEXT: fuse.composite "square_gap" %arg1, %arg0
func.func @commutes(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.sub %b, %a : (!t, !t) -> !t
  %2 = fuse.mul %1, %0 : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @other_value
// CHECK-NOT: fuse.composite
func.func @other_value(%a: !t, %b: !t, %c: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.sub %a, %c : (!t, !t) -> !t
  // expected-remark @below {{the pattern uses one value twice, but the 'fuse.sub' of line}}
  %2 = fuse.mul %0, %1 : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @does_not_commute
// CHECK-NOT: fuse.composite
func.func @does_not_commute(%a: !t, %b: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  %1 = fuse.sub %b, %0 : (!t, !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @not_reassociated
// CHECK-NOT: fuse.composite
func.func @not_reassociated(%a: !t, %b: !t, %c: !t) -> !t {
  %0 = fuse.tanh %c : (!t) -> !t
  %1 = fuse.max %b, %0 : (!t, !t) -> !t
  %2 = fuse.max %a, %1 : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @no_overlap
// CHECK-NEXT: fuse.neg
// CHECK-NEXT: fuse.composite "neg_neg"
// CHECK-NEXT: return
func.func @no_overlap(%a: !t) -> !t {
  %0 = fuse.neg %a : (!t) -> !t
  %1 = fuse.neg %0 : (!t) -> !t
  %2 = fuse.neg %1 : (!t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @escapes
// CHECK-NOT: fuse.composite
func.func @escapes(%a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  // expected-remark @below {{is also used by the 'func.return'}}
  %1 = fuse.relu %0 : (!t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @wildcard_inside
// CHECK-NOT: fuse.composite
func.func @wildcard_inside(%a: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  // expected-remark @below {{which is inside the match}}
  %1 = fuse.sub %0, %0 : (!t, !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @two_forms
// CHECK-NEXT: fuse.composite "min_and_more" {{.*}} @min_and_more}
// CHECK-NEXT: fuse.composite "min_and_more" {{.*}} @min_and_more_0}
func.func @two_forms(%a: !t, %b: !t) -> !t {
  %0 = fuse.min %a, %b : (!t, !t) -> !t
  %1 = fuse.erf %0 : (!t) -> !t
  %2 = fuse.min %1, %b : (!t, !t) -> !t
  return %2 : !t
}

// CHECK-LABEL: @in_a_loop
// CHECK: fuse.add
// CHECK: scf.for
// CHECK-NEXT: fuse.relu
// CHECK-NEXT: fuse.composite "add_relu"
func.func @in_a_loop(%a: !t, %n: index) -> !t {
  %outside = fuse.add %a, %a : (!t, !t) -> !t
  %0 = scf.for %i = %n to %n step %n iter_args(%x = %a) -> !t {
    // expected-remark @below {{is in another block}}
    %1 = fuse.relu %outside : (!t) -> !t
    %2 = fuse.add %1, %x : (!t, !t) -> !t
    %3 = fuse.relu %2 : (!t) -> !t
    scf.yield %3 : !t
  }
  return %0 : !t
}

// CHECK: func.func private @add_relu(%[[A:.*]]: tensor<4xf32>, %[[B:.*]]: tensor<4xf32>) {{.*}} {fuse.name = "add_relu"}
// CHECK-NEXT: fuse.add %[[A]], %[[B]]
// CHECK-NEXT: fuse.relu
// CHECK-NOT: @add_relu_0
