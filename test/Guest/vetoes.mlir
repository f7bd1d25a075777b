// RUN: fuse-veto-test %s | FileCheck %s

// CHECK: 14 of 14 vetoes hold

!t = tensor<2x2xf32>
!flat = tensor<4xf32>

module @combine_matmul attributes {test.prepare = "convert-fuse-to-linalg,fuse-epilogues"} {
  func.func @f(%x: !t) -> (!t, !t) {
    %u = arith.constant dense<2.0> : !t
    %v = arith.constant dense<3.0> : !t
    %0 = fuse.matmul %x, %u : (!t, !t) -> !t
    %1 = fuse.matmul %x, %v : (!t, !t) -> !t
    return %0, %1 : !t, !t
  }
}

module @flatten attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %0 = fuse.exp %x : (!t) -> !t
    return %0 : !t
  }
}

module @fold_constants attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f() -> !t {
    %x = arith.constant dense<-2.0> : !t
    %0 = fuse.relu %x : (!t) -> !t
    return %0 : !t
  }
}

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
module @fold_log_of_softmax {
  func.func @f(%x: !t, %max: tensor<2xf32>, %zeros: tensor<2xf32>) -> !t {
    %empty = tensor.empty() : !t
    %powers, %sums = linalg.generic {indexing_maps = [#all, #row, #all, #row], iterator_types = ["parallel", "reduction"]}
        ins(%x, %max : !t, tensor<2xf32>) outs(%empty, %zeros : !t, tensor<2xf32>) {
    ^bb0(%in: f32, %shift: f32, %out: f32, %sum: f32):
      %0 = arith.subf %in, %shift : f32
      %1 = math.exp %0 : f32
      %2 = arith.addf %sum, %1 : f32
      linalg.yield %1, %2 : f32, f32
    } -> (!t, tensor<2xf32>)
    %y = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = ["parallel", "parallel"]}
        ins(%powers, %sums : !t, tensor<2xf32>) outs(%empty : !t) {
    ^bb0(%power: f32, %sum: f32, %out: f32):
      %0 = arith.divf %power, %sum : f32
      %1 = math.log %0 : f32
      linalg.yield %1 : f32
    } -> !t
    return %y : !t
  }
}

module @fold_reshape attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !flat {
    %0 = fuse.exp %x : (!t) -> !t
    %1 = fuse.reshape %0 : (!t) -> !flat
    %2 = fuse.relu %1 : (!flat) -> !flat
    return %2 : !flat
  }
}

module @fold_transpose attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %0 = fuse.transpose %x {permutation = array<i64: 1, 0>} : (!t) -> !t
    %1 = fuse.matmul %x, %0 : (!t, !t) -> !t
    return %1 : !t
  }
}

module @fuse_elementwise attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %0 = fuse.exp %x : (!t) -> !t
    %1 = fuse.tanh %0 : (!t) -> !t
    return %1 : !t
  }
}

module @fuse_epilogue attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %0 = fuse.matmul %x, %x : (!t, !t) -> !t
    %1 = fuse.relu %0 : (!t) -> !t
    return %1 : !t
  }
}

module @fuse_to_linalg {
  func.func @f(%x: !t) -> !flat {
    %0 = fuse.matmul %x, %x : (!t, !t) -> !t
    %1 = fuse.relu %0 : (!t) -> !t
    %2 = fuse.softmax %1 {axis = 1} : (!t) -> !t
    %3 = fuse.reshape %2 : (!t) -> !flat
    return %3 : !flat
  }
}

module @gemm_to_linalg attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %0 = fuse.matmul %x, %x : (!t, !t) -> !t
    return %0 : !t
  }
}

module @hoist_invariant {
  func.func @f(%x: !t, %v: tensor<2xf32>) -> !t {
    %y = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
        ins(%v : tensor<2xf32>) outs(%x : !t) {
    ^bb0(%in: f32, %out: f32):
      %0 = math.exp %in : f32
      linalg.yield %0 : f32
    } -> !t
    return %y : !t
  }
}

module @linalg_to_fuse {
  func.func @f(%x: !t) -> !t {
    %0 = linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t
    return %0 : !t
  }
}

module @normalize_kernel {
  func.func @f(%x: !t) -> !t {
    %0 = linalg.add ins(%x, %x : !t, !t) outs(%x : !t) -> !t
    return %0 : !t
  }
}

module @simplify_kernel attributes {test.prepare = "convert-fuse-to-linalg"} {
  func.func @f(%x: !t) -> !t {
    %two = arith.constant dense<2.0> : !t
    %0 = fuse.mul %x, %two : (!t, !t) -> !t
    return %0 : !t
  }
}
