// RUN: fuse-opt %s --split-input-file --verify-diagnostics --fuse-create-entry-points

// expected-error @+1 {{'fuse.entry' must be a unit attribute, or a dictionary with 'signature' and 'sizes', but is {}}}
func.func @empty_entry() attributes {fuse.entry = {}} {
  return
}

// -----

// expected-error @+1 {{'fuse.entry'}}
func.func @entry_without_sizes() attributes {fuse.entry = {signature = () -> (), sizes = @missing}} {
  return
}

// -----

// expected-error @+1 {{'fuse.target' must be a #fuse.target, but is "haswell"}}
module attributes {fuse.target = "haswell"} {
}

// -----

// expected-error @+1 {{'fuse.size_hints' of input 0 must be an array<i64>, but is [1]}}
func.func private @hints(tensor<?xf32> {fuse.size_hints = [1]})

// -----

func.func @status(%holds: i1) {
  // expected-error @+1 {{'fuse.status' must be a positive i32, but is 0 : i32}}
  cf.assert %holds, "" {fuse.status = 0 : i32}
  return
}

// -----

func.func @parts() {
  // expected-error @+1 {{'fuse.parts' must be a positive i64, on an scf.forall of one loop and no results}}
  scf.forall (%i, %j) in (2, 2) {
  } {fuse.parts = 4}
  return
}

// -----

// A marked tile gets multiply-adds, so its body must ask for them.
#schedule = #fuse.schedule<instruction = "fma", tile_m = 2, tile_n = 8, block_m = 2, block_n = 8, block_k = 16>
func.func @subtracts(%rows: memref<2x16x1xf32>, %columns: memref<8x16x1xf32>, %sums: memref<2x8xf32>) {
  // expected-error @+1 {{'fuse.tile' must be a #fuse.schedule, on a linalg.generic that only multiplies and adds}}
  linalg.generic {
      indexing_maps = [affine_map<(m, n, k, g) -> (m, k, g)>, affine_map<(m, n, k, g) -> (n, k, g)>,
                       affine_map<(m, n, k, g) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%rows, %columns : memref<2x16x1xf32>, memref<8x16x1xf32>) outs(%sums : memref<2x8xf32>)
      attrs = {fuse.tile = #schedule} {
  ^bb0(%row: f32, %column: f32, %sum: f32):
    %0 = arith.mulf %row, %column : f32
    %1 = arith.subf %sum, %0 : f32
    linalg.yield %1 : f32
  }
  return
}

// -----

// The first release accepted any name, so stored IR may hold one.
func.func private @unknown() attributes {fuse.note = "kept"}
