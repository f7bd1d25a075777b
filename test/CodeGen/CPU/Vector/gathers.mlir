// RUN: fuse-opt %s --fuse-set-target="target=x86_64-linux-gnu cpu=haswell" --fuse-bufferize --fuse-vectorize --cse | FileCheck %s
// RUN: fuse-opt %s --fuse-bufferize --fuse-outline-kernels | FileCheck %s --check-prefix=OUTLINED

// DEFINE: %{flags} =
// DEFINE: %{run} = fuse-run %s %{flags}
// DEFINE: %{all} = \
// DEFINE:   %{run} --check --entry=rows --size=size0=5 --size=size1=45 && \
// DEFINE:   %{run} --check --entry=rows --size=size0=0 --size=size1=0 && \
// DEFINE:   %{run} --check --entry=elements --size=size0=3 --size=size1=21 && \
// DEFINE:   %{run} --check --entry=regular && \
// DEFINE:   %{run} --check --entry=summed && \
// DEFINE:   not %{run} --entry=rows --size=size0=0 --size=size1=45 2>&1 | FileCheck %s --check-prefix=STATUS && \
// DEFINE:   not %{run} --entry=elements --size=size0=0 --size=size1=3 2>&1 | FileCheck %s --check-prefix=STATUS && \
// DEFINE:   not %{run} --entry=far 2>&1 | FileCheck %s --check-prefix=STATUS
// RUN: %{all}
// REDEFINE: %{flags} = %arm %{sve-128}
// RUN: %if qemu %{ %{all} %}
// REDEFINE: %{flags} = %arm --features=+sve %{sve-256}
// RUN: %if qemu %{ %{all} %}
// REDEFINE: %{flags} = %arm --features=+sme %{sme-512}
// RUN: %if qemu %{ %{all} %}

// STATUS: status 5

#id = affine_map<(i) -> (i)>
#id2 = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>

// An embedding is checked once for each row, and fails after the loops.
// CHECK-LABEL: @rows
// CHECK:       scf.for
// CHECK:         %[[FITS:.*]] = arith.cmpi ult, {{.*}} : index
// CHECK-NEXT:    scf.if %[[FITS]]
// CHECK:           scf.for
// CHECK-NOT:         {{scf.if|vector.gather}}
// CHECK:             vector.load
// CHECK:             vector.store
// CHECK:           vector.maskedload
// CHECK:       cf.assert {{.*}} "no such row"
// CHECK-NEXT:  return
// OUTLINED-LABEL: @rows
// OUTLINED:      %[[CODE:.*]] = call @[[KERNEL:kernel[^(]*]](
// OUTLINED:      %[[OK:.*]] = arith.cmpi eq, %[[CODE]]
// OUTLINED-NEXT: cf.assert %[[OK]]
// OUTLINED:      func.func private @[[KERNEL]]({{.*}} -> i32 {{.*}}fuse.returns_status
func.func @rows(%table: tensor<?x?xf32>, %ids: tensor<7xi64>) -> tensor<7x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %width = tensor.dim %table, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%width) : tensor<7x?xf32>
  %0 = linalg.generic {indexing_maps = [#row, #id2], iterator_types = ["parallel", "parallel"]} ins(%ids : tensor<7xi64>) outs(%empty : tensor<7x?xf32>) {
  ^bb0(%id: i64, %unused: f32):
    %any = arith.index_cast %id : i64 to index
    %i = arith.andi %any, %c3 : index
    %j = linalg.index 1 : index
    %height = tensor.dim %table, %c0 : tensor<?x?xf32>
    %fits = arith.cmpi ult, %i, %height : index
    cf.assert %fits, "no such row"
    %x = tensor.extract %table[%i, %j] : tensor<?x?xf32>
    linalg.yield %x : f32
  } -> tensor<7x?xf32>
  return %0 : tensor<7x?xf32>
}

// CHECK-LABEL: @elements
// CHECK:      %[[FITS:.*]] = vector.reduction <and>
// CHECK-NEXT: scf.if %[[FITS]]
// CHECK:        vector.gather
func.func @elements(%table: tensor<?xi1>, %ids: tensor<?xi32>) -> tensor<?xi1> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %length = tensor.dim %table, %c0 : tensor<?xi1>
  %count = tensor.dim %ids, %c0 : tensor<?xi32>
  %empty = tensor.empty(%count) : tensor<?xi1>
  %0 = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%ids : tensor<?xi32>) outs(%empty : tensor<?xi1>) {
  ^bb0(%id: i32, %unused: i1):
    %any = arith.index_cast %id : i32 to index
    %i = arith.remui %any, %c3 : index
    %fits = arith.cmpi ult, %i, %length : index
    cf.assert %fits, "no such element"
    %x = tensor.extract %table[%i] : tensor<?xi1>
    linalg.yield %x : i1
  } -> tensor<?xi1>
  return %0 : tensor<?xi1>
}

// The lanes past the end would fail the check, and read outside the table.
// CHECK-LABEL: @regular
// CHECK-NOT: vector.gather
// CHECK:     vector.from_elements
// CHECK-NOT: vector.gather
func.func @regular(%table: tensor<41xf32>) -> tensor<21xf32> {
  %c2 = arith.constant 2 : index
  %c40 = arith.constant 40 : index
  %empty = tensor.empty() : tensor<21xf32>
  %0 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%empty : tensor<21xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %twice = arith.muli %i, %c2 : index
    %back = arith.subi %c40, %twice : index
    %fits = arith.cmpi ule, %back, %c40 : index
    cf.assert %fits, "no such element"
    %x = tensor.extract %table[%back] : tensor<41xf32>
    %y = tensor.extract %table[%c2] : tensor<41xf32>
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<21xf32>
  return %0 : tensor<21xf32>
}

// CHECK-LABEL: @summed
// CHECK: vector.gather
// CHECK: arith.addf {{.*}} : vector<
func.func @summed(%table: tensor<3x4xf32>, %ids: tensor<3x37xi8>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %c3 = arith.constant 3 : index
  %0 = linalg.generic {indexing_maps = [#id2, #row], iterator_types = ["parallel", "reduction"]} ins(%ids : tensor<3x37xi8>) outs(%init : tensor<3xf32>) {
  ^bb0(%id: i8, %sum: f32):
    %i = linalg.index 0 : index
    %any = arith.index_cast %id : i8 to index
    %j = arith.andi %any, %c3 : index
    %x = tensor.extract %table[%i, %j] : tensor<3x4xf32>
    %next = arith.addf %sum, %x : f32
    linalg.yield %next : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// Only the last element is out of range, by enough to fault if it were read.
// CHECK-LABEL: @far
func.func @far(%table: tensor<4xf32>) -> tensor<19xf32> {
  %c0 = arith.constant 0 : index
  %c18 = arith.constant 18 : index
  %huge = arith.constant 0x100000000000 : index
  %empty = tensor.empty() : tensor<19xf32>
  %0 = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%empty : tensor<19xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %fits = arith.cmpi ne, %i, %c18 : index
    %at = arith.select %fits, %c0, %huge : index
    cf.assert %fits, "no such element"
    %x = tensor.extract %table[%at] : tensor<4xf32>
    linalg.yield %x : f32
  } -> tensor<19xf32>
  return %0 : tensor<19xf32>
}
