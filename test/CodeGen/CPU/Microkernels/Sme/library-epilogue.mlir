// A schedule cannot put a call of libm where ZA is live.
// RUN: not fuse-opt %s --fuse-set-target="target=aarch64-linux-gnu features=+sme" \
// RUN:   --convert-elementwise-to-linalg --fuse-optimize --fuse-choose-schedules 2>&1 | FileCheck %s

// CHECK: error: {{.*}}'fmopa' cannot run with an epilogue that calls a library
!m = tensor<32x32xf32>
func.func @f(%a: !m, %b: !m) -> !m {
  %0 = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "fmopa",
    tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, block_k = 32>} : (!m, !m) -> !m
  %1 = math.atan %0 : !m
  return %1 : !m
}
