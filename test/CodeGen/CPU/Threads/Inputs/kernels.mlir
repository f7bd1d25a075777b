func.func @layer(%x: tensor<?x300xf32> {fuse.size_names = ["rows"]}, %w: tensor<300x517xf32>,
                 %bias: tensor<517xf32>) -> tensor<?x517xf32> {
  %0 = fuse.matmul %x, %w : (tensor<?x300xf32>, tensor<300x517xf32>) -> tensor<?x517xf32>
  %1 = fuse.add %0, %bias : (tensor<?x517xf32>, tensor<517xf32>) -> tensor<?x517xf32>
  %2 = fuse.gelu %1 : (tensor<?x517xf32>) -> tensor<?x517xf32>
  return %2 : tensor<?x517xf32>
}

func.func @tall(%a: tensor<403x200xf32>, %b: tensor<150x200xf32>) -> tensor<403x150xf32> {
  %t = fuse.transpose %b {permutation = array<i64: 1, 0>} : (tensor<150x200xf32>) -> tensor<200x150xf32>
  %y = fuse.matmul %a, %t : (tensor<403x200xf32>, tensor<200x150xf32>) -> tensor<403x150xf32>
  return %y : tensor<403x150xf32>
}

func.func @narrow_rows(%a: tensor<101x333xi8>, %b: tensor<333x250xi8>) -> tensor<101x250xi32> {
  %y = fuse.matmul %a, %b : (tensor<101x333xi8>, tensor<333x250xi8>) -> tensor<101x250xi32>
  return %y : tensor<101x250xi32>
}

func.func @batched(%a: tensor<?x?x90xf32> {fuse.size_names = ["batch", "rows"]},
                   %b: tensor<?x90x?xf32> {fuse.size_names = ["batch", "rows"]}) -> tensor<?x?x?xf32> {
  %y = fuse.matmul %a, %b : (tensor<?x?x90xf32>, tensor<?x90x?xf32>) -> tensor<?x?x?xf32>
  return %y : tensor<?x?x?xf32>
}

!heads = tensor<3x?x16xf32>
!scores = tensor<3x?x?xf32>
func.func @attention(%q: !heads {fuse.size_names = ["rows"]}, %k: tensor<3x16x?xf32> {fuse.size_names = ["rows"]},
                     %v: !heads {fuse.size_names = ["rows"]}) -> !heads {
  %s = fuse.matmul %q, %k : (!heads, tensor<3x16x?xf32>) -> !scores
  %p = fuse.softmax %s {axis = -1} : (!scores) -> !scores
  %y = fuse.matmul %p, %v : (!scores, !heads) -> !heads
  return %y : !heads
}

!image = tensor<1x20x61x59xf32>
!pooled = tensor<1x20x30x29xf32>
func.func @images(%x: !image, %dense: tensor<20x20x3x3xf32>, %each: tensor<20x1x3x3xf32>) -> !pooled {
  %0 = fuse.conv2d %x, %dense {padding = array<i64: 1, 1, 1, 1>} : (!image, tensor<20x20x3x3xf32>) -> !image
  %1 = fuse.conv2d %0, %each {padding = array<i64: 1, 1, 1, 1>, groups = 20} : (!image, tensor<20x1x3x3xf32>) -> !image
  %window = tensor.empty() : tensor<3x3xf32>
  %zeros = arith.constant dense<0.0> : !pooled
  %2 = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%1, %window : !image, tensor<3x3xf32>) outs(%zeros : !pooled) -> !pooled
  return %2 : !pooled
}

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @positions(%x: tensor<5x20001xi32>) -> tensor<5x20001xi32> {
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<5x20001xi32>) {
  ^bb0(%element: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %0 = arith.muli %i, %j : index
    %1 = arith.index_cast %0 : index to i32
    %2 = arith.addi %1, %element : i32
    linalg.yield %2 : i32
  } -> tensor<5x20001xi32>
  return %y : tensor<5x20001xi32>
}

// Blocks of K, rows first, and a split along M, with tails in each.
!square = tensor<131x131xf32>
func.func @scheduled(%a: !square, %b: !square) -> !square {
  %empty = tensor.empty() : !square
  %y = fuse.gemm maps [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      reduce [2] ins(%a, %b : !square, !square) outs(%empty : !square)
      attributes {schedule = #fuse.schedule<instruction = "mul_add", tile_m = 2, tile_n = 16, block_m = 12, block_n = 48,
                                            block_k = 50, pack_m = panels, order = by_rows, split = m>} {
  ^bb0(%sum: f32):
    fuse.yield %sum : f32
  } -> !square
  return %y : !square
}

func.func private @gather(%table: tensor<2x64xf32>, %ids: tensor<?xi64>) -> tensor<?x64xf32> {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %rows = tensor.dim %ids, %zero : tensor<?xi64>
  %empty = tensor.empty(%rows) : tensor<?x64xf32>
  %y = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<?xi64>) outs(%empty : tensor<?x64xf32>) {
  ^bb0(%id: i64, %out: f32):
    %i = arith.index_cast %id : i64 to index
    %j = linalg.index 1 : index
    %fits = arith.cmpi ult, %i, %two : index
    cf.assert %fits, "out of range"
    %element = tensor.extract %table[%i, %j] : tensor<2x64xf32>
    linalg.yield %element : f32
  } -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}

func.func @lookup(%table: tensor<2x64xf32>, %ids: tensor<?xi64> {fuse.size_names = ["rows"]}) -> tensor<?x64xf32> {
  %y = call @gather(%table, %ids) : (tensor<2x64xf32>, tensor<?xi64>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}

func.func @bad_lookup(%table: tensor<2x64xf32>) -> tensor<?x64xf32> {
  %ones = arith.constant dense<1> : tensor<5000xi64>
  %last = arith.constant 4999 : index
  %bad = arith.constant 2 : i64
  %0 = tensor.insert %bad into %ones[%last] : tensor<5000xi64>
  %ids = tensor.cast %0 : tensor<5000xi64> to tensor<?xi64>
  %y = call @gather(%table, %ids) : (tensor<2x64xf32>, tensor<?xi64>) -> tensor<?x64xf32>
  return %y : tensor<?x64xf32>
}

// The body asks for a size of the table.
func.func @reversed(%x: tensor<?x?xf32> {fuse.size_names = ["rows", "rows"]}) -> tensor<?x?xf32> {
  %y = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<?x?xf32>) {
  ^bb0(%element: f32):
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %rows = tensor.dim %x, %zero : tensor<?x?xf32>
    %last = arith.subi %rows, %one : index
    %row = arith.subi %last, %i : index
    %other = tensor.extract %x[%row, %j] : tensor<?x?xf32>
    linalg.yield %other : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

func.func @one_head(%q: tensor<700x16xf32>, %k: tensor<16x700xf32>, %v: tensor<700x16xf32>) -> tensor<700x16xf32> {
  %s = fuse.matmul %q, %k : (tensor<700x16xf32>, tensor<16x700xf32>) -> tensor<700x700xf32>
  %p = fuse.softmax %s {axis = -1} : (tensor<700x700xf32>) -> tensor<700x700xf32>
  %y = fuse.matmul %p, %v : (tensor<700x700xf32>, tensor<700x16xf32>) -> tensor<700x16xf32>
  return %y : tensor<700x16xf32>
}
