// DEFINE: %{schedule} =
// DEFINE: %{refuse} = sed 's/SCHEDULE/%{schedule}, block_m = 128, block_n = 128, block_k = 16/' %s \
// DEFINE:   | not fuse-compile - --gpu=sm_80 -o %t.o 2>&1 | FileCheck %s

// REDEFINE: %{schedule} = instruction = "sdot", tile_m = 32, tile_n = 32
// RUN: %{refuse} --check-prefix=NAME
// NAME: a GPU has no 'sdot'

// REDEFINE: %{schedule} = instruction = "mma", tile_m = 32, tile_n = 32
// RUN: %{refuse} --check-prefix=TYPES
// TYPES: 'mma' has no tiles for products of 'f32'

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 32, tile_n = 16
// RUN: %{refuse} --check-prefix=SIDE
// SIDE: tile_n (16) must be a power of two from 32

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 32, tile_n = 32
// RUN: %{refuse} --check-prefix=STAGES
// STAGES: stages must be at least 2

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 128, tile_n = 64, stages = 2
// RUN: %{refuse} --check-prefix=REGISTERS
// REGISTERS: cannot have 64 threads with 256 registers

// REDEFINE: %{schedule} = instruction = "fma", tile_m = 32, tile_n = 64, stages = 8
// RUN: %{refuse} --check-prefix=SHARED
// SHARED: it needs 131072 bytes of shared memory

!m = tensor<8x8xf32>
func.func @f(%a: !m) -> !m {
  %0 = fuse.matmul %a, %a {fuse.schedule = #fuse.schedule<SCHEDULE>} : (!m, !m) -> !m
  return %0 : !m
}
