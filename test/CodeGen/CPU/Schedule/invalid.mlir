// DEFINE: %{schedule} =
// DEFINE: %{refuse} = sed 's/SCHEDULE/%{schedule}, block_m = 48, block_n = 48, block_k = 8/' %s \
// DEFINE:   | not fuse-opt --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-choose-schedules 2>&1 \
// DEFINE:   | FileCheck %s

// REDEFINE: %{schedule} = instruction = "sdot", tile_m = 4, tile_n = 16
// RUN: %{refuse} --check-prefix=UNKNOWN
// UNKNOWN: error: cannot carry out this schedule: the target has no 'sdot', only fma, fma_pairs, pmaddwd, pmaddubsw, mul_add

// REDEFINE: %{schedule} = instruction = "pmaddwd", tile_m = 4, tile_n = 16
// RUN: %{refuse} --check-prefix=TYPES
// TYPES: 'pmaddwd' cannot sum products of 'f32' and 'f32' in 'f32'

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 4, tile_n = 12
// RUN: %{refuse} --check-prefix=LANES
// LANES: tile_n (12) is not a multiple of a vector's 8 lanes

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 8, tile_n = 16
// RUN: %{refuse} --check-prefix=REGISTERS
// REGISTERS: its tile needs 19 registers, but the target has 16

// REDEFINE: %{schedule} = instruction = "fma", form = lanes, tile_m = 4, tile_n = 8
// RUN: %{refuse} --check-prefix=BATCH
// BATCH: the lanes form needs a batch loop

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 4, tile_n = 8, pack_n = decoded
// RUN: %{refuse} --check-prefix=DECODED
// DECODED: only narrow weights in the columns can be packed as 'decoded'

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 4, tile_n = 8, pack_m = joined
// RUN: %{refuse} --check-prefix=JOINED
// JOINED: only the rows of a small image of a known size can be 'joined'

func.func @f(%a: memref<8x8xf32>, %b: memref<8x8xf32>, %c: memref<8x8xf32>) {
  fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : memref<8x8xf32>, memref<8x8xf32>) outs(%c : memref<8x8xf32>)
      attributes {schedule = #fuse.schedule<SCHEDULE>} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  }
  return
}
