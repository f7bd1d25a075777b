// --check says when it compares next to nothing.

// RUN: fuse-run %s --entry=featureless --check 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: warning: output 0 is all zeros, so --check proves little
// CHECK: warning: output 1 holds only NaNs, infinities or zeros
// CHECK: warning: output 2 is 1 everywhere
// CHECK: warning: output 3 is empty
// CHECK: output 4 matches -O0
!t = tensor<8xf32>
func.func @featureless(%x: !t, %empty: tensor<0xf32>) -> (!t, !t, !t, tensor<0xf32>, !t) {
  %zeros = fuse.sub %x, %x : (!t, !t) -> !t
  %infinities = fuse.div %x, %zeros : (!t, !t) -> !t
  %ones = fuse.exp %zeros : (!t) -> !t
  return %zeros, %infinities, %ones, %empty, %x : !t, !t, !t, tensor<0xf32>, !t
}

// RUN: fuse-run %s --entry=mixed --check -O0 2>&1 | FileCheck %s --check-prefix=ITSELF
// ITSELF: warning: with -O0, --check compares the reference with itself

// A narrow type loosens the check of only the outputs that pass through it.
// RUN: fuse-run %s --entry=mixed --check | FileCheck %s --check-prefix=MIXED
// MIXED: output 0 matches -O0: {{.*}} tolerance 0.0001
// MIXED: output 1 matches -O0: {{.*}} tolerance 0.03
func.func @mixed(%x: !t) -> (!t, !t) {
  %exact = fuse.exp %x : (!t) -> !t
  %rounded = call @round(%x) : (!t) -> !t
  return %exact, %rounded : !t, !t
}

func.func private @round(%x: !t) -> !t {
  %narrow = fuse.cast %x : (!t) -> tensor<8xbf16>
  %wide = fuse.cast %narrow : (tensor<8xbf16>) -> !t
  return %wide : !t
}
