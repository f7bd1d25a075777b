// RUN: split-file %s %t
// DEFINE: %{merge} = not fuse-opt /dev/null --fuse-merge-composites=patterns=%t

// RUN: %{merge}/missing.mlir 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot read {{.*}}missing.mlir

// RUN: %{merge}/number-as-name.mlir 2>&1 | FileCheck %s --check-prefix=NUMBER-AS-NAME
// NUMBER-AS-NAME: error: fuse.any must be a list of strings, but is [1]

// RUN: %{merge}/unused-wildcard.mlir 2>&1 | FileCheck %s --check-prefix=UNUSED-WILDCARD
// UNUSED-WILDCARD: unused-wildcard.mlir:2:{{.*}} error: nothing in the pattern uses wildcard #1

// RUN: %{merge}/dead-op.mlir 2>&1 | FileCheck %s --check-prefix=DEAD-OP
// DEAD-OP: dead-op.mlir:4:{{.*}} error: nothing in the pattern uses this 'fuse.abs'

// RUN: %{merge}/returns-wildcard.mlir 2>&1 | FileCheck %s --check-prefix=RETURNS-WILDCARD
// RETURNS-WILDCARD: returns-wildcard.mlir:3:{{.*}} error: a pattern must return distinct values that it computes

// RUN: %{merge}/apart.mlir 2>&1 | FileCheck %s --check-prefix=APART
// APART: apart.mlir:3:{{.*}} error: this op shares no value with the rest

// RUN: %{merge}/effect.mlir 2>&1 | FileCheck %s --check-prefix=EFFECT
// EFFECT: effect.mlir:3:{{.*}} error: 'func.call' may have side effects

// RUN: %{merge}/loop.mlir 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: loop.mlir:3:{{.*}} error: an operand is used before it is defined

// RUN: %{merge}/no-body.mlir 2>&1 | FileCheck %s --check-prefix=NO-BODY
// NO-BODY: no-body.mlir:2:{{.*}} error: a pattern needs a body

// RUN: %{merge}/misspelt.mlir 2>&1 | FileCheck %s --check-prefix=MISSPELT
// MISSPELT: misspelt.mlir:2:{{.*}} error: 'fuse.nmae' means nothing here

// RUN: %{merge}/any.mlir 2>&1 | FileCheck %s --check-prefix=ANY
// ANY: any.mlir:3:{{.*}} error: 'fuse.softmax' has no attribute "axes"

// RUN: %{merge}/symbol.mlir 2>&1 | FileCheck %s --check-prefix=SYMBOL
// SYMBOL: symbol.mlir:2:{{.*}} error: the symbol "a.b" is not a C identifier

// RUN: %{merge}/syntax.mlir 2>&1 | FileCheck %s --check-prefix=SYNTAX
// SYNTAX: syntax.mlir:3:{{.*}} error: use of undeclared SSA value

//--- unused-wildcard.mlir
!t = tensor<*xf32>
func.func @p(%a: !t, %b: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  return %0 : !t
}

//--- dead-op.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = fuse.exp %a : (!t) -> !t
  %1 = fuse.abs %a : (!t) -> !t
  return %0 : !t
}

//--- returns-wildcard.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  return %a : !t
}

//--- apart.mlir
!t = tensor<*xf32>
func.func @p(%a: !t, %b: !t) -> (!t, !t) {
  %0 = fuse.exp %a : (!t) -> !t
  %1 = fuse.abs %b : (!t) -> !t
  return %0, %1 : !t, !t
}

//--- effect.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = call @p(%a) : (!t) -> !t
  return %0 : !t
}

//--- loop.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = fuse.add %a, %0 : (!t, !t) -> !t
  return %0 : !t
}

//--- no-body.mlir
!t = tensor<*xf32>
func.func private @p(!t) -> !t

//--- misspelt.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t attributes {fuse.nmae = "x"} {
  %0 = fuse.exp %a : (!t) -> !t
  return %0 : !t
}

//--- any.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = fuse.softmax %a {fuse.any = ["axes"]} : (!t) -> !t
  return %0 : !t
}

//--- number-as-name.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = fuse.exp %a {fuse.any = [1]} : (!t) -> !t
  return %0 : !t
}

//--- symbol.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t attributes {fuse.symbol = "a.b"} {
  %0 = fuse.exp %a : (!t) -> !t
  return %0 : !t
}

//--- syntax.mlir
!t = tensor<*xf32>
func.func @p(%a: !t) -> !t {
  %0 = fuse.exp %b : (!t) -> !t
  return %0 : !t
}
