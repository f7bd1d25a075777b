// Each op that takes an offset or a size runs where it just fits, and gives a status where it just does not.

// DEFINE: %{run} = fuse-run %s --threads=1
// DEFINE: %{refused} = 2>&1 | FileCheck %s
// CHECK: status 2

!v = tensor<?xf32>

// RUN: %{run} --entry=slice --size=size0=12 --check
// RUN: not %{run} --entry=slice --size=size0=11 %{refused}
// RUN: not %{run} --entry=slice --size=size0=0 %{refused}
func.func @slice(%x: !v) -> tensor<4xf32> {
  %y = tensor.extract_slice %x[2] [4] [3] : !v to tensor<4xf32>
  return %y : tensor<4xf32>
}

// RUN: %{run} --entry=backwards --size=size0=5 --check
// RUN: not %{run} --entry=backwards --size=size0=4 %{refused}
// RUN: not %{run} --entry=backwards --size=size0=0 %{refused}
func.func @backwards(%x: !v) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !v
  %last = arith.subi %n, %c1 : index
  %y = tensor.extract_slice %x[%last] [3] [-2] : !v to tensor<3xf32>
  return %y : tensor<3xf32>
}

// RUN: %{run} --entry=all_but_one --size=size0=1 --check
// RUN: not %{run} --entry=all_but_one --size=size0=0 %{refused}
func.func @all_but_one(%x: !v) -> tensor<1xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !v
  %m = arith.subi %n, %c1 : index
  %part = tensor.extract_slice %x[1] [%m] [1] : !v to !v
  %y = fuse.reduce_sum %part {axis = 0} : (!v) -> tensor<1xf32>
  return %y : tensor<1xf32>
}

// RUN: %{run} --entry=insertion --size=size0=5 --size=size1=4 --check
// RUN: %{run} --entry=insertion --size=size0=0 --size=size1=0 --check
// RUN: not %{run} --entry=insertion --size=size0=4 --size=size1=4 %{refused}
func.func @insertion(%x: !v, %part: !v) -> !v {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %part, %c0 : !v
  %y = tensor.insert_slice %part into %x[1] [%n] [1] : !v into !v
  return %y : !v
}

// RUN: %{run} --entry=inserted_size --size=size0=4 --size=size1=4 --check
// RUN: not %{run} --entry=inserted_size --size=size0=4 --size=size1=3 %{refused}
func.func @inserted_size(%x: !v, %part: !v) -> !v {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !v
  %y = tensor.insert_slice %part into %x[0] [%n] [1] : !v into !v
  return %y : !v
}

// RUN: %{run} --entry=expansion --size=size0=6 --check
// RUN: not %{run} --entry=expansion --size=size0=5 %{refused}
func.func @expansion(%x: !v) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = tensor.dim %x, %c0 : !v
  %m = arith.ceildivui %n, %c2 : index
  %y = tensor.expand_shape %x [[0, 1]] output_shape [%m, 2] : !v into tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// RUN: %{run} --entry=element --size=size0=2 --size=size1=1 --check
// RUN: not %{run} --entry=element --size=size0=1 --size=size1=1 %{refused}
// RUN: not %{run} --entry=element --size=size0=2 --size=size1=0 %{refused}
func.func @element(%x: !v, %z: !v) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %e = tensor.extract %x[%c1] : !v
  %y = tensor.insert %e into %z[%c0] : !v
  return %y : !v
}

// RUN: %{run} --entry=padding --size=size0=8 --check
// RUN: %{run} --entry=padding --size=size0=3 --check
// RUN: not %{run} --entry=padding --size=size0=9 %{refused}
func.func @padding(%x: !v) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %x, %c0 : !v
  %rest = arith.subi %c8, %n : index
  %y = tensor.pad %x low[0] high[%rest] {
  ^bb0(%i: index):
    %zero = arith.constant 0.0 : f32
    tensor.yield %zero : f32
  } : !v to tensor<8xf32>
  return %y : tensor<8xf32>
}

// RUN: %{run} --entry=padded_size --size=size0=6 --check
// RUN: not %{run} --entry=padded_size --size=size0=5 %{refused}
// RUN: not %{run} --entry=padded_size --size=size0=7 %{refused}
func.func @padded_size(%x: !v) -> tensor<8xf32> {
  %y = tensor.pad %x low[1] high[1] {
  ^bb0(%i: index):
    %zero = arith.constant 0.0 : f32
    tensor.yield %zero : f32
  } : !v to tensor<8xf32>
  return %y : tensor<8xf32>
}

// RUN: %{run} --entry=joined_size --size=size0=3 --size=size1=5 --check
// RUN: not %{run} --entry=joined_size --size=size0=3 --size=size1=6 %{refused}
// RUN: not %{run} --entry=joined_size --size=size0=3 --size=size1=4 %{refused}
func.func @joined_size(%x: !v, %z: !v) -> tensor<8xf32> {
  %y = tensor.concat dim(0) %x, %z : (!v, !v) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// RUN: %{run} --entry=constant_map --size=size0=3 --size=size1=4 --check
// RUN: %{run} --entry=constant_map --size=size0=0 --size=size1=0 --check
// RUN: not %{run} --entry=constant_map --size=size0=2 --size=size1=4 %{refused}
func.func @constant_map(%x: !v, %z: !v) -> !v {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%z : !v) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=strided_map --size=size0=7 --size=size1=4 --check
// RUN: not %{run} --entry=strided_map --size=size0=6 --size=size1=4 %{refused}
func.func @strided_map(%x: !v, %z: !v) -> !v {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i * 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%z : !v) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=reversed_map --size=size0=4 --size=size1=4 --check
// RUN: not %{run} --entry=reversed_map --size=size0=3 --size=size1=4 %{refused}
// RUN: not %{run} --entry=reversed_map --size=size0=4 --size=size1=5 %{refused}
func.func @reversed_map(%x: !v, %z: !v) -> !v {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%z : !v) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=dividing_map --size=size0=2 --size=size1=6 --check
// RUN: not %{run} --entry=dividing_map --size=size0=2 --size=size1=7 %{refused}
func.func @dividing_map(%x: !v, %z: !v) -> !v {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 3)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%z : !v) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=wrapping_map --size=size0=4 --size=size1=9 --check
// RUN: %{run} --entry=wrapping_map --size=size0=2 --size=size1=2 --check
// RUN: not %{run} --entry=wrapping_map --size=size0=3 --size=size1=4 %{refused}
func.func @wrapping_map(%x: !v, %z: !v) -> !v {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 4)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : !v) outs(%z : !v) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !v
  return %y : !v
}

// RUN: %{run} --entry=read_in_body --size=size0=5 --size=size1=4 --check
// RUN: not %{run} --entry=read_in_body --size=size0=4 --size=size1=4 %{refused}
func.func @read_in_body(%x: !v, %z: !v) -> !v {
  %c1 = arith.constant 1 : index
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%z : !v) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %next = arith.addi %i, %c1 : index
    %e = tensor.extract %x[%next] : !v
    linalg.yield %e : f32
  } -> !v
  return %y : !v
}
