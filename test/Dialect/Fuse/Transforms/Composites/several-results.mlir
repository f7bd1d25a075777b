// RUN: split-file %s %t
// DEFINE: %{merge} = --fuse-merge-composites="patterns=%t/patterns.mlir explain"
// RUN: fuse-opt %t/graph.mlir %{merge} --verify-diagnostics=only-expected -o %t/once.mlir
// RUN: FileCheck %t/graph.mlir < %t/once.mlir
// RUN: fuse-opt %t/once.mlir %{merge} 2> /dev/null | diff - %t/once.mlir

//--- patterns.mlir
!t = tensor<*xf32>

func.func @keeps_sum(%a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.relu %0 : (!t) -> !t
  return %0, %1 : !t, !t
}

func.func @siblings(%x: !t, %a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.div %x, %a : (!t, !t) -> !t
  %1 = fuse.pow %x, %b : (!t, !t) -> !t
  return %0, %1 : !t, !t
}

//--- graph.mlir
!t = tensor<4xf32>

// The early user moves behind the composite.
// CHECK-LABEL: @captured
// CHECK-NEXT: %[[R:.*]]:2 = fuse.composite "keeps_sum"
// CHECK-NEXT: %[[E:.*]] = fuse.exp %[[R]]#0
// CHECK-NEXT: return %[[E]], %[[R]]#1
func.func @captured(%a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  %1 = fuse.exp %0 : (!t) -> !t
  %2 = fuse.relu %0 : (!t) -> !t
  return %1, %2 : !t, !t
}

// CHECK-LABEL: @side_by_side
// CHECK-NEXT: %[[R:.*]]:2 = fuse.composite "siblings" %arg0, %arg2, %arg1
// CHECK-NEXT: return %[[R]]#1, %[[R]]#0
func.func @side_by_side(%x: !t, %a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.pow %x, %a : (!t, !t) -> !t
  %1 = fuse.div %x, %b : (!t, !t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @cycle
// CHECK-NOT: fuse.composite
func.func @cycle(%x: !t, %a: !t) -> !t {
  %0 = fuse.div %x, %a : (!t, !t) -> !t
  %1 = fuse.exp %0 : (!t) -> !t
  // expected-remark @below {{it would close a cycle}}
  %2 = fuse.pow %x, %1 : (!t, !t) -> !t
  return %2 : !t
}

func.func private @log(!t)

// CHECK-LABEL: @effect_between
// CHECK-NOT: fuse.composite
func.func @effect_between(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  call @log(%0) : (!t) -> ()
  // expected-remark @below {{an op with side effects needs one of its results}}
  %1 = fuse.relu %0 : (!t) -> !t
  return %1 : !t
}
