// Every way to carry out a gemm, with blocks so small that each loop runs
// several times and leaves a tail. M, N and K each have two loops.

// DEFINE: %{types} = s/IN/f32/g; s/SUM/f32/g; s/ADD/addf/
// DEFINE: %{instruction} = mul_add
// DEFINE: %{schedule} =
// DEFINE: %{run} = sed '%{types}; s/SCHEDULE/instruction = "%{instruction}", block_m = 6, block_n = 32, block_k = 8, %{schedule}/' %s > %t.mlir \
// DEFINE:   && fuse-run %t.mlir --check --size=size0=2 --size=size1=3 --size=size2=14 --size=size3=19 --size=size4=2 --size=size5=53 --size=size6=19

// REDEFINE: %{schedule} = tile_m = 3, tile_n = 16, pack_n = in_place
// RUN: %{run}
// REDEFINE: %{schedule} = tile_m = 3, tile_n = 16, pack_m = panels, unroll = 4, prefetch = true
// RUN: %{run}
// REDEFINE: %{schedule} = swap = true, tile_m = 2, tile_n = 16, pack_m = rows, unroll = 3
// RUN: %{run}
// REDEFINE: %{schedule} = form = dot, tile_m = 2, tile_n = 4, pack_n = in_place
// RUN: %{run}
// REDEFINE: %{schedule} = form = dot, swap = true, tile_m = 3, tile_n = 2, pack_m = rows, pack_n = rows
// RUN: %{run}
// Several single columns make up this tail, and each keeps its own sums.
// REDEFINE: %{schedule} = form = dot, tile_m = 1, tile_n = 8, pack_n = in_place
// RUN: %{run}

// REDEFINE: %{types} = s/IN/bf16/g; s/SUM/f32/g; s/ADD/addf/
// REDEFINE: %{schedule} = tile_m = 1, tile_n = 16, pack_m = rows, unroll = 4
// RUN: %{run}

// REDEFINE: %{types} = s/IN/i8/g; s/SUM/i32/g; s/ADD/addi/
// REDEFINE: %{instruction} = pmaddwd
// REDEFINE: %{schedule} = tile_m = 2, tile_n = 16, pack_m = rows, unroll = 2, prefetch = true
// RUN: %if host-x86-64 %{ %{run} %}
// REDEFINE: %{schedule} = swap = true, tile_m = 2, tile_n = 16, pack_m = panels
// RUN: %if host-x86-64 %{ %{run} %}

func.func @f(%a: tensor<?x?x?x2x?xIN>, %b: tensor<?x2x?x2x?xIN>, %bias: tensor<2xSUM>) -> tensor<?x?x2x?x?xSUM> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %batch = tensor.dim %a, %c0 : tensor<?x?x?x2x?xIN>
  %outer_m = tensor.dim %a, %c1 : tensor<?x?x?x2x?xIN>
  %m = tensor.dim %a, %c2 : tensor<?x?x?x2x?xIN>
  %n = tensor.dim %b, %c2 : tensor<?x2x?x2x?xIN>
  %empty = tensor.empty(%batch, %outer_m, %m, %n) : tensor<?x?x2x?x?xSUM>
  %0 = fuse.gemm
      maps [affine_map<(b, p, m, q, n, r, k) -> (b, p, m, r, k)>, affine_map<(b, p, m, q, n, r, k) -> (b, q, n, r, k)>,
            affine_map<(b, p, m, q, n, r, k) -> (q)>, affine_map<(b, p, m, q, n, r, k) -> (b, p, q, m, n)>]
      reduce [5, 6] ins(%a, %b : tensor<?x?x?x2x?xIN>, tensor<?x2x?x2x?xIN>)
      extras(%bias : tensor<2xSUM>) outs(%empty : tensor<?x?x2x?x?xSUM>)
      attributes {schedule = #fuse.schedule<SCHEDULE>} {
  ^bb0(%sum: SUM, %extra: SUM):
    %y = arith.ADD %sum, %extra : SUM
    fuse.yield %y : SUM
  } -> tensor<?x?x2x?x?xSUM>
  return %0 : tensor<?x?x2x?x?xSUM>
}
