// RUN: fuse-opt %s --fuse-set-target='target=x86_64-linux-gnu cpu=znver4 threads=4' --fuse-optimize --fuse-bufferize \
// RUN:   --fuse-row-blocks --fuse-choose-schedules --fuse-tile-gemms --fuse-divide-kernels -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: fuse-opt %t.mlir --fuse-outline-kernels --fuse-plan-memory --fuse-lower-threads | FileCheck %s --check-prefix=OMP
// RUN: fuse-opt %s --fuse-to-llvm | FileCheck %s --check-prefix=SERIAL
// RUN: fuse-opt %s --fuse-to-llvm=threads=auto | FileCheck %s --check-prefix=AUTO
// RUN: not fuse-opt %s --fuse-to-llvm=threads=0 2>&1 | FileCheck %s --check-prefix=BAD

// SERIAL-NOT: omp.parallel
// AUTO: llvm.call @omp_get_max_threads
// BAD: error: the number of threads is '0', but must be from 1 to 1024, or auto

!big = tensor<256x256xf32>
!small = tensor<8x8xf32>
!sequence = tensor<2048x32xf32>
!scores = tensor<2048x2048xf32>

// CHECK-LABEL: @large(
//       CHECK: scf.forall (%{{.*}}) in (4)
//   CHECK-NOT: scf.forall
func.func @large(%a: !big, %b: !big) -> !big {
  %y = fuse.matmul %a, %b : (!big, !big) -> !big
  return %y : !big
}

// CHECK-LABEL: @small(
//   CHECK-NOT: scf.forall
// OMP-LABEL: @small(
//   OMP-NOT: omp.parallel
func.func @small(%a: !small, %b: !small) -> (!small, !small) {
  %y = fuse.matmul %a, %b : (!small, !small) -> !small
  %z = fuse.exp %a : (!small) -> !small
  return %y, %z : !small, !small
}

// No threads start unless the sizes call for them.
// CHECK-LABEL: @dynamic(
//       CHECK: %[[PARTS:.*]] = arith.minsi %{{.*}}, %c4
//       CHECK: scf.forall (%{{.*}}) in (%[[PARTS]])
// OMP-LABEL: @dynamic(
//       OMP: %[[TEAM:.*]] = arith.select %{{.*}}, %c4{{.*}}, %c1
//  OMP-NEXT: %[[COUNT:.*]] = arith.index_cast %[[TEAM]]
//  OMP-NEXT: omp.parallel num_threads(%[[COUNT]] : i32)
func.func @dynamic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = fuse.exp %x : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// All threads need all columns, so they pack them together first.
// CHECK-LABEL: @shared_panels(
//       CHECK: memref.alloc() {{.*}} : memref<{{[0-9]+}}xf32>
//       CHECK: scf.forall
//   CHECK-NOT:   fuse.tile
//       CHECK: scf.forall
//   CHECK-NOT:   memref.alloc()
//       CHECK:   fuse.tile
func.func @shared_panels(%a: tensor<1024x256xf32>, %b: !big) -> tensor<1024x256xf32> {
  %y = fuse.matmul %a, %b : (tensor<1024x256xf32>, !big) -> tensor<1024x256xf32>
  return %y : tensor<1024x256xf32>
}

// Each packs a small factor for itself.
// CHECK-LABEL: @own_panels(
//       CHECK: scf.forall
//       CHECK:   memref.alloc()
//   CHECK-NOT: scf.forall
//       CHECK:   fuse.tile
func.func @own_panels(%a: tensor<1024x100xf32>, %b: tensor<200x100xf32>) -> tensor<1024x200xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<200x100xf32>) -> tensor<100x200xf32>
  %y = fuse.matmul %a, %t : (tensor<1024x100xf32>, tensor<100x200xf32>) -> tensor<1024x200xf32>
  return %y : tensor<1024x200xf32>
}

// CHECK-LABEL: @total(
//   CHECK-NOT: scf.forall
func.func @total(%x: tensor<1000000xf32>) -> tensor<1xf32> {
  %y = fuse.reduce_sum %x {axis = 0} : (tensor<1000000xf32>) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// The steps of a softmax need no barrier between them.
// CHECK-LABEL: @rows(
//       CHECK: scf.forall
//   CHECK-NOT: scf.forall
func.func @rows(%x: !big) -> !big {
  %y = fuse.softmax %x {axis = 1} : (!big) -> !big
  return %y : !big
}

// CHECK-LABEL: @one_region(
// OMP-LABEL: @one_region(
//       OMP: omp.parallel
//       OMP:   omp.wsloop nowait
//       OMP:   omp.barrier
//       OMP:   omp.master
//       OMP:   omp.barrier
//       OMP:   omp.wsloop nowait
//   OMP-NOT: omp.parallel
//       OMP: return
func.func @one_region(%a: !big, %b: !big, %s: !small) -> (!big, !small, !big) {
  %x = fuse.matmul %a, %b : (!big, !big) -> !big
  %y = fuse.exp %s : (!small) -> !small
  %z = fuse.matmul %b, %x : (!big, !big) -> !big
  return %x, %y, %z : !big, !small, !big
}

// The keys and values of one head are packed once, not for each thread.
// CHECK-LABEL: @one_head(
//       CHECK: memref.alloc() {{.*}} : memref<{{6[5-9][0-9][0-9][0-9]}}xf32>
//       CHECK: scf.forall
//   CHECK-NOT:   fuse.tile
//       CHECK: scf.forall
func.func @one_head(%q: !sequence, %k: tensor<32x2048xf32>, %v: !sequence) -> !sequence {
  %s = fuse.matmul %q, %k : (!sequence, tensor<32x2048xf32>) -> !scores
  %p = fuse.softmax %s {axis = 1} : (!scores) -> !scores
  %y = fuse.matmul %p, %v : (!scores, !sequence) -> !sequence
  return %y : !sequence
}

// Each product has a schedule for few rows and one for many. A step that one thread runs alone waits for no other.
// CHECK-LABEL: @branches(
// OMP-LABEL: @branches(
//       OMP: omp.parallel
//       OMP:   scf.if
//       OMP:     omp.wsloop nowait
//       OMP:   } else {
//       OMP:     omp.wsloop nowait
//   OMP-NOT: omp.parallel
//       OMP:   scf.if
//       OMP:     %[[WAITS:.*]] = arith.ori
//  OMP-NEXT:     scf.if %[[WAITS]] {
//  OMP-NEXT:       omp.barrier
//   OMP-NOT: omp.parallel
//       OMP: return
func.func @branches(%x: tensor<?x1024xf32>) -> tensor<?x1024xf32> {
  %u = arith.constant dense<0.25> : tensor<1024x2304xf32>
  %v = arith.constant dense<0.5> : tensor<2304x1024xf32>
  %0 = fuse.matmul %x, %u : (tensor<?x1024xf32>, tensor<1024x2304xf32>) -> tensor<?x2304xf32>
  %1 = fuse.matmul %0, %v : (tensor<?x2304xf32>, tensor<2304x1024xf32>) -> tensor<?x1024xf32>
  return %1 : tensor<?x1024xf32>
}
