// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-pack-buffers | FileCheck %s
// RUN: sed '/^\/\/ -----/,$d' %s > %t.mlir
// RUN: fuse-run %t.mlir --check --output=%t.npy
// RUN: fuse-run %t.mlir --input=%t.npy --check
// RUN: fuse-compile %t.mlir -o %t.o --name=twice && FileCheck %s --check-prefix=HEADER < %t.h

// HEADER: packed low bits first
// HEADER: int twice(const uint8_t *in0, uint8_t *out0, int64_t size0, void *workspace);

// CHECK-LABEL: func @twice(%arg0: tensor<?x1x3xi8>) -> (tensor<?x1x3xi8>
//       CHECK: arith.shrui
//       CHECK: fuse.add
//       CHECK: arith.shli
func.func @twice(%q: tensor<?x2x3xi4>) -> tensor<?x2x3xi4> {
  %0 = fuse.add %q, %q : (tensor<?x2x3xi4>, tensor<?x2x3xi4>) -> tensor<?x2x3xi4>
  return %0 : tensor<?x2x3xi4>
}

// -----

// CHECK-LABEL: func private @inner(%arg0: tensor<4xi4>)
func.func private @inner(%q: tensor<4xi4>) -> tensor<4xi4> {
  return %q : tensor<4xi4>
}

// -----

// expected-error @below {{the sizes after its last dynamic one must fill whole bytes}}
func.func @odd_rows(%q: tensor<?x3xi4>) -> tensor<?x3xi4> {
  return %q : tensor<?x3xi4>
}
