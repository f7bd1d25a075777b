// States that are no key caches. Each model is called three times, on a state of zeros.

// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{entry} =
// DEFINE: %{compile} = fuse-compile %s --entry=%{entry} --name=model -o model.so
// DEFINE: %{call} = && %cc -I. %S/Inputs/thrice.c ./model.so && ./a.out | FileCheck %s --match-full-lines --check-prefix=%{entry}
// DEFINE: %{run} = %{compile} %{call} && %{compile} -O0 %{call} && %{compile} --state-type=f16 %{call}

!x = tensor<2xf32>
!y = tensor<4xf32>
!any = tensor<?xf32>

// The old value is read after the new one is computed.
// REDEFINE: %{entry} = replaced
// RUN: %{run}
// replaced: 0 0 1 2 | 1 2 4 6 | 4 6 9 12 |
func.func @replaced(%x: !x, %unused: !any, %sum: !x {fuse.state = 1}) -> (!y, !x) {
  %next = fuse.add %sum, %x : (!x, !x) -> !x
  %both = tensor.concat dim(0) %sum, %next : (!x, !x) -> !y
  return %both, %next : !y, !x
}

// REDEFINE: %{entry} = ring
// RUN: %{run}
// ring: 1 2 0 0 | 1 2 3 4 | 5 6 3 4 |
func.func @ring(%x: !x, %position: !any, %old: !y {fuse.state = 1}) -> (!y, !y) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %count = tensor.dim %position, %c0 : !any
  %at = arith.remui %count, %c4 : index
  %next = tensor.insert_slice %x into %old[%at] [2] [1] : !x into !y
  return %next, %next : !y, !y
}

// It grows at its front, so all of it moves.
// REDEFINE: %{entry} = prepended
// RUN: %{run}
// prepended: 1 2 1 2 | 3 4 1 2 | 5 6 3 4 |
func.func @prepended(%x: !x, %same: !any {fuse.size_names = ["n"]}, %past: !any {fuse.state = 1, fuse.size_names = ["n"]}) -> (!y, !any) {
  %next = tensor.concat dim(0) %x, %past : (!x, !any) -> !any
  %longer = tensor.concat dim(0) %next, %x : (!any, !x) -> !any
  %first = tensor.extract_slice %longer[0] [4] [1] : !any to !y
  return %first, %next : !y, !any
}
