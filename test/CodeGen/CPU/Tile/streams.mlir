// Several blocks of columns take turns, and what is left over follows alone.
// REQUIRES: host-haswell

// RUN: %{fill}7 %s > %t.filled
// DEFINE: %{run} = %t.filled > %t.mlir && fuse-run %t.mlir --cpu=haswell --check --size=size0=5
// RUN: sed 's/MORE/stages = 4/' %{run} --threads=1
// RUN: sed 's/MORE/stages = 3/; s/block_k = 48/block_k = 32/; s/block_n = 208/block_n = 32/' %{run} --threads=2
// RUN: sed 's/MORE/pack_n = in_place, stages = 2/' %{run}
// RUN: sed 's/MORE/pack_n = rows, stages = 2/' %t.filled | not fuse-run - --cpu=haswell 2>&1 | FileCheck %s
// CHECK: stages needs the outer form on fixed vectors, and columns that no call packs

// Each stream fetches its own next bytes, by default where that has been seen to pay.
// RUN: sed 's/MORE/prefetch = true, stages = 2/' %{run} && fuse-compile %t.mlir --cpu=haswell -o %t.s && grep prefetcht0 %t.s
// RUN: sed 's/ {fuse.schedule.*}//; s/41x203/4100x4474/g; s/x41x/x4100x/g; s/x203x/x4474x/g; s/"0xRANDOM<8323>"/0.1/' %s > %t.large
// RUN: fuse-compile - --cpu=znver5 --name=layer --explain -o %t.o < %t.large 2>&1 | FileCheck %s --check-prefix=AHEAD
// AHEAD: tile_m = 1, {{.*}} prefetch = true, stages = 2>

// Three streams divide these 279 panels evenly, but a fourth draws more than the last three lose.
// RUN: fuse-compile - --cpu=haswell --name=layer --explain -o %t.o < %t.large 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: tile_m = 1, tile_n = 16, {{.*}} stages = 4>

func.func @layer(%x: tensor<?x41xf32>) -> tensor<?x203xf32> {
  %w = arith.constant dense<"0xRANDOM<8323>"> : tensor<41x203xf32>
  %0 = fuse.matmul %x, %w {fuse.schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 16, block_m = 4, block_n = 208, block_k = 48, MORE>}
      : (tensor<?x41xf32>, tensor<41x203xf32>) -> tensor<?x203xf32>
  %1 = fuse.tanh %0 : (tensor<?x203xf32>) -> tensor<?x203xf32>
  return %1 : tensor<?x203xf32>
}
