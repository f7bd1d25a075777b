// RUN: fuse-opt %s --split-input-file --verify-diagnostics | fuse-opt --split-input-file | FileCheck %s

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>

// CHECK-LABEL: @whole
// CHECK:      fuse.kernel {
// CHECK-NEXT:   fuse.tile ins(%{{.*}} : memref<2x16x1xf16>, memref<8x16x1xf32>) outs(%{{.*}} : memref<2x8xf32>)
// CHECK-SAME:     from(%{{.*}} : f32) prefetch(%{{.*}} : memref<16xf32>) schedule <instruction = "fma"{{.*}}> epilogue {
// CHECK-NEXT:     linalg.exp
func.func @whole(%rows: memref<2x16x1xf16>, %columns: memref<8x16x1xf32>, %sums: memref<2x8xf32>, %first: f32,
                 %next: memref<16xf32>, %y: memref<2x8xf32>) {
  fuse.kernel {
    fuse.tile ins(%rows, %columns : memref<2x16x1xf16>, memref<8x16x1xf32>) outs(%sums : memref<2x8xf32>)
        from(%first : f32) prefetch(%next : memref<16xf32>) schedule #schedule epilogue {
      linalg.exp ins(%sums : memref<2x8xf32>) outs(%y : memref<2x8xf32>)
    }
  }
  return
}

// -----

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @steps_differ(%rows: memref<2x16x1xf32>, %columns: memref<8x15x1xf32>, %sums: memref<2x8xf32>) {
  // expected-error @+1 {{dimension #1 to be 16, but found 15}}
  fuse.tile ins(%rows, %columns : memref<2x16x1xf32>, memref<8x15x1xf32>) outs(%sums : memref<2x8xf32>)
      schedule #schedule
  return
}

// -----

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @ranks_differ(%rows: memref<2x16x1xf32>, %columns: memref<8x2x8x1xf32>, %sums: memref<2x8xf32>) {
  // expected-error @+1 {{rank}}
  fuse.tile ins(%rows, %columns : memref<2x16x1xf32>, memref<8x2x8x1xf32>) outs(%sums : memref<2x8xf32>)
      schedule #schedule
  return
}

// -----

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @narrows(%rows: memref<2x16x1xf64>, %columns: memref<8x16x1xf32>, %sums: memref<2x8xf32>) {
  // expected-error @+1 {{'f64'}}
  fuse.tile ins(%rows, %columns : memref<2x16x1xf64>, memref<8x16x1xf32>) outs(%sums : memref<2x8xf32>)
      schedule #schedule
  return
}

// -----

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @first_of_another_type(%rows: memref<2x16x1xf32>, %columns: memref<8x16x1xf32>, %sums: memref<2x8xf32>, %first: f16) {
  // expected-error @+1 {{starts its sums of 'f32' from 'f16'}}
  fuse.tile ins(%rows, %columns : memref<2x16x1xf32>, memref<8x16x1xf32>) outs(%sums : memref<2x8xf32>)
      from(%first : f16) schedule #schedule
  return
}

// -----

#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @ignores_the_sums(%rows: memref<2x16x1xf32>, %columns: memref<8x16x1xf32>, %sums: memref<2x8xf32>, %y: memref<2x8xf32>) {
  // expected-error @+1 {{with the sums as its first input}}
  fuse.tile ins(%rows, %columns : memref<2x16x1xf32>, memref<8x16x1xf32>) outs(%sums : memref<2x8xf32>)
      schedule #schedule epilogue { linalg.exp ins(%y : memref<2x8xf32>) outs(%y : memref<2x8xf32>) }
  return
}
