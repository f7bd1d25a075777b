// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: fuse-compile %s -o net.so && FileCheck %s --check-prefix=PLAIN < net.h
// PLAIN: present_h: f32[past + seq][4]
// PLAIN: seq is at most 512

// RUN: fuse-compile %s --state=h:0:present.h --last=y -o net.so && FileCheck %s --check-prefix=HEADER < net.h
// HEADER: y: f32[1][4]
// HEADER: int net(const float *state_2, const float *mask, float *y, void *state, int64_t seq, int64_t past_seq, int64_t past, int64_t capacity, void *workspace);
// HEADER: size_t net_state_size(int64_t seq, int64_t past_seq, int64_t past, int64_t capacity);

// RUN: fuse-compile %s --state=h:0:present.h -o net.a
// RUN: printf '#include "net.h"\n#include <stdio.h>\nint main(void) { return puts(net_describe()) < 0; }' | %cc -I. -x c - -x none net.a -lm && ./a.out | FileCheck %s --check-prefix=JSON
// JSON: {"inputs":[{"name":"state","shape":["seq",4],"type":"f32"},{"name":"\"mask\"","shape":["past + seq",1],"type":"f32"}],
// JSON-SAME: "name":"net","outputs":[{"name":"y","shape":["{{past \+ seq}}",4],"type":"f32"}],
// JSON-SAME: "sizes":[{"max":512,"name":"seq"},{"name":"past + seq"},{"name":"past"},{"name":"capacity"}],"state":true,
// JSON-SAME: "statuses":[{"code":0,"name":"SUCCESS","text":"the call succeeded"},

// RUN: fuse-run %s --size=seq=2 --size=past=5 --check | FileCheck %s --check-prefix=SEVEN
// RUN: fuse-run %s --size=seq=2 '--size=past + seq=7' --state=h:0:present.h --check | FileCheck %s --check-prefix=SEVEN
// SEVEN: output 0 (y): tensor<7x4xf32>

// RUN: not fuse-run %s --size=seq=9 '--size=past + seq=7' 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// NEGATIVE: error: the size 'past' would be -2
// RUN: not fuse-run %s --state=h:0:present.h --size=capacity=31 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: error: the model returned status 1
// RUN: not fuse-compile %s --state -o net.o 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the model has no input called past_key_values.*; name a pair
// RUN: not fuse-compile %s --state=state:z -o net.o 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not fuse-compile %s --last=z -o net.o 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: the model has no output 'z'; it has y, present.h
// RUN: not fuse-compile %s --state=h:0:present.h --last=present.h -o net.o 2>&1 | FileCheck %s --check-prefix=KEPT
// KEPT: error: the output 'present.h' is kept in the state
// RUN: not fuse-compile %s --state-type=f16 -o net.o 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: error: --state-type needs a state
// RUN: not fuse-compile %s --state=h:0:present.h --state-type=i8 -o net.o 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: a state cannot be kept as 'i8'

!rows = tensor<?x4xf32>
func.func @net(%x: !rows {fuse.name = "state", fuse.size_names = ["seq"], fuse.size_limits = array<i64: 512>},
               %mask: tensor<?x1xf32> {fuse.name = "\"mask\"", fuse.size_names = ["past + seq"]},
               %h: !rows {fuse.name = "h:0", fuse.size_names = ["past"]}) -> (!rows {fuse.name = "y"}, !rows {fuse.name = "present.h"}) {
  %all = tensor.concat dim(0) %h, %x : (!rows, !rows) -> !rows
  %y = fuse.mul %all, %mask : (!rows, tensor<?x1xf32>) -> !rows
  return %y, %all : !rows, !rows
}
