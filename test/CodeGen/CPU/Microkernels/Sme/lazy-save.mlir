// A kernel saves a caller's dormant ZA before it takes it, and says so by
// clearing TPIDR2. It returns with streaming mode and ZA off. The program links
// with a libgcc that need not have SME's support routines.

// REQUIRES: qemu
// RUN: rm -rf %t && mkdir %t
// RUN: fuse-compile %s %arm --features=+sme -o %t/layer.a
// RUN: clang %arm -fuse-ld=lld -static -I %t %S/Inputs/lazy-save.c %t/layer.a -o %t/caller
// RUN: %qemu -cpu max,sme_fa64=off,sme-default-vector-length=16 %t/caller | FileCheck %s
// RUN: %qemu -cpu max,sme_fa64=off,sme-default-vector-length=256 %t/caller | FileCheck %s

// CHECK:      all slices: status 0, y 96, buffer right, TPIDR2 0, SVCR 0
// CHECK-NEXT: three slices: status 0, y 96, buffer right, TPIDR2 0, SVCR 0
// CHECK-NEXT: nothing pending: status 0, y 96, buffer right, TPIDR2 0, SVCR 0
func.func @layer(%a: tensor<24x24xf32>, %b: tensor<24x24xf32>) -> tensor<24x24xf32> {
  %0 = fuse.matmul %a, %b : (tensor<24x24xf32>, tensor<24x24xf32>) -> tensor<24x24xf32>
  return %0 : tensor<24x24xf32>
}
