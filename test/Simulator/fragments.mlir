// Upstream's lowering of vectors has lane maps of its own for `ldmatrix` and
// `mma.sync`, and owes nothing to Fuse's. The kernel counts the elements in which
// that product agrees with scalar loops. Those use `llvm` ops, since the lowering
// would claim `arith` ones.

// RUN: %{link} %t
// DEFINE: %{run} = | mlir-opt --convert-vector-to-gpu=use-nvgpu --lower-affine \
// DEFINE:   --gpu-lower-to-nvvm-pipeline='cubin-chip=sm_80 cubin-features=+ptx80 cubin-format=isa kernel-bare-ptr-calling-convention=1' \
// DEFINE:   | sed -n 's/.*assembly = "\([^"]*\)".*/\1/p' | sed 's/\\0A/\n/g; s/\\09/ /g' > %t.ptx \
// DEFINE:   && grep -q ldmatrix %t.ptx && grep -q mma.sync %t.ptx && %t product 32 0 < %t.ptx | FileCheck %s
// RUN: sed 's/DEPTH/16/g; s/FACTOR/f16/g; s/SUM/f32/g; s/CONVERT/sitofp/g; s/ZERO/0.0/; s/ORDER/j, i/; s/PLACE/%%k, %%n/' %s %{run}
// RUN: sed 's/DEPTH/16/g; s/FACTOR/f16/g; s/SUM/f32/g; s/CONVERT/sitofp/g; s/ZERO/0.0/; s/ORDER/i, j/; s/PLACE/%%n, %%k/' %s %{run}
// RUN: sed 's/DEPTH/32/g; s/FACTOR/i8/g; s/SUM/i32/g; s/CONVERT/trunci/g; s/ZERO/0/; s/ORDER/i, j/; s/PLACE/%%n, %%k/; s/arith.fptosi/arith.extsi/' %s %{run}
// CHECK: first word: 128

!factor = memref<32x32xFACTOR, #gpu.address_space<workgroup>>
!sums = memref<16x8xSUM, #gpu.address_space<workgroup>>
#order = affine_map<(i, j) -> (ORDER)>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @product(%matches: memref<i32>) workgroup(%a: !factor, %b: !factor, %c: !sums) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c32 = arith.constant 32 : index
      %lane = gpu.thread_id x
      scf.for %j = %c0 to %c32 step %c1 {
        %0 = affine.apply affine_map<(i, j) -> ((i * 37 + j * 11) mod 19 - 9)>(%lane, %j)
        %1 = affine.apply affine_map<(i, j) -> ((i * 13 + j * 29) mod 23 - 11)>(%lane, %j)
        %2 = arith.index_cast %0 : index to i64
        %3 = arith.index_cast %1 : index to i64
        %4 = arith.CONVERT %2 : i64 to FACTOR
        %5 = arith.CONVERT %3 : i64 to FACTOR
        memref.store %4, %a[%lane, %j] : !factor
        memref.store %5, %b[%lane, %j] : !factor
      }
      gpu.barrier

      %padding = arith.constant ZERO : FACTOR
      %zeros = arith.constant dense<ZERO> : vector<16x8xSUM>
      %rows = vector.transfer_read %a[%c0, %c0], %padding {in_bounds = [true, true]} : !factor, vector<16xDEPTHxFACTOR>
      %columns = vector.transfer_read %b[%c0, %c0], %padding {in_bounds = [true, true], permutation_map = #order} : !factor, vector<8xDEPTHxFACTOR>
      %product = vector.contract {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>],
                                  iterator_types = ["parallel", "parallel", "reduction"]}
          %rows, %columns, %zeros : vector<16xDEPTHxFACTOR>, vector<8xDEPTHxFACTOR> into vector<16x8xSUM>
      vector.transfer_write %product, %c[%c0, %c0] {in_bounds = [true, true]} : vector<16x8xSUM>, !sums
      gpu.barrier

      // Only lane 0 has a trip.
      %none = arith.constant 0 : i64
      scf.for %once = %lane to %c1 step %c1 {
        affine.for %m = 0 to 16 {
          affine.for %n = 0 to 8 {
            %wanted = affine.for %k = 0 to DEPTH iter_args(%sum = %none) -> i64 {
              %0 = affine.load %a[%m, %k] : !factor
              %1 = affine.load %b[PLACE] : !factor
              %2 = arith.fptosi %0 : FACTOR to i64
              %3 = arith.fptosi %1 : FACTOR to i64
              %4 = llvm.mul %2, %3 : i64
              %5 = llvm.add %sum, %4 : i64
              affine.yield %5 : i64
            }
            %0 = affine.load %c[%m, %n] : !sums
            %got = arith.fptosi %0 : SUM to i64
            %isRight = arith.cmpi eq, %got, %wanted : i64
            %1 = arith.extui %isRight : i1 to i32
            %2 = memref.load %matches[] : memref<i32>
            %3 = llvm.add %1, %2 : i32
            memref.store %3, %matches[] : memref<i32>
          }
        }
      }
      gpu.return
    }
  }
}
