// The largest tiles meet no bank conflict in their main loop, and use each sector
// of global memory whole.

// RUN: env FUSE_SIMULATOR_REPORT=1 %{simulate} %s --check 2>&1 | FileCheck %s
// CHECK: cp.async: 0 bank conflicts, {{[1-9][0-9]*}} sectors, 0 in part
// CHECK: ldmatrix: 0 bank conflicts
// CHECK: st.global: 0 bank conflicts, 2048 sectors, 0 in part
// CHECK: cp.async: 0 bank conflicts, {{[1-9][0-9]*}} sectors, 0 in part
// CHECK: ldmatrix: 0 bank conflicts
// CHECK: st.global: 0 bank conflicts, 2048 sectors, 0 in part
// CHECK: cp.async: 0 bank conflicts, {{[1-9][0-9]*}} sectors, 0 in part
// CHECK-NEXT: ld.shared: 0 bank conflicts
// CHECK: 0 allocations and 0 modules are left

#short = #fuse.schedule<instruction = "mma", tile_m = 64, tile_n = 64, block_m = 128, block_n = 128, block_k = 32, stages = 4>
#long = #fuse.schedule<instruction = "mma", tile_m = 64, tile_n = 64, block_m = 128, block_n = 128, block_k = 64, stages = 3>
#scalar = #fuse.schedule<instruction = "fma", tile_m = 32, tile_n = 64, block_m = 128, block_n = 128, block_k = 16, stages = 3>
!a = tensor<128x256xf16>
!b = tensor<256x256xf16>
!f = tensor<128x128xf32>
func.func @products(%a: !a, %b: !b, %c: !f) -> (!a, !a, !f) {
  %0 = fuse.matmul %a, %b {fuse.schedule = #short} : (!a, !b) -> !a
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (!b) -> !b
  %1 = fuse.matmul %a, %t {fuse.schedule = #long} : (!a, !b) -> !a
  %2 = fuse.matmul %c, %c {fuse.schedule = #scalar} : (!f, !f) -> !f
  return %0, %1, %2 : !a, !a, !f
}
