// REQUIRES: qemu
// RUN: rm -rf %t && mkdir -p %t/bin && cd %t
// DEFINE: %{run} = fuse-run %S/../Driver/Inputs/layer.mlir %arm

// RUN: %{run} --check --output=y.npy 2>&1 | FileCheck %s --check-prefix=CHECKED
// CHECKED: output 0 matches -O0
// RUN: %{run} --expect=y.npy %{sve-128} %{sve-512} 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: note: ran under {{.*}}length=16
// TWICE: output 0 matches --expect
// TWICE: note: ran under {{.*}}length=64
// TWICE: output 0 matches --expect

// RUN: not %{run} --size=size0=3 2>&1 | FileCheck %s --check-prefix=STATUS
// STATUS: error: the model returned status 2: {{.*}}; size0=3, size1=16
// RUN: not %{run} --benchmark %{sve-128} 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: error: --benchmark would time an emulator
// RUN: not %{run} --features=+sve --emulator='%qemu -cpu cortex-a53' 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: {{.*}}the emulated CPU lacks fullfp16, sve, which the code may use; {{.*}} --features=-fullfp16,-sve
// RUN: not %{run} --emulator=no-such-qemu 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: {{.*}}cannot find the emulator 'no-such-qemu'
// RUN: not %{run} --emulator=true 2>&1 | FileCheck %s --check-prefix=SILENT
// SILENT: error: the emulator ended without running the model
// RUN: not %{run} --target=x86_64-linux-gnu %{sve-128} 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: error: an emulator runs code for aarch64-linux-gnu, not for x86_64

// Missing tools are named.
// RUN: which fuse-run | xargs ln -s -t bin
// RUN: %if host-x86-64 %{ not env PATH=%t/bin %{run} 2>&1 | FileCheck %s --check-prefix=QEMU %}
// QEMU: error: running code for {{.*}} needs qemu-aarch64 on the PATH
// RUN: not env PATH=%t/bin %{run} %{sve-128} 2>&1 | FileCheck %s --check-prefix=CLANG
// CLANG: error: linking for {{.*}} needs {{.*}}clang

// RUN: printf '#!/bin/sh\n[ $1 = --version ] && echo qemu-aarch64 version 7.2.22 || exec %qemu -cpu max,sme=off "$@"\n' > old-qemu
// RUN: chmod +x old-qemu
// RUN: not %{run} --features=+sme2 --emulator=./old-qemu 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: the emulated CPU lacks sme, sme2
// LACKS-NEXT: the emulator may be too old: it is QEMU 7.2.22; use version 10 or later
// RUN: not fuse-run %s %arm --features=+sme --emulator=./old-qemu 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: {{.*}} is too old, and may get SME's 8-bit outer products wrong: it is QEMU 7.2.22
func.func @bytes(%a: tensor<16x16xi8>) -> tensor<16x16xi32> {
  %0 = fuse.matmul %a, %a : (tensor<16x16xi8>, tensor<16x16xi8>) -> tensor<16x16xi32>
  return %0 : tensor<16x16xi32>
}
