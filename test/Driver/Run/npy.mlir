// The .npy files in Inputs were saved by NumPy.

// RUN: rm -rf %t && mkdir %t && cd %t && cp %S/../Inputs/*.npy .
// DEFINE: %{run} = fuse-run %s -O0 --entry=copy

// RUN: %{run} --input=plain.npy | FileCheck %s
// RUN: %{run} --input=fortran-big-endian.npy | FileCheck %s
// RUN: %{run} --input=float64-version3.npy 2>&1 | FileCheck %s --check-prefixes=NOTE,CHECK
// NOTE: fuse-run: note: converting 'float64-version3.npy' from f64 to f32
// CHECK: output 0: tensor<2x3xf32> = [1, -2, 3, 4.5, 5, -6]
func.func @copy(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  return %x : tensor<?x3xf32>
}

// Outputs are what NumPy would have saved, byte for byte.
// RUN: %{run} --input=fortran-big-endian.npy --output=y.npy && cmp y.npy plain.npy
// RUN: fuse-run %s --entry=others --input=plain.npy --input=bool.npy \
// RUN:   --input=i64-scalar.npy --output=0.npy --output=1.npy --output=2.npy
// RUN: cmp 0.npy bf16.npy && cmp 1.npy bool.npy && cmp 2.npy i64-scalar.npy
// RUN: fuse-run %s --entry=others --input=bf16.npy --input=bool.npy \
// RUN:   --input=i64-scalar.npy | FileCheck %s --check-prefix=OTHERS
// OTHERS: output 0: tensor<2x3xbf16> = [1, -2, 3, 4.5, 5, -6]
// OTHERS: output 1: tensor<3xi1> = [1, 0, 1]
// OTHERS: output 2: tensor<i64> = [9007199254740993]
func.func @others(%a: tensor<2x3xbf16>, %b: tensor<3xi1>, %c: tensor<i64>)
    -> (tensor<2x3xbf16>, tensor<3xi1>, tensor<i64>) {
  return %a, %b, %c : tensor<2x3xbf16>, tensor<3xi1>, tensor<i64>
}

// RUN: %{run} --size=size0=0 --output=empty.npy
// RUN: %{run} --input=empty.npy | FileCheck %s --check-prefix=EMPTY
// EMPTY: output 0: tensor<0x3xf32> = []

// RUN: head -c 147 plain.npy > short.npy && head -c 50 plain.npy > header.npy
// RUN: sed 's/(2, 3)/(2,-3)/' plain.npy > negative.npy
// RUN: sed 's/(2, 3), } \{18\}/(4611686018427387904, 3), }/' plain.npy > huge.npy
// RUN: not %{run} --input=short.npy 2> log
// RUN: not %{run} --input=header.npy 2>> log
// RUN: not %{run} --input=negative.npy 2>> log
// RUN: not %{run} --input=huge.npy 2>> log
// RUN: not %{run} --input=complex.npy 2>> log
// RUN: not %{run} --input=%s 2>> log
// RUN: not %{run} --input=bf16.npy 2>> log
// RUN: not %{run} --input=plain.npy --input=plain.npy 2>> log
// RUN: FileCheck %s --check-prefix=BAD < log
// BAD: error: cannot read 'short.npy': it has 19 bytes of data, but tensor<2x3xf32> takes 24
// BAD: error: cannot read 'header.npy': it ends within its header
// BAD: error: cannot read 'negative.npy': its header is malformed
// BAD: error: cannot read 'huge.npy': the size of tensor<4611686018427387904x3xf32> overflows 64 bits
// BAD: error: cannot read 'complex.npy': its element type, '<c8', is not supported
// BAD: error: cannot read '{{.*}}': it is not a .npy file
// BAD: error: 'bf16.npy' holds tensor<2x3xbf16>, but the model has tensor<?x3xf32>
// BAD: error: the model has 1 input, but got 2 with --input
