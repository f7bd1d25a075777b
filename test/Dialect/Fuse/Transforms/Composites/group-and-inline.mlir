// RUN: fuse-opt %s --fuse-group-composites -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: fuse-opt %t.mlir --fuse-group-composites | diff - %t.mlir
// RUN: fuse-opt %s --fuse-group-composites=back-ends=other | FileCheck %s --check-prefix=OTHER --implicit-check-not='"lib"'
// RUN: fuse-opt %t.mlir --fuse-inline-composites | FileCheck %s --check-prefix=INLINE --implicit-check-not=fuse.composite --implicit-check-not=private

!t = tensor<4xf32>

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[R:.*]]:2 = fuse.composite "lib" %arg0 {
// CHECK-NEXT: fuse.abs %[[R]]#0
// CHECK-NEXT: fuse.composite "other" %[[R]]#1
// OTHER: fuse.composite "other"
// INLINE-LABEL: @chain
// INLINE-NEXT: fuse.exp
// INLINE-NEXT: fuse.add
func.func @chain(%a: !t) -> (!t, !t) {
  %0 = fuse.composite "lib.exp" %a {decomposition = @unary} : (!t) -> !t
  %1 = fuse.abs %0 : (!t) -> !t
  %2 = fuse.composite "lib.add" %0, %a {decomposition = @binary} : (!t, !t) -> !t
  %3 = fuse.composite "other.exp" %2 {decomposition = @unary} : (!t) -> !t
  return %1, %3 : !t, !t
}

// Joining them would make the group both feed and need the abs.
// CHECK-LABEL: @cycle
// CHECK-NEXT: fuse.composite "lib"
// CHECK-NEXT: fuse.abs
// CHECK-NEXT: fuse.composite "lib"
func.func @cycle(%a: !t) -> !t {
  %0 = fuse.composite "lib.exp" %a {decomposition = @unary} : (!t) -> !t
  %1 = fuse.abs %0 : (!t) -> !t
  %2 = fuse.composite "lib.add" %0, %1 {decomposition = @binary} : (!t, !t) -> !t
  return %2 : !t
}

// The second joins the last, although it could run before the abs.
// CHECK-LABEL: @waits
// CHECK-NEXT: fuse.composite "lib" %arg0 {
// CHECK-NEXT: %[[ABS:.*]] = fuse.abs
// CHECK-NEXT: fuse.composite "lib" %arg1, %[[ABS]] {
// CHECK-NEXT: return
func.func @waits(%a: !t, %b: !t) -> !t {
  %0 = fuse.composite "lib.exp" %a {decomposition = @unary} : (!t) -> !t
  %1 = fuse.composite "lib.exp" %b {decomposition = @unary} : (!t) -> !t
  %2 = fuse.abs %0 : (!t) -> !t
  %3 = fuse.composite "lib.add" %1, %2 {decomposition = @binary} : (!t, !t) -> !t
  return %3 : !t
}

func.func private @unary(%a: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  return %0 : !t
}

func.func private @binary(%a: !t, %b: !t) -> !t {
  %0 = fuse.add %a, %b : (!t, !t) -> !t
  return %0 : !t
}
