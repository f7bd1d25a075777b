// Inputs/version-1-names.mlirbc is this file as version 1 of the dialect stored
// it. Neither may change: every later release has to read both.

// RUN: fuse-opt %s -o %t.text.mlir
// RUN: fuse-opt %S/Inputs/version-1-names.mlirbc | diff - %t.text.mlir
// RUN: fuse-run %S/Inputs/version-1-names.mlirbc --size=rows=5 --check --explain 2>&1 | FileCheck %s
// CHECK: order = by_rows, split = m>

!t = tensor<?x?xf32>
func.func @square(%x: !t {fuse.name = "x", fuse.size_names = ["rows", "rows"]}) -> (!t {fuse.name = "y"}) {
  %y = fuse.matmul %x, %x {fuse.schedule = #fuse.schedule<instruction = "mul_add", tile_m = 2, tile_n = 16,
      block_m = 4, block_n = 16, block_k = 4, order = by_rows, split = m>} : (!t, !t) -> !t
  return %y : !t
}
