// Schedules that the cost model would never choose give the right results.

// DEFINE: %{schedule} =
// DEFINE: %{check} = sed 's/SCHEDULE/%{schedule}/' %s | fuse-run - --check \
// DEFINE:   --size=size0=13 --size=size1=19 --size=size2=19 --size=size3=37

// REDEFINE: %{schedule} = tile_m = 1, tile_n = 16, block_m = 1, block_n = 16, block_k = 1, pack_m = panels, prefetch = true
// RUN: %{check}
// REDEFINE: %{schedule} = tile_m = 2, tile_n = 16, block_m = 16777216, block_n = 16777216, block_k = 16777216, pack_m = rows, unroll = 16
// RUN: %{check}
// REDEFINE: %{schedule} = swap = true, tile_m = 2, tile_n = 16, block_m = 4, block_n = 32, block_k = 7, pack_n = rows, unroll = 3, order = by_rows
// RUN: %{check}
// REDEFINE: %{schedule} = form = dot, tile_m = 2, tile_n = 3, block_m = 4, block_n = 6, block_k = 5, pack_m = panels, pack_n = in_place, order = by_rows
// RUN: %{check}
// REDEFINE: %{schedule} = form = dot, swap = true, tile_m = 3, tile_n = 2, block_m = 6, block_n = 4, block_k = 64, prefetch = true, split = m
// RUN: %{check}
// REDEFINE: %{schedule} = form = lanes, tile_m = 2, tile_n = 16, block_m = 2, block_n = 16, block_k = 3, pack_n = rows, order = by_rows, split = none
// RUN: %{check}

func.func @f(%a: tensor<3x?x?xf32>, %b: tensor<3x?x?xf32>) -> tensor<3x?x?xf32> {
  %p = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "mul_add", SCHEDULE>}
      : (tensor<3x?x?xf32>, tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  %y = fuse.relu %p : (tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  return %y : tensor<3x?x?xf32>
}
