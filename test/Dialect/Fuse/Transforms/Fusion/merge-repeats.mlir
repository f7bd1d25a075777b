// RUN: fuse-opt %s --convert-fuse-to-linalg --fuse-merge-repeats | FileCheck %s
// RUN: fuse-run %s --check --entry=repeated
// RUN: not fuse-run %s --entry=other_limit 2>&1 | FileCheck %s --check-prefix=FAILS

!x = tensor<9xf32>
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

// CHECK-LABEL: @repeated(
//       CHECK: cf.assert
//       CHECK: %[[Y:.*]] = linalg.generic
//       CHECK: math.exp
//   CHECK-NOT: linalg.generic
//       CHECK: return %[[Y]], %[[Y]]
func.func @repeated(%x: !x) -> (!x, !x) {
  %limit = arith.constant 100.0 : f32
  %same = arith.constant 100.0 : f32
  %first = tensor.empty() : !x
  %second = tensor.empty() : !x
  %a = linalg.generic #each ins(%x : !x) outs(%first : !x) {
  ^bb0(%in: f32, %out: f32):
    %fits = arith.cmpf olt, %in, %limit : f32
    cf.assert %fits, "too large"
    linalg.yield %in : f32
  } -> !x
  %0 = fuse.exp %a : (!x) -> !x
  %b = linalg.generic #each ins(%x : !x) outs(%second : !x) {
  ^bb0(%in: f32, %out: f32):
    %fits = arith.cmpf olt, %in, %same : f32
    cf.assert %fits, "too large"
    linalg.yield %in : f32
  } -> !x
  %1 = fuse.exp %b : (!x) -> !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @other_limit(
// CHECK-COUNT-2: cf.assert
// FAILS: status 5
func.func @other_limit(%x: !x) -> (!x, !x) {
  %high = arith.constant 100.0 : f32
  %low = arith.constant -100.0 : f32
  %empty = tensor.empty() : !x
  %a = linalg.generic #each ins(%x : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %fits = arith.cmpf olt, %in, %high : f32
    cf.assert %fits, "too large"
    linalg.yield %in : f32
  } -> !x
  %b = linalg.generic #each ins(%x : !x) outs(%empty : !x) {
  ^bb0(%in: f32, %out: f32):
    %fits = arith.cmpf olt, %in, %low : f32
    cf.assert %fits, "too large"
    linalg.yield %in : f32
  } -> !x
  return %a, %b : !x, !x
}

// CHECK-LABEL: @pure(
// CHECK-COUNT-2: math.exp
func.func @pure(%x: !x) -> (!x, !x) {
  %0 = fuse.exp %x : (!x) -> !x
  %1 = fuse.exp %x : (!x) -> !x
  return %0, %1 : !x, !x
}
