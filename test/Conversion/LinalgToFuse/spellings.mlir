// Matmuls as other compilers spell them. Each becomes one gemm, and computes what upstream's plain loops do.

// RUN: fuse-opt %s --fuse-optimize | FileCheck %s

// The driver raises these forms at -O0 too, so the reference is lowered without it.
// DEFINE: %{execute} = mlir-runner --entry-point-result=f32
// RUN: fuse-opt %s --fuse-to-llvm | %{execute} > %t.tuned
// RUN: fuse-opt %s --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --convert-scf-to-cf \
// RUN:   --expand-strided-metadata --lower-affine --convert-to-llvm --reconcile-unrealized-casts \
// RUN: | %{execute} --shared-libs=%llvm_lib/libmlir_c_runner_utils.so | diff - %t.tuned

#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>
#column = affine_map<(m, n, k) -> (n)>
#scalar = affine_map<(m, n, k) -> ()>
#step = affine_map<(m, n, k) -> (k)>
#each = affine_map<(m, n) -> (m, n)>
#two = {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
#one = {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
!t = tensor<3x3xf32>
!d = tensor<?x3xf32>

// CHECK-LABEL: @fma(
// CHECK: fuse.gemm
// CHECK:   arith.addf %sum, %extra
func.func @fma(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %y = linalg.generic #two ins(%x, %w : !t, !t) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %r = math.fma %a, %b, %o : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @subtracted(
// CHECK: fuse.gemm
// CHECK:   arith.subf %extra, %sum
func.func @subtracted(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %y = linalg.generic #two ins(%x, %w : !t, !t) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %b, %a : f32
    %r = arith.subf %o, %p : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @scalar_operand(
// CHECK: fuse.gemm
// CHECK:   arith.mulf %sum, %arg3
// CHECK:   arith.subf
func.func @scalar_operand(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %y = linalg.generic {indexing_maps = [#a, #b, #scalar, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w, %s : !t, !t, f32) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %z: f32, %o: f32):
    %p = arith.mulf %z, %a : f32
    %n = arith.negf %b : f32
    %q = arith.mulf %p, %n : f32
    %r = arith.addf %q, %o : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @scaled_columns(
// CHECK: fuse.gemm {{.*}} extras({{.*}} : tensor<3xf32>, tensor<3x3xf32>)
func.func @scaled_columns(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %v = tensor.extract_slice %w[1, 0] [1, 3] [1, 1] : !t to tensor<3xf32>
  %y = linalg.generic {indexing_maps = [#a, #b, #column, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w, %v : !t, !t, tensor<3xf32>) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %z: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %q = arith.mulf %p, %z : f32
    %r = arith.addf %o, %q : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// Three tensors change along the sum.
// CHECK-LABEL: @three_factors(
// CHECK-NOT: fuse.gemm
func.func @three_factors(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %v = tensor.extract_slice %w[1, 0] [1, 3] [1, 1] : !t to tensor<3xf32>
  %y = linalg.generic {indexing_maps = [#a, #b, #step, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w, %v : !t, !t, tensor<3xf32>) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %z: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %q = arith.mulf %p, %z : f32
    %r = arith.addf %o, %q : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// The init changes its sign at each step.
// CHECK-LABEL: @alternating(
// CHECK-NOT: fuse.gemm
func.func @alternating(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %y = linalg.generic #two ins(%x, %w : !t, !t) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.subf %p, %o : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @function_of_a_factor(
// CHECK: linalg.generic
// CHECK:   math.absf
// CHECK: fuse.gemm
func.func @function_of_a_factor(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %y = linalg.generic #two ins(%x, %w : !t, !t) outs(%c : !t) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %n = math.absf %a : f32
    %p = arith.mulf %n, %b : f32
    %r = arith.addf %o, %p : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @bytes(
// CHECK: fuse.gemm {{.*}} : tensor<3x3xf32>, tensor<3x3xi8>)
func.func @bytes(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %q = arith.constant dense<[[1, -2, 3], [-128, 5, 6], [7, 8, 127]]> : tensor<3x3xi8>
  %y = linalg.matmul ins(%x, %q : !t, tensor<3x3xi8>) outs(%c : !t) -> !t
  return %y : !t
}

// CHECK-LABEL: @causal_mask(
// CHECK: fuse.gemm {{.*}} tensor<3xi32>, tensor<3xi32>)
// CHECK:   arith.select
// CHECK-NOT: linalg.generic
func.func @causal_mask(%x: !t, %w: !t, %c: !t, %s: f32) -> !t {
  %p = linalg.matmul ins(%x, %w : !t, !t) outs(%c : !t) -> !t
  %y = linalg.generic #one ins(%p : !t) outs(%p : !t) {
  ^bb0(%a: f32, %o: f32):
    %m = linalg.index 0 : index
    %n = linalg.index 1 : index
    %seen = arith.cmpi ule, %n, %m : index
    %r = arith.select %seen, %a, %s : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @dynamic_mask(
// CHECK: linalg.index 0
// CHECK: fuse.gemm {{.*}} tensor<?xi64>
// CHECK:   arith.select
func.func @dynamic_mask(%x: !d, %w: !t, %s: f32) -> !d {
  %p = linalg.matmul ins(%x, %w : !d, !t) outs(%x : !d) -> !d
  %y = linalg.generic #one ins(%p : !d) outs(%p : !d) {
  ^bb0(%a: f32, %o: f32):
    %m = linalg.index 0 : index
    %n = linalg.index 1 : index
    %seen = arith.cmpi ule, %n, %m : index
    %r = arith.select %seen, %a, %s : f32
    linalg.yield %r : f32
  } -> !d
  return %y : !d
}

// The results go into one number, with a weight for each element. All of it is exact.
func.func private @digest(%y: !t, %before: f32) -> f32 {
  %weights = arith.constant dense<[[1., 2., 3.], [4., 5., 6.], [7., 8., 9.]]> : !t
  %start = tensor.from_elements %before : tensor<f32>
  %sum = linalg.generic {indexing_maps = [#each, #each, affine_map<(m, n) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%y, %weights : !t, !t) outs(%start : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %o: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %o, %p : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  %result = tensor.extract %sum[] : tensor<f32>
  return %result : f32
}

func.func @main() -> f32 {
  %x = arith.constant dense<[[1., -2., 3.], [0., 4., -1.], [2., 2., -3.]]> : !t
  %w = arith.constant dense<[[2., 1., 0.], [-1., 3., 2.], [5., -2., 1.]]> : !t
  %s = arith.constant 3.0 : f32
  %rows = tensor.cast %x : !t to !d
  %masked = call @dynamic_mask(%rows, %w, %s) : (!d, !t, f32) -> !d
  %y = tensor.cast %masked : !d to !t
  %d0 = call @digest(%y, %s) : (!t, f32) -> f32
  %y0 = call @fma(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d1 = call @digest(%y0, %d0) : (!t, f32) -> f32
  %y1 = call @subtracted(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d2 = call @digest(%y1, %d1) : (!t, f32) -> f32
  %y2 = call @scalar_operand(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d3 = call @digest(%y2, %d2) : (!t, f32) -> f32
  %y3 = call @scaled_columns(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d4 = call @digest(%y3, %d3) : (!t, f32) -> f32
  %y4 = call @three_factors(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d5 = call @digest(%y4, %d4) : (!t, f32) -> f32
  %y5 = call @alternating(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d6 = call @digest(%y5, %d5) : (!t, f32) -> f32
  %y6 = call @function_of_a_factor(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d7 = call @digest(%y6, %d6) : (!t, f32) -> f32
  %y7 = call @bytes(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d8 = call @digest(%y7, %d7) : (!t, f32) -> f32
  %y8 = call @causal_mask(%x, %w, %x, %s) : (!t, !t, !t, f32) -> !t
  %d9 = call @digest(%y8, %d8) : (!t, f32) -> f32
  return %d9 : f32
}
