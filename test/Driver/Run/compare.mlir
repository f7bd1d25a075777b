// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: fuse-run %s --entry=wanted --output=floats.npy --output=integers.npy
// DEFINE: %{expect} = fuse-run %s --expect=floats.npy --expect=integers.npy

func.func @wanted() -> (tensor<2x2xf32>, tensor<i64>) {
  %0 = arith.constant dense<[[0x7FC00000, 0x7F800000], [1.0, 3.0]]> : tensor<2x2xf32>
  %1 = arith.constant dense<9007199254740992> : tensor<i64>
  return %0, %1 : tensor<2x2xf32>, tensor<i64>
}

// RUN: %{expect} --entry=near | FileCheck %s --check-prefix=NEAR
// NEAR: output 0 matches --expect: error 3.3e-05, tolerance 0.0001
// NEAR: output 1 matches --expect: error 0, tolerance 0
// RUN: not %{expect} --entry=near --tolerance=1e-6 --output=a.npy --output=b.npy 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// RUN: not ls a.npy
// STRICT: error: output 0 does not match --expect: 1 of 4 elements differ; at [1, 0] got 1.0001{{[0-9]*}}, expected 1
func.func @near() -> (tensor<2x2xf32>, tensor<i64>) {
  %0 = arith.constant dense<[[0x7FC00000, 0x7F800000], [1.0001, 3.0]]> : tensor<2x2xf32>
  %1 = arith.constant dense<9007199254740992> : tensor<i64>
  return %0, %1 : tensor<2x2xf32>, tensor<i64>
}

// RUN: not %{expect} --entry=special --tolerance=100 2>&1 | FileCheck %s --check-prefix=SPECIAL
// SPECIAL: 3 of 4 elements differ; at [0, 0] got 0, expected nan
func.func @special() -> (tensor<2x2xf32>, tensor<i64>) {
  %0 = arith.constant dense<[[0.0, 0xFF800000], [0x7FC00000, 3.0]]> : tensor<2x2xf32>
  %1 = arith.constant dense<9007199254740992> : tensor<i64>
  return %0, %1 : tensor<2x2xf32>, tensor<i64>
}

// RUN: not %{expect} --entry=off_by_one 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT: error: output 1 does not match --expect: {{.*}} got 9007199254740993, expected 9007199254740992
func.func @off_by_one() -> (tensor<2x2xf32>, tensor<i64>) {
  %0 = arith.constant dense<[[0x7FC00000, 0x7F800000], [1.0, 3.0]]> : tensor<2x2xf32>
  %1 = arith.constant dense<9007199254740993> : tensor<i64>
  return %0, %1 : tensor<2x2xf32>, tensor<i64>
}
