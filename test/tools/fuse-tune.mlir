// Which schedule wins depends on timing, so nothing here looks at that.

// DEFINE: %{tune} = fuse-tune %s -o %t/tuning.json --budget=1e6
// RUN: rm -rf %t && mkdir %t && cp %S/../CodeGen/CPU/Schedule/Inputs/tuning-1.json %t/tuning.json

// Equal kernels are tuned once, and a second run tries other candidates.
// RUN: %{tune} --entry=twice --candidates=1 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: %{tune} --entry=twice --candidates=1 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: fuse-tune.mlir:{{.*}}: f32 * f32 -> f32, [24 x 40; 33]: {{.*}} (1 timed, unfinished)
// TWICE-NEXT: fuse-tune: note: the search is unfinished; the same command goes on
// RUN: FileCheck %s --check-prefix=FILE < %t/tuning.json
// FILE: "fuse_tuning_version": 1
// FILE: "cpu": "znver4"
// FILE: "tried": [12345]
// FILE: "shape": "[24 x 40; 33]"
// FILE: "tried": [[[#FIRST:]],
// FILE-NOT: [[#FIRST]]
// FILE-SAME: ]
// RUN: fuse-run %s --entry=twice --threads=1 --tuning=%t/tuning.json --check --explain 2>&1 \
// RUN:   | FileCheck %s --check-prefix=USED
// USED-COUNT-2: remark: record 5 of
func.func @twice(%a: tensor<24x33xf32>, %b: tensor<24x33xf32>, %v: tensor<33x40xf32>, %w: tensor<33x40xf32>)
    -> (tensor<24x40xf32>, tensor<24x40xf32>) {
  %p = fuse.matmul %a, %v : (tensor<24x33xf32>, tensor<33x40xf32>) -> tensor<24x40xf32>
  %q = fuse.matmul %b, %w : (tensor<24x33xf32>, tensor<33x40xf32>) -> tensor<24x40xf32>
  return %p, %q : tensor<24x40xf32>, tensor<24x40xf32>
}

// A finished kernel is skipped.
// RUN: sed 's/"finished": false/"finished": true/' %t/tuning.json > %t/finished.json
// RUN: fuse-tune %s --entry=twice -o %t/finished.json 2>&1 | FileCheck %s --check-prefix=FINISHED --implicit-check-not=note
// FINISHED: (0 timed, finished)

// RUN: %{tune} --entry=dynamic --candidates=1 2>&1 | FileCheck %s --check-prefix=RANGES --implicit-check-not=warning
// RANGES: [? x 24; 16], M from 0 to 1:
// RANGES-NEXT: M from 2 to 8:
// RANGES-NEXT: M from 9 to 64:
// RANGES-NEXT: M from 65:
// RUN: fuse-run %s --entry=dynamic --threads=1 --size=size0=11 --tuning=%t/tuning.json --check
// RUN: fuse-tune %s --entry=dynamic --size=size0=5 --budget=0 -o %t/pinned.json | FileCheck %s --check-prefix=PINNED
// PINNED: [5 x 24; 16]: the default stays (0 timed, unfinished)
func.func @dynamic(%a: tensor<?x16xf32>) -> tensor<?x24xf32> {
  %w = arith.constant dense<0.3> : tensor<16x24xf32>
  %p = fuse.matmul %a, %w : (tensor<?x16xf32>, tensor<16x24xf32>) -> tensor<?x24xf32>
  %y = fuse.relu %p : (tensor<?x24xf32>) -> tensor<?x24xf32>
  return %y : tensor<?x24xf32>
}

// RUN: %{tune} --entry=windows --candidates=2 2>&1 | FileCheck %s --check-prefix=WINDOWS --implicit-check-not=warning
// WINDOWS: i8 * i8 -> i32, {{.*}} (2 timed
func.func @windows(%x: tensor<1x8x9x9xi8>, %w: tensor<8x8x3x3xi8>) -> tensor<1x8x7x7xi32> {
  %y = fuse.conv2d %x, %w : (tensor<1x8x9x9xi8>, tensor<8x8x3x3xi8>) -> tensor<1x8x7x7xi32>
  return %y : tensor<1x8x7x7xi32>
}

// RUN: %{tune} --entry=no_matmul 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: note: the model has no matmul or convolution that is left to tune
func.func @no_matmul(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = fuse.relu %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// RUN: bash %S/Inputs/interrupt %t/stopped.json %s --entry=dynamic > %t/log 2>&1
// RUN: FileCheck %s --check-prefix=STOPPED < %t/log
// RUN: fuse-tune %s --entry=dynamic -o %t/stopped.json --budget=0
// STOPPED: note: interrupted
// STOPPED: status 130

// RUN: echo '{"records": [' > %t/broken.json && cp %t/broken.json %t/copy.json
// RUN: not fuse-tune %s --entry=twice -o %t/broken.json 2>&1 | FileCheck %s --check-prefix=BROKEN
// RUN: cmp %t/broken.json %t/copy.json
// BROKEN: error: the tuning file '{{.*}}broken.json' is not JSON
// RUN: not fuse-tune %s --entry=twice -o %t/missing/t.json 2>&1 | FileCheck %s --check-prefix=FOLDER
// FOLDER: error: cannot write
// RUN: not fuse-tune %s 2>&1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: error: no tuning file given
// RUN: not %{tune} --budget=soon 2>&1 | FileCheck %s --check-prefix=BUDGET
// BUDGET: error: --budget takes a number of seconds, but got 'soon'

// RUN: %{tune} --entry=large --threads=3 --candidates=1 2>&1 | FileCheck %s --check-prefix=THREADS --implicit-check-not=warning
// RUN: grep '"threads": "3"' %t/tuning.json
// THREADS: [128 x 128; 128]: {{.*}} (1 timed
func.func @large(%a: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %y = fuse.matmul %a, %a : (tensor<128x128xf32>, tensor<128x128xf32>) -> tensor<128x128xf32>
  return %y : tensor<128x128xf32>
}
