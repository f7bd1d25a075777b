#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>
#map2 = affine_map<(d0, d1, d2, d3) -> (d1, d2, d3)>
#map3 = affine_map<(d0, d1, d2, d3) -> (d0, d1)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1) -> (d0, 0)>
module attributes {fuse.target = #fuse.target<triple = "x86_64-unknown-linux-gnu", cpu = "x86-64", features = "">} {
  func.func @model(%arg0: memref<?x4xf32>, %arg1: memref<40x10xf32>, %arg2: memref<40x20xf32>) -> memref<?x20xf32> attributes {fuse.entry} {
    %c0 = arith.constant 0 : index
    %dim = memref.dim %arg0, %c0 : memref<?x4xf32>
    %0 = memref.get_global @constant : memref<160xi8> {fuse.pooled}
    %cst = arith.constant 0xFF800000 : f32
    %alloc = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x1xf32>
    linalg.fill ins(%cst : f32) outs(%alloc : memref<?x1xf32>)
    %cst_0 = arith.constant 0.000000e+00 : f32
    %alloc_1 = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x1xf32>
    linalg.fill ins(%cst_0 : f32) outs(%alloc_1 : memref<?x1xf32>)
    %alloc_2 = memref.alloc(%dim) {alignment = 64 : i64} : memref<?x20xf32>
    %c120 = arith.constant 120 : index
    %alloc_3 = memref.alloc() {alignment = 64 : i64} : memref<400xf32>
    scf.execute_region {
      %reinterpret_cast = memref.reinterpret_cast %arg1 to offset: [0], sizes: [5, 8, 10, 1], strides: [80, 10, 1, 1] : memref<40x10xf32> to memref<5x8x10x1xf32, strided<[80, 10, 1, 1]>>
      %reinterpret_cast_4 = memref.reinterpret_cast %alloc_3 to offset: [0], sizes: [5, 8, 10, 1], strides: [80, 1, 8, 1] : memref<400xf32> to memref<5x8x10x1xf32, strided<[80, 1, 8, 1]>>
      linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%reinterpret_cast : memref<5x8x10x1xf32, strided<[80, 10, 1, 1]>>) outs(%reinterpret_cast_4 : memref<5x8x10x1xf32, strided<[80, 1, 8, 1]>>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      }
      scf.yield
    } {fuse.kernel}
    scf.for %arg3 = %c0 to %dim step %c120 {
      %1 = arith.subi %dim, %arg3 : index
      %2 = arith.minsi %1, %c120 : index
      %subview = memref.subview %arg0[%arg3, 0] [%2, 4] [1, 1] : memref<?x4xf32> to memref<?x4xf32, strided<[4, 1], offset: ?>>
      %alloc_4 = memref.alloc() : memref<1200xf32>
      %c10 = arith.constant 10 : index
      %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %subview : memref<?x4xf32, strided<[4, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
      %3 = memref.get_global @packed : memref<256xi8> {fuse.pooled}
      %view = memref.view %3[%c0][] : memref<256xi8> to memref<64xf32>
      scf.execute_region {
        %alloca = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_19 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_20 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_21 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %c4092 = arith.constant 4092 : index
        scf.for %arg4 = %c0 to %2 step %c4092 {
          %6 = arith.subi %2, %arg4 : index
          %7 = arith.minsi %6, %c4092 : index
          %c4 = arith.constant 4 : index
          %8 = arith.muli %arg4, %c4 : index
          %9 = arith.addi %offset, %8 : index
          %c6 = arith.constant 6 : index
          %10 = arith.remui %2, %c6 : index
          %11 = arith.divui %7, %c6 : index
          %12 = arith.muli %11, %c6 : index
          scf.for %arg5 = %c0 to %12 step %c6 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca_21 to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x8xf32, strided<[8, 1]>>)
            %14 = arith.muli %arg5, %c4 : index
            %15 = arith.addi %9, %14 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %subview to offset: [%15], sizes: [6, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<6x4x1xf32, strided<[4, 1, 1], offset: ?>>
            %reinterpret_cast_24 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
            linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<6x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_22 : memref<6x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
            ^bb0(%in: f32, %in_26: f32, %out: f32):
              %18 = arith.mulf %in, %in_26 : f32
              %19 = arith.addf %out, %18 : f32
              linalg.yield %19 : f32
            }
            %16 = arith.addi %arg4, %arg5 : index
            %17 = arith.muli %16, %c10 : index
            %reinterpret_cast_25 = memref.reinterpret_cast %alloc_4 to offset: [%17], sizes: [6, 8], strides: [10, 1] : memref<1200xf32> to memref<6x8xf32, strided<[10, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_22 : memref<6x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_25 : memref<6x8xf32, strided<[10, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              %cst_26 = arith.constant 0.707106769 : f32
              %18 = arith.mulf %in, %cst_26 : f32
              %19 = math.erf %18 : f32
              %cst_27 = arith.constant 5.000000e-01 : f32
              %20 = arith.mulf %in, %cst_27 : f32
              %cst_28 = arith.constant 1.000000e+00 : f32
              %21 = arith.addf %19, %cst_28 : f32
              %22 = arith.mulf %20, %21 : f32
              linalg.yield %22 : f32
            }
          }
          %13 = arith.cmpi slt, %12, %7 : index
          scf.if %13 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x8xf32, strided<[8, 1]>>)
            scf.index_switch %10 
            case 1 {
              %16 = arith.muli %12, %c4 : index
              %17 = arith.addi %9, %16 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%17], sizes: [1, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<1x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [1, 8], strides: [8, 1] : memref<48xf32> to memref<1x8xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<1x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_27 : memref<1x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %18 = arith.mulf %in, %in_28 : f32
                %19 = arith.addf %out, %18 : f32
                linalg.yield %19 : f32
              }
              scf.yield
            }
            case 2 {
              %16 = arith.muli %12, %c4 : index
              %17 = arith.addi %9, %16 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%17], sizes: [2, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<2x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [2, 8], strides: [8, 1] : memref<48xf32> to memref<2x8xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<2x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_27 : memref<2x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %18 = arith.mulf %in, %in_28 : f32
                %19 = arith.addf %out, %18 : f32
                linalg.yield %19 : f32
              }
              scf.yield
            }
            case 3 {
              %16 = arith.muli %12, %c4 : index
              %17 = arith.addi %9, %16 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%17], sizes: [3, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<3x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [3, 8], strides: [8, 1] : memref<48xf32> to memref<3x8xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<3x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_27 : memref<3x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %18 = arith.mulf %in, %in_28 : f32
                %19 = arith.addf %out, %18 : f32
                linalg.yield %19 : f32
              }
              scf.yield
            }
            case 4 {
              %16 = arith.muli %12, %c4 : index
              %17 = arith.addi %9, %16 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%17], sizes: [4, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<4x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [4, 8], strides: [8, 1] : memref<48xf32> to memref<4x8xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<4x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_27 : memref<4x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %18 = arith.mulf %in, %in_28 : f32
                %19 = arith.addf %out, %18 : f32
                linalg.yield %19 : f32
              }
              scf.yield
            }
            case 5 {
              %16 = arith.muli %12, %c4 : index
              %17 = arith.addi %9, %16 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%17], sizes: [5, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<5x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [0], sizes: [8, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<8x4x1xf32, strided<[1, 8, 1]>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [5, 8], strides: [8, 1] : memref<48xf32> to memref<5x8xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<5x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<8x4x1xf32, strided<[1, 8, 1]>>) outs(%reinterpret_cast_27 : memref<5x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %18 = arith.mulf %in, %in_28 : f32
                %19 = arith.addf %out, %18 : f32
                linalg.yield %19 : f32
              }
              scf.yield
            }
            default {
            }
            %14 = arith.addi %arg4, %12 : index
            %15 = arith.muli %14, %c10 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [%10, 8], strides: [8, 1] : memref<48xf32> to memref<?x8xf32, strided<[8, 1]>>
            %reinterpret_cast_24 = memref.reinterpret_cast %alloc_4 to offset: [%15], sizes: [%10, 8], strides: [10, 1] : memref<1200xf32> to memref<?x8xf32, strided<[10, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_23 : memref<?x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_24 : memref<?x8xf32, strided<[10, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              %cst_25 = arith.constant 0.707106769 : f32
              %16 = arith.mulf %in, %cst_25 : f32
              %17 = math.erf %16 : f32
              %cst_26 = arith.constant 5.000000e-01 : f32
              %18 = arith.mulf %in, %cst_26 : f32
              %cst_27 = arith.constant 1.000000e+00 : f32
              %19 = arith.addf %17, %cst_27 : f32
              %20 = arith.mulf %18, %19 : f32
              linalg.yield %20 : f32
            }
          }
          scf.for %arg5 = %c0 to %12 step %c6 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca_19 to offset: [0], sizes: [6, 4], strides: [8, 1] : memref<48xf32> to memref<6x4xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>)
            %14 = arith.muli %arg5, %c4 : index
            %15 = arith.addi %9, %14 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %subview to offset: [%15], sizes: [6, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<6x4x1xf32, strided<[4, 1, 1], offset: ?>>
            %reinterpret_cast_24 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
            linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<6x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
            ^bb0(%in: f32, %in_27: f32, %out: f32):
              %19 = arith.mulf %in, %in_27 : f32
              %20 = arith.addf %out, %19 : f32
              linalg.yield %20 : f32
            }
            %16 = arith.addi %arg4, %arg5 : index
            %17 = arith.muli %16, %c10 : index
            %c8 = arith.constant 8 : index
            %18 = arith.addi %17, %c8 : index
            %reinterpret_cast_25 = memref.reinterpret_cast %alloca_19 to offset: [0], sizes: [6, 2], strides: [8, 1] : memref<48xf32> to memref<6x2xf32, strided<[8, 1]>>
            %reinterpret_cast_26 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [6, 2], strides: [10, 1] : memref<1200xf32> to memref<6x2xf32, strided<[10, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_25 : memref<6x2xf32, strided<[8, 1]>>) outs(%reinterpret_cast_26 : memref<6x2xf32, strided<[10, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              %cst_27 = arith.constant 0.707106769 : f32
              %19 = arith.mulf %in, %cst_27 : f32
              %20 = math.erf %19 : f32
              %cst_28 = arith.constant 5.000000e-01 : f32
              %21 = arith.mulf %in, %cst_28 : f32
              %cst_29 = arith.constant 1.000000e+00 : f32
              %22 = arith.addf %20, %cst_29 : f32
              %23 = arith.mulf %21, %22 : f32
              linalg.yield %23 : f32
            }
          }
          scf.if %13 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca to offset: [0], sizes: [6, 4], strides: [8, 1] : memref<48xf32> to memref<6x4xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>)
            scf.index_switch %10 
            case 1 {
              %17 = arith.muli %12, %c4 : index
              %18 = arith.addi %9, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%18], sizes: [1, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<1x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [1, 4], strides: [8, 1] : memref<48xf32> to memref<1x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<1x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_27 : memref<1x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 2 {
              %17 = arith.muli %12, %c4 : index
              %18 = arith.addi %9, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%18], sizes: [2, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<2x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [2, 4], strides: [8, 1] : memref<48xf32> to memref<2x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<2x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_27 : memref<2x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 3 {
              %17 = arith.muli %12, %c4 : index
              %18 = arith.addi %9, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%18], sizes: [3, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<3x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [3, 4], strides: [8, 1] : memref<48xf32> to memref<3x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<3x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_27 : memref<3x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 4 {
              %17 = arith.muli %12, %c4 : index
              %18 = arith.addi %9, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%18], sizes: [4, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<4x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [4, 4], strides: [8, 1] : memref<48xf32> to memref<4x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<4x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_27 : memref<4x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 5 {
              %17 = arith.muli %12, %c4 : index
              %18 = arith.addi %9, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %subview to offset: [%18], sizes: [5, 4, 1], strides: [4, 1, 1] : memref<?x4xf32, strided<[4, 1], offset: ?>> to memref<5x4x1xf32, strided<[4, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %view to offset: [32], sizes: [4, 4, 1], strides: [1, 8, 1] : memref<64xf32> to memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [5, 4], strides: [8, 1] : memref<48xf32> to memref<5x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<5x4x1xf32, strided<[4, 1, 1], offset: ?>>, memref<4x4x1xf32, strided<[1, 8, 1], offset: 32>>) outs(%reinterpret_cast_27 : memref<5x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 4092, block_n = 16, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            default {
            }
            %14 = arith.addi %arg4, %12 : index
            %15 = arith.muli %14, %c10 : index
            %c8 = arith.constant 8 : index
            %16 = arith.addi %15, %c8 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %alloca to offset: [0], sizes: [%10, 2], strides: [8, 1] : memref<48xf32> to memref<?x2xf32, strided<[8, 1]>>
            %reinterpret_cast_24 = memref.reinterpret_cast %alloc_4 to offset: [%16], sizes: [%10, 2], strides: [10, 1] : memref<1200xf32> to memref<?x2xf32, strided<[10, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_23 : memref<?x2xf32, strided<[8, 1]>>) outs(%reinterpret_cast_24 : memref<?x2xf32, strided<[10, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              %cst_25 = arith.constant 0.707106769 : f32
              %17 = arith.mulf %in, %cst_25 : f32
              %18 = math.erf %17 : f32
              %cst_26 = arith.constant 5.000000e-01 : f32
              %19 = arith.mulf %in, %cst_26 : f32
              %cst_27 = arith.constant 1.000000e+00 : f32
              %20 = arith.addf %18, %cst_27 : f32
              %21 = arith.mulf %19, %20 : f32
              linalg.yield %21 : f32
            }
          }
        }
        scf.yield
      } {fuse.kernel}
      %alloc_5 = memref.alloc() : memref<4800xf32>
      %c40 = arith.constant 40 : index
      scf.execute_region {
        %alloca = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_19 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %c6 = arith.constant 6 : index
        scf.for %arg4 = %c0 to %2 step %c6 {
          %6 = arith.subi %2, %arg4 : index
          %7 = arith.minsi %6, %c6 : index
          %8 = arith.muli %arg4, %c10 : index
          %c8 = arith.constant 8 : index
          scf.for %arg5 = %c0 to %c40 step %c8 {
            %9 = arith.remui %2, %c6 : index
            %10 = arith.divui %7, %c6 : index
            %11 = arith.muli %10, %c6 : index
            scf.for %arg6 = %c0 to %11 step %c6 {
              %reinterpret_cast_20 = memref.reinterpret_cast %alloca_19 to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
              linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_20 : memref<6x8xf32, strided<[8, 1]>>)
              %13 = arith.muli %arg5, %c10 : index
              %14 = arith.muli %arg6, %c10 : index
              %15 = arith.addi %8, %14 : index
              %reinterpret_cast_21 = memref.reinterpret_cast %alloc_4 to offset: [%15], sizes: [6, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<6x10x1xf32, strided<[10, 1, 1], offset: ?>>
              %reinterpret_cast_22 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_21, %reinterpret_cast_22 : memref<6x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_20 : memref<6x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_24: f32, %out: f32):
                %19 = arith.mulf %in, %in_24 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              %16 = arith.addi %arg4, %arg6 : index
              %17 = arith.muli %16, %c40 : index
              %18 = arith.addi %17, %arg5 : index
              %reinterpret_cast_23 = memref.reinterpret_cast %alloc_5 to offset: [%18], sizes: [6, 8], strides: [40, 1] : memref<4800xf32> to memref<6x8xf32, strided<[40, 1], offset: ?>>
              linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_20 : memref<6x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_23 : memref<6x8xf32, strided<[40, 1], offset: ?>>) {
              ^bb0(%in: f32, %out: f32):
                linalg.yield %in : f32
              }
            }
            %12 = arith.cmpi slt, %11, %7 : index
            scf.if %12 {
              %reinterpret_cast_20 = memref.reinterpret_cast %alloca to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
              linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_20 : memref<6x8xf32, strided<[8, 1]>>)
              %13 = arith.muli %arg5, %c10 : index
              scf.index_switch %9 
              case 1 {
                %17 = arith.muli %11, %c10 : index
                %18 = arith.addi %8, %17 : index
                %reinterpret_cast_23 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [1, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<1x10x1xf32, strided<[10, 1, 1], offset: ?>>
                %reinterpret_cast_24 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
                %reinterpret_cast_25 = memref.reinterpret_cast %alloca to offset: [0], sizes: [1, 8], strides: [8, 1] : memref<48xf32> to memref<1x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<1x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_25 : memref<1x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_26: f32, %out: f32):
                  %19 = arith.mulf %in, %in_26 : f32
                  %20 = arith.addf %out, %19 : f32
                  linalg.yield %20 : f32
                }
                scf.yield
              }
              case 2 {
                %17 = arith.muli %11, %c10 : index
                %18 = arith.addi %8, %17 : index
                %reinterpret_cast_23 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [2, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<2x10x1xf32, strided<[10, 1, 1], offset: ?>>
                %reinterpret_cast_24 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
                %reinterpret_cast_25 = memref.reinterpret_cast %alloca to offset: [0], sizes: [2, 8], strides: [8, 1] : memref<48xf32> to memref<2x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<2x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_25 : memref<2x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_26: f32, %out: f32):
                  %19 = arith.mulf %in, %in_26 : f32
                  %20 = arith.addf %out, %19 : f32
                  linalg.yield %20 : f32
                }
                scf.yield
              }
              case 3 {
                %17 = arith.muli %11, %c10 : index
                %18 = arith.addi %8, %17 : index
                %reinterpret_cast_23 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [3, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<3x10x1xf32, strided<[10, 1, 1], offset: ?>>
                %reinterpret_cast_24 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
                %reinterpret_cast_25 = memref.reinterpret_cast %alloca to offset: [0], sizes: [3, 8], strides: [8, 1] : memref<48xf32> to memref<3x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<3x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_25 : memref<3x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_26: f32, %out: f32):
                  %19 = arith.mulf %in, %in_26 : f32
                  %20 = arith.addf %out, %19 : f32
                  linalg.yield %20 : f32
                }
                scf.yield
              }
              case 4 {
                %17 = arith.muli %11, %c10 : index
                %18 = arith.addi %8, %17 : index
                %reinterpret_cast_23 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [4, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<4x10x1xf32, strided<[10, 1, 1], offset: ?>>
                %reinterpret_cast_24 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
                %reinterpret_cast_25 = memref.reinterpret_cast %alloca to offset: [0], sizes: [4, 8], strides: [8, 1] : memref<48xf32> to memref<4x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<4x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_25 : memref<4x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_26: f32, %out: f32):
                  %19 = arith.mulf %in, %in_26 : f32
                  %20 = arith.addf %out, %19 : f32
                  linalg.yield %20 : f32
                }
                scf.yield
              }
              case 5 {
                %17 = arith.muli %11, %c10 : index
                %18 = arith.addi %8, %17 : index
                %reinterpret_cast_23 = memref.reinterpret_cast %alloc_4 to offset: [%18], sizes: [5, 10, 1], strides: [10, 1, 1] : memref<1200xf32> to memref<5x10x1xf32, strided<[10, 1, 1], offset: ?>>
                %reinterpret_cast_24 = memref.reinterpret_cast %alloc_3 to offset: [%13], sizes: [8, 10, 1], strides: [1, 8, 1] : memref<400xf32> to memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>
                %reinterpret_cast_25 = memref.reinterpret_cast %alloca to offset: [0], sizes: [5, 8], strides: [8, 1] : memref<48xf32> to memref<5x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<5x10x1xf32, strided<[10, 1, 1], offset: ?>>, memref<8x10x1xf32, strided<[1, 8, 1], offset: ?>>) outs(%reinterpret_cast_25 : memref<5x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 6, block_n = 40, block_k = 16, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_26: f32, %out: f32):
                  %19 = arith.mulf %in, %in_26 : f32
                  %20 = arith.addf %out, %19 : f32
                  linalg.yield %20 : f32
                }
                scf.yield
              }
              default {
              }
              %14 = arith.addi %arg4, %11 : index
              %15 = arith.muli %14, %c40 : index
              %16 = arith.addi %15, %arg5 : index
              %reinterpret_cast_21 = memref.reinterpret_cast %alloca to offset: [0], sizes: [%9, 8], strides: [8, 1] : memref<48xf32> to memref<?x8xf32, strided<[8, 1]>>
              %reinterpret_cast_22 = memref.reinterpret_cast %alloc_5 to offset: [%16], sizes: [%9, 8], strides: [40, 1] : memref<4800xf32> to memref<?x8xf32, strided<[40, 1], offset: ?>>
              linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_21 : memref<?x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_22 : memref<?x8xf32, strided<[40, 1], offset: ?>>) {
              ^bb0(%in: f32, %out: f32):
                linalg.yield %in : f32
              }
            }
          }
        }
        scf.yield
      } {fuse.kernel}
      %reinterpret_cast = memref.reinterpret_cast %alloc_5 to offset: [0], sizes: [%2, 40], strides: [40, 1] : memref<4800xf32> to memref<?x40xf32, strided<[40, 1]>>
      %subview_6 = memref.subview %alloc[%arg3, 0] [%2, 1] [1, 1] : memref<?x1xf32> to memref<?x1xf32, strided<[1, 1], offset: ?>>
      linalg.generic {indexing_maps = [#map4, #map5], iterator_types = ["parallel", "reduction"]} ins(%reinterpret_cast : memref<?x40xf32, strided<[40, 1]>>) outs(%subview_6 : memref<?x1xf32, strided<[1, 1], offset: ?>>) {
      ^bb0(%in: f32, %out: f32):
        %6 = arith.maxnumf %out, %in : f32
        linalg.yield %6 : f32
      }
      %alloc_7 = memref.alloc() : memref<4800xf32>
      %reinterpret_cast_8 = memref.reinterpret_cast %alloc_7 to offset: [0], sizes: [%2, 40], strides: [40, 1] : memref<4800xf32> to memref<?x40xf32, strided<[40, 1]>>
      %subview_9 = memref.subview %alloc_1[%arg3, 0] [%2, 1] [1, 1] : memref<?x1xf32> to memref<?x1xf32, strided<[1, 1], offset: ?>>
      %4 = arith.addi %arg3, %2 : index
      %5 = arith.subi %dim, %2 : index
      linalg.generic {indexing_maps = [#map4, #map5, #map4, #map5], iterator_types = ["parallel", "reduction"]} ins(%reinterpret_cast, %subview_6 : memref<?x40xf32, strided<[40, 1]>>, memref<?x1xf32, strided<[1, 1], offset: ?>>) outs(%reinterpret_cast_8, %subview_9 : memref<?x40xf32, strided<[40, 1]>>, memref<?x1xf32, strided<[1, 1], offset: ?>>) attrs =  {fuse.prefetch} {
      ^bb0(%in: f32, %in_19: f32, %out: f32, %out_20: f32):
        %6 = arith.subf %in, %in_19 : f32
        %7 = math.exp %6 : f32
        %8 = arith.addf %out_20, %7 : f32
        linalg.yield %7, %8 : f32, f32
      }
      %alloc_10 = memref.alloc() : memref<120xf32>
      %reinterpret_cast_11 = memref.reinterpret_cast %alloc_10 to offset: [0], sizes: [%2, 1], strides: [1, 1] : memref<120xf32> to memref<?x1xf32, strided<[1, 1]>>
      linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%subview_9 : memref<?x1xf32, strided<[1, 1], offset: ?>>) outs(%reinterpret_cast_11 : memref<?x1xf32, strided<[1, 1]>>) {
      ^bb0(%in: f32, %out: f32):
        %cst_19 = arith.constant 1.000000e+00 : f32
        %6 = arith.divf %cst_19, %in : f32
        linalg.yield %6 : f32
      }
      %alloc_12 = memref.alloc() : memref<4800xf32>
      %reinterpret_cast_13 = memref.reinterpret_cast %alloc_12 to offset: [0], sizes: [%2, 40], strides: [40, 1] : memref<4800xf32> to memref<?x40xf32, strided<[40, 1]>>
      linalg.generic {indexing_maps = [#map4, #map5, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_8, %reinterpret_cast_11 : memref<?x40xf32, strided<[40, 1]>>, memref<?x1xf32, strided<[1, 1]>>) outs(%reinterpret_cast_13 : memref<?x40xf32, strided<[40, 1]>>) {
      ^bb0(%in: f32, %in_19: f32, %out: f32):
        %6 = arith.mulf %in, %in_19 : f32
        linalg.yield %6 : f32
      }
      %subview_14 = memref.subview %alloc_2[%arg3, 0] [%2, 20] [1, 1] : memref<?x20xf32> to memref<?x20xf32, strided<[20, 1], offset: ?>>
      %base_buffer_15, %offset_16, %sizes_17:2, %strides_18:2 = memref.extract_strided_metadata %subview_14 : memref<?x20xf32, strided<[20, 1], offset: ?>> -> memref<f32>, index, index, index, index, index
      scf.execute_region {
        %alloca = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_19 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_20 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %alloca_21 = memref.alloca() {alignment = 64 : i64} : memref<48xf32>
        %c1362 = arith.constant 1362 : index
        scf.for %arg4 = %c0 to %2 step %c1362 {
          %6 = arith.subi %2, %arg4 : index
          %7 = arith.minsi %6, %c1362 : index
          %8 = arith.muli %arg4, %c40 : index
          %c16 = arith.constant 16 : index
          %c8 = arith.constant 8 : index
          scf.for %arg5 = %c0 to %c16 step %c8 {
            %c6_22 = arith.constant 6 : index
            %13 = arith.remui %2, %c6_22 : index
            %14 = arith.divui %7, %c6_22 : index
            %15 = arith.muli %14, %c6_22 : index
            scf.for %arg6 = %c0 to %15 step %c6_22 {
              %reinterpret_cast_23 = memref.reinterpret_cast %alloca_21 to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
              linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_23 : memref<6x8xf32, strided<[8, 1]>>)
              %17 = arith.muli %arg6, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_24 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [6, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<6x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_25 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_24, %reinterpret_cast_25 : memref<6x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_23 : memref<6x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_27: f32, %out: f32):
                %23 = arith.mulf %in, %in_27 : f32
                %24 = arith.addf %out, %23 : f32
                linalg.yield %24 : f32
              }
              %19 = arith.addi %arg4, %arg6 : index
              %c20 = arith.constant 20 : index
              %20 = arith.muli %19, %c20 : index
              %21 = arith.addi %offset_16, %20 : index
              %22 = arith.addi %21, %arg5 : index
              %reinterpret_cast_26 = memref.reinterpret_cast %subview_14 to offset: [%22], sizes: [6, 8], strides: [20, 1] : memref<?x20xf32, strided<[20, 1], offset: ?>> to memref<6x8xf32, strided<[20, 1], offset: ?>>
              linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_23 : memref<6x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_26 : memref<6x8xf32, strided<[20, 1], offset: ?>>) {
              ^bb0(%in: f32, %out: f32):
                linalg.yield %in : f32
              }
            }
            %16 = arith.cmpi slt, %15, %7 : index
            scf.if %16 {
              %reinterpret_cast_23 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [6, 8], strides: [8, 1] : memref<48xf32> to memref<6x8xf32, strided<[8, 1]>>
              linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_23 : memref<6x8xf32, strided<[8, 1]>>)
              scf.index_switch %13 
              case 1 {
                %21 = arith.muli %15, %c40 : index
                %22 = arith.addi %8, %21 : index
                %reinterpret_cast_26 = memref.reinterpret_cast %alloc_12 to offset: [%22], sizes: [1, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<1x40x1xf32, strided<[40, 1, 1], offset: ?>>
                %reinterpret_cast_27 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
                %reinterpret_cast_28 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [1, 8], strides: [8, 1] : memref<48xf32> to memref<1x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_26, %reinterpret_cast_27 : memref<1x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_28 : memref<1x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_29: f32, %out: f32):
                  %23 = arith.mulf %in, %in_29 : f32
                  %24 = arith.addf %out, %23 : f32
                  linalg.yield %24 : f32
                }
                scf.yield
              }
              case 2 {
                %21 = arith.muli %15, %c40 : index
                %22 = arith.addi %8, %21 : index
                %reinterpret_cast_26 = memref.reinterpret_cast %alloc_12 to offset: [%22], sizes: [2, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<2x40x1xf32, strided<[40, 1, 1], offset: ?>>
                %reinterpret_cast_27 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
                %reinterpret_cast_28 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [2, 8], strides: [8, 1] : memref<48xf32> to memref<2x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_26, %reinterpret_cast_27 : memref<2x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_28 : memref<2x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_29: f32, %out: f32):
                  %23 = arith.mulf %in, %in_29 : f32
                  %24 = arith.addf %out, %23 : f32
                  linalg.yield %24 : f32
                }
                scf.yield
              }
              case 3 {
                %21 = arith.muli %15, %c40 : index
                %22 = arith.addi %8, %21 : index
                %reinterpret_cast_26 = memref.reinterpret_cast %alloc_12 to offset: [%22], sizes: [3, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<3x40x1xf32, strided<[40, 1, 1], offset: ?>>
                %reinterpret_cast_27 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
                %reinterpret_cast_28 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [3, 8], strides: [8, 1] : memref<48xf32> to memref<3x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_26, %reinterpret_cast_27 : memref<3x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_28 : memref<3x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_29: f32, %out: f32):
                  %23 = arith.mulf %in, %in_29 : f32
                  %24 = arith.addf %out, %23 : f32
                  linalg.yield %24 : f32
                }
                scf.yield
              }
              case 4 {
                %21 = arith.muli %15, %c40 : index
                %22 = arith.addi %8, %21 : index
                %reinterpret_cast_26 = memref.reinterpret_cast %alloc_12 to offset: [%22], sizes: [4, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<4x40x1xf32, strided<[40, 1, 1], offset: ?>>
                %reinterpret_cast_27 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
                %reinterpret_cast_28 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [4, 8], strides: [8, 1] : memref<48xf32> to memref<4x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_26, %reinterpret_cast_27 : memref<4x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_28 : memref<4x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_29: f32, %out: f32):
                  %23 = arith.mulf %in, %in_29 : f32
                  %24 = arith.addf %out, %23 : f32
                  linalg.yield %24 : f32
                }
                scf.yield
              }
              case 5 {
                %21 = arith.muli %15, %c40 : index
                %22 = arith.addi %8, %21 : index
                %reinterpret_cast_26 = memref.reinterpret_cast %alloc_12 to offset: [%22], sizes: [5, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<5x40x1xf32, strided<[40, 1, 1], offset: ?>>
                %reinterpret_cast_27 = memref.reinterpret_cast %arg2 to offset: [%arg5], sizes: [8, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>
                %reinterpret_cast_28 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [5, 8], strides: [8, 1] : memref<48xf32> to memref<5x8xf32, strided<[8, 1]>>
                linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_26, %reinterpret_cast_27 : memref<5x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<8x40x1xf32, strided<[1, 20, 20], offset: ?>>) outs(%reinterpret_cast_28 : memref<5x8xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
                ^bb0(%in: f32, %in_29: f32, %out: f32):
                  %23 = arith.mulf %in, %in_29 : f32
                  %24 = arith.addf %out, %23 : f32
                  linalg.yield %24 : f32
                }
                scf.yield
              }
              default {
              }
              %17 = arith.addi %arg4, %15 : index
              %c20 = arith.constant 20 : index
              %18 = arith.muli %17, %c20 : index
              %19 = arith.addi %offset_16, %18 : index
              %20 = arith.addi %19, %arg5 : index
              %reinterpret_cast_24 = memref.reinterpret_cast %alloca_20 to offset: [0], sizes: [%13, 8], strides: [8, 1] : memref<48xf32> to memref<?x8xf32, strided<[8, 1]>>
              %reinterpret_cast_25 = memref.reinterpret_cast %subview_14 to offset: [%20], sizes: [%13, 8], strides: [20, 1] : memref<?x20xf32, strided<[20, 1], offset: ?>> to memref<?x8xf32, strided<[20, 1], offset: ?>>
              linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_24 : memref<?x8xf32, strided<[8, 1]>>) outs(%reinterpret_cast_25 : memref<?x8xf32, strided<[20, 1], offset: ?>>) {
              ^bb0(%in: f32, %out: f32):
                linalg.yield %in : f32
              }
            }
          }
          %c6 = arith.constant 6 : index
          %9 = arith.remui %2, %c6 : index
          %10 = arith.divui %7, %c6 : index
          %11 = arith.muli %10, %c6 : index
          scf.for %arg5 = %c0 to %11 step %c6 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca_19 to offset: [0], sizes: [6, 4], strides: [8, 1] : memref<48xf32> to memref<6x4xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>)
            %13 = arith.muli %arg5, %c40 : index
            %14 = arith.addi %8, %13 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %alloc_12 to offset: [%14], sizes: [6, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<6x40x1xf32, strided<[40, 1, 1], offset: ?>>
            %reinterpret_cast_24 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
            linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_23, %reinterpret_cast_24 : memref<6x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
            ^bb0(%in: f32, %in_26: f32, %out: f32):
              %19 = arith.mulf %in, %in_26 : f32
              %20 = arith.addf %out, %19 : f32
              linalg.yield %20 : f32
            }
            %15 = arith.addi %arg4, %arg5 : index
            %c20 = arith.constant 20 : index
            %16 = arith.muli %15, %c20 : index
            %17 = arith.addi %offset_16, %16 : index
            %18 = arith.addi %17, %c16 : index
            %reinterpret_cast_25 = memref.reinterpret_cast %subview_14 to offset: [%18], sizes: [6, 4], strides: [20, 1] : memref<?x20xf32, strided<[20, 1], offset: ?>> to memref<6x4xf32, strided<[20, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>) outs(%reinterpret_cast_25 : memref<6x4xf32, strided<[20, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              linalg.yield %in : f32
            }
          }
          %12 = arith.cmpi slt, %11, %7 : index
          scf.if %12 {
            %reinterpret_cast_22 = memref.reinterpret_cast %alloca to offset: [0], sizes: [6, 4], strides: [8, 1] : memref<48xf32> to memref<6x4xf32, strided<[8, 1]>>
            linalg.fill ins(%cst_0 : f32) outs(%reinterpret_cast_22 : memref<6x4xf32, strided<[8, 1]>>)
            scf.index_switch %9 
            case 1 {
              %17 = arith.muli %11, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [1, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<1x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [1, 4], strides: [8, 1] : memref<48xf32> to memref<1x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<1x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_27 : memref<1x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 2 {
              %17 = arith.muli %11, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [2, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<2x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [2, 4], strides: [8, 1] : memref<48xf32> to memref<2x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<2x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_27 : memref<2x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 3 {
              %17 = arith.muli %11, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [3, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<3x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [3, 4], strides: [8, 1] : memref<48xf32> to memref<3x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<3x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_27 : memref<3x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 4 {
              %17 = arith.muli %11, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [4, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<4x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [4, 4], strides: [8, 1] : memref<48xf32> to memref<4x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<4x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_27 : memref<4x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            case 5 {
              %17 = arith.muli %11, %c40 : index
              %18 = arith.addi %8, %17 : index
              %reinterpret_cast_25 = memref.reinterpret_cast %alloc_12 to offset: [%18], sizes: [5, 40, 1], strides: [40, 1, 1] : memref<4800xf32> to memref<5x40x1xf32, strided<[40, 1, 1], offset: ?>>
              %reinterpret_cast_26 = memref.reinterpret_cast %arg2 to offset: [16], sizes: [4, 40, 1], strides: [1, 20, 20] : memref<40x20xf32> to memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>
              %reinterpret_cast_27 = memref.reinterpret_cast %alloca to offset: [0], sizes: [5, 4], strides: [8, 1] : memref<48xf32> to memref<5x4xf32, strided<[8, 1]>>
              linalg.generic {indexing_maps = [#map1, #map2, #map3], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%reinterpret_cast_25, %reinterpret_cast_26 : memref<5x40x1xf32, strided<[40, 1, 1], offset: ?>>, memref<4x40x1xf32, strided<[1, 20, 20], offset: 16>>) outs(%reinterpret_cast_27 : memref<5x4xf32, strided<[8, 1]>>) attrs =  {fuse.tile = #fuse.schedule<instruction = "mul_add", tile_m = 6, tile_n = 8, block_m = 1362, block_n = 24, block_k = 48, pack_n = in_place, unroll = 4, split = m>} {
              ^bb0(%in: f32, %in_28: f32, %out: f32):
                %19 = arith.mulf %in, %in_28 : f32
                %20 = arith.addf %out, %19 : f32
                linalg.yield %20 : f32
              }
              scf.yield
            }
            default {
            }
            %13 = arith.addi %arg4, %11 : index
            %c20 = arith.constant 20 : index
            %14 = arith.muli %13, %c20 : index
            %15 = arith.addi %offset_16, %14 : index
            %16 = arith.addi %15, %c16 : index
            %reinterpret_cast_23 = memref.reinterpret_cast %alloca to offset: [0], sizes: [%9, 4], strides: [8, 1] : memref<48xf32> to memref<?x4xf32, strided<[8, 1]>>
            %reinterpret_cast_24 = memref.reinterpret_cast %subview_14 to offset: [%16], sizes: [%9, 4], strides: [20, 1] : memref<?x20xf32, strided<[20, 1], offset: ?>> to memref<?x4xf32, strided<[20, 1], offset: ?>>
            linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%reinterpret_cast_23 : memref<?x4xf32, strided<[8, 1]>>) outs(%reinterpret_cast_24 : memref<?x4xf32, strided<[20, 1], offset: ?>>) {
            ^bb0(%in: f32, %out: f32):
              linalg.yield %in : f32
            }
          }
        }
        scf.yield
      } {fuse.kernel}
    } {fuse.row_blocks}
    return %alloc_2 : memref<?x20xf32>
  }
  memref.global "private" constant @constant : memref<160xi8> = dense_resource<constant> {alignment = 64 : i64}
  memref.global "private" constant @packed : memref<256xi8> = dense_resource<packed> {alignment = 64 : i64}
}

{-#
  dialect_resources: {
    builtin: {
      constant: "0x010000000000803F000000C000004040000000000000803F00000040000080BF00000000000000400000803F000000000000803F000080BF0000004000004040000000C00000803F0000803F00000000000040C000000040000000000000803F000080BF000000C00000000000004040000080BF0000803F00000040000080BF0000803F0000000000000040000000000000803F000000C000004040000080BF00000000",
      packed: "0x400000000000803F000000C000004040000000000000803F00000040000080BF00000000000000000000803F000080BF0000004000004040000000C00000803F0000803F00000040000000000000803F000080BF000000C00000000000004040000080BF000080BF0000803F0000000000000040000000000000803F000000C000004040000000400000803F00000000000000000000000000000000000000000000000000000000000040C00000000000000000000000000000000000000000000000000000803F00000040000000000000000000000000000000000000000000000000000080BF00000000000000000000000000000000000000000000000000000000"
    }
  }
#-}

