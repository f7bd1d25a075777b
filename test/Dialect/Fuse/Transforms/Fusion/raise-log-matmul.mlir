// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-raise-log-matmul | FileCheck %s
// RUN: fuse-run %s --entry=in_graph_ops --check --explain 2>&1 | FileCheck %s --check-prefix=TUNED
// RUN: fuse-run %s --entry=shifted --check --explain 2>&1 | FileCheck %s --check-prefix=TUNED
// RUN: fuse-run %s --entry=one_generic --check --explain 2>&1 | FileCheck %s --check-prefix=TUNED
// TUNED: tuned kernel

!a = tensor<5x7x1xf32>
!b = tensor<1x7x6xf32>
!all = tensor<5x7x6xf32>
!y = tensor<5x1x6xf32>
!t = tensor<8x8xf32>

// CHECK-LABEL: @in_graph_ops(
// CHECK:     fuse.log_matmul {{.*}} : (tensor<5x7xf32>, tensor<{{(1x)?}}7x6xf32>) -> tensor<5x6xf32>
// CHECK-NOT: math.log
func.func @in_graph_ops(%a: !a, %b: !b) -> !y {
  %0 = fuse.add %b, %a : (!b, !a) -> !all
  %1 = fuse.exp %0 : (!all) -> !all
  %2 = fuse.reduce_sum %1 {axis = 1} : (!all) -> !y
  %3 = fuse.log %2 : (!y) -> !y
  return %3 : !y
}

// CHECK-LABEL: @shifted(
// CHECK: fuse.log_matmul
// CHECK: fuse.sub
func.func @shifted(%a: !a, %b: !b) -> !y {
  %0 = fuse.add %a, %b : (!a, !b) -> !all
  %largest = fuse.reduce_max %0 {axis = 1} : (!all) -> !y
  %1 = fuse.sub %0, %largest : (!all, !y) -> !all
  %2 = fuse.exp %1 : (!all) -> !all
  %3 = fuse.reduce_sum %2 {axis = 1} : (!all) -> !y
  %4 = fuse.log %3 : (!y) -> !y
  %5 = fuse.add %4, %largest : (!y, !y) -> !y
  return %5 : !y
}

// CHECK-LABEL: @one_generic(
// CHECK:     fuse.transpose %arg1
// CHECK:     fuse.log_matmul
// CHECK-NOT: {{math|linalg}}.log
func.func @one_generic(%a: !t, %b: !t) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %sums = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]} ins(%a, %b : !t, !t) outs(%zeros : !t) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %0 = arith.addf %x, %y : f32
    %1 = math.exp %0 : f32
    %2 = arith.addf %1, %sum : f32
    linalg.yield %2 : f32
  } -> !t
  %logs = linalg.log ins(%sums : !t) outs(%zeros : !t) -> !t
  return %logs : !t
}

// CHECK-LABEL: @sum_is_used(
// CHECK-NOT: fuse.log_matmul
func.func @sum_is_used(%a: !a, %b: !b) -> (!y, !y) {
  %0 = fuse.add %a, %b : (!a, !b) -> !all
  %1 = fuse.exp %0 : (!all) -> !all
  %2 = fuse.reduce_sum %1 {axis = 1} : (!all) -> !y
  %3 = fuse.log %2 : (!y) -> !y
  return %2, %3 : !y, !y
}

// CHECK-LABEL: @no_product(
// CHECK-NOT: fuse.log_matmul
func.func @no_product(%a: !all, %b: !b) -> !y {
  %0 = fuse.add %a, %b : (!all, !b) -> !all
  %1 = fuse.exp %0 : (!all) -> !all
  %2 = fuse.reduce_sum %1 {axis = 1} : (!all) -> !y
  %3 = fuse.log %2 : (!y) -> !y
  return %3 : !y
}

// CHECK-LABEL: @dynamic(
// CHECK: fuse.log_matmul
// RUN: fuse-run %s --entry=dynamic --check --explain --size=size0=3 2>&1 | FileCheck %s --check-prefix=TUNED
func.func @dynamic(%a: tensor<?x7x1xf32>, %b: tensor<1x7x?xf32>) -> tensor<?x1x?xf32> {
  %0 = fuse.add %a, %b : (tensor<?x7x1xf32>, tensor<1x7x?xf32>) -> tensor<?x7x?xf32>
  %1 = fuse.exp %0 : (tensor<?x7x?xf32>) -> tensor<?x7x?xf32>
  %2 = fuse.reduce_sum %1 {axis = 1} : (tensor<?x7x?xf32>) -> tensor<?x1x?xf32>
  %3 = fuse.log %2 : (tensor<?x1x?xf32>) -> tensor<?x1x?xf32>
  return %3 : tensor<?x1x?xf32>
}
