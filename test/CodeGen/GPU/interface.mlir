// RUN: rm -rf %t && mkdir %t && fuse-compile %s --gpu=sm_80 -o %t/pick.so
// RUN: llvm-readelf --needed-libs %t/pick.so | not grep cuda
// RUN: %cc -Wall -Werror -I%t %S/Inputs/caller.c %t/pick.so %build/lib/simulator/libcuda.so.1 -pthread -o %t/caller
// RUN: env LD_LIBRARY_PATH=%build/lib/simulator FUSE_SIMULATOR_REPORT=1 %t/caller 2>&1 | FileCheck %s
// CHECK: 0 allocations and 0 modules are left

// A library that is no driver stands for a machine without one.
// RUN: %cc -shared -xc /dev/null -o %t/libcuda.so.1
// RUN: echo 'int main(void) { return pick(0, 0, 1, 0) != pick_NO_DEVICE; }' | %cc -include %t/pick.h -xc - -xnone %t/pick.so -o %t/alone
// RUN: env LD_LIBRARY_PATH=%t %t/alone

func.func @pick(%indices: tensor<?xi32>) -> tensor<?xf32> {
  %table = arith.constant dense<[10.0, 11.0, 12.0]> : tensor<3xf32>
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %count = tensor.dim %indices, %c0 : tensor<?xi32>
  %empty = tensor.empty(%count) : tensor<?xf32>
  %picked = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%indices : tensor<?xi32>) outs(%empty : tensor<?xf32>) {
  ^bb0(%index: i32, %out: f32):
    %i = arith.index_cast %index : i32 to index
    %fits = arith.cmpi ult, %i, %c3 : index
    cf.assert %fits, "out of range"
    %element = tensor.extract %table[%i] : tensor<3xf32>
    linalg.yield %element : f32
  } -> tensor<?xf32>
  return %picked : tensor<?xf32>
}
