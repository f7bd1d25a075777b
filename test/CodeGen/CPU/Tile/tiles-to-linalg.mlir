// RUN: fuse-opt %s --fuse-tiles-to-linalg | FileCheck %s --implicit-check-not=fuse.

// A tile that the target has no instruction for takes the same way, with a warning.
// RUN: fuse-opt %s --fuse-set-target='target=x86_64-linux-gnu cpu=haswell' --fuse-vectorize 2>&1 \
// RUN: | FileCheck %s --check-prefix=LACKING
// LACKING: warning: this tile runs as plain loops, and not by 'sdot': the target lacks that instruction
// LACKING: arith.muli {{.*}} : vector<

// RUN: fuse-opt %s --fuse-tiles-to-linalg --fuse-to-llvm=optimize=false | mlir-runner --entry-point-result=i32 \
// RUN: | FileCheck %s --check-prefix=RESULT
// RESULT: {{^}}4795{{$}}

// CHECK:      scf.execute_region {
// CHECK-NEXT:   linalg.fill
// CHECK-NEXT:   linalg.generic
// CHECK:          arith.extui
// CHECK-NEXT:     arith.extsi
// CHECK-NEXT:     arith.muli
// CHECK-NEXT:     arith.addi
// CHECK:        linalg.generic
// CHECK:          math.absi
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %two_hundred = arith.constant 200 : i8
  %minus_three = arith.constant -3 : i8
  %rows = memref.alloca() : memref<1x2x4xi8>
  %columns = memref.alloca() : memref<4x2x4xi8>
  %sums = memref.alloca() : memref<1x4xi32>
  %y = memref.alloca() : memref<1x4xi32>
  linalg.fill ins(%two_hundred : i8) outs(%rows : memref<1x2x4xi8>)
  linalg.fill ins(%minus_three : i8) outs(%columns : memref<4x2x4xi8>)
  fuse.kernel {
    fuse.tile ins(%rows, %columns : memref<1x2x4xi8>, memref<4x2x4xi8>) outs(%sums : memref<1x4xi32>) from(%five : i32)
        schedule <instruction = "sdot", tile_m = 1, tile_n = 4, block_m = 1, block_n = 4, block_k = 8>
        {rows_unsigned} epilogue {
      linalg.generic {indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m, n)>],
                      iterator_types = ["parallel", "parallel"]}
          ins(%sums : memref<1x4xi32>) outs(%y : memref<1x4xi32>) {
      ^bb0(%sum: i32, %out: i32):
        %0 = math.absi %sum : i32
        linalg.yield %0 : i32
      }
    }
  }
  %result = memref.load %y[%c0, %c0] : memref<1x4xi32>
  return %result : i32
}
