// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: fuse-compile %s --entry=types -o types.o && FileCheck %s < types.h
// RUN: fuse-compile %s --entry=fixed -o fixed.o
// RUN: FileCheck %s --check-prefix=FIXED < fixed.h

// Several headers go together, in C99 and in C++.
// RUN: cat types.h fixed.h types.h > both.c
// RUN: %cc -std=c99 -Wall -Wpedantic -Wstrict-prototypes -Werror -fsyntax-only both.c
// RUN: %cxx -x c++ -std=c++11 -Wall -Wpedantic -Werror -fsyntax-only both.c

// CHECK: #define types_MAX_THREADS 1
// CHECK: types_SUCCESS = 0,
// CHECK: in0: f16[size0][3][size1]
// CHECK: in1: i1{{$}}
// CHECK: in2: ui8[size2]
// CHECK: out0: f64[size0][3][size1]
// CHECK: int types(const uint16_t *in0, const bool *in1, const uint8_t *in2, double *out0, int64_t *out1, int64_t size0, int64_t size1, int64_t size2, void *workspace);
// CHECK: size_t types_workspace_size(int64_t size0, int64_t size1, int64_t size2);
// CHECK: 4 in all
// CHECK: int types_output_shapes(int64_t size0, int64_t size1, int64_t size2, int64_t *dims);
func.func @types(%a: tensor<?x3x?xf16>, %b: tensor<i1>, %c: tensor<?xui8>)
    -> (tensor<?x3x?xf64>, tensor<?xi64>) {
  %0 = fuse.cast %a : (tensor<?x3x?xf16>) -> tensor<?x3x?xf64>
  %1 = fuse.cast %c : (tensor<?xui8>) -> tensor<?xi64>
  return %0, %1 : tensor<?x3x?xf64>, tensor<?xi64>
}

// FIXED: int fixed(int32_t *out0, void *workspace);
// FIXED: size_t fixed_workspace_size(void);
// FIXED: int fixed_output_shapes(int64_t *dims);
func.func @fixed() -> tensor<2xi32> {
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %0 : tensor<2xi32>
}
