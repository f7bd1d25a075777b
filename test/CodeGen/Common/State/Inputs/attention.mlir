// Three query heads share each of two key heads, under a sliding causal mask.
!q = tensor<?x2x3x?x16xf32>
!k = tensor<?x2x?x16xf32>
!shared = tensor<?x2x1x?x16xf32>
!scores = tensor<?x2x3x?x?xf32>
func.func @main(%q: !q {fuse.size_names = ["batch", "new"]},
                %k: !k {fuse.size_names = ["batch", "new"]}, %v: !k {fuse.size_names = ["batch", "new"]},
                %pastK: !k {fuse.name = "past_key_values.key", fuse.size_names = ["batch", "old"]},
                %pastV: !k {fuse.name = "past_key_values.value", fuse.size_names = ["batch", "old"]})
    -> (!q {fuse.name = "y"}, !k {fuse.name = "present.key"}, !k {fuse.name = "present.value"}) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %window = arith.constant 60 : index
  %batch = tensor.dim %k, %c0 : !k
  %new = tensor.dim %k, %c2 : !k
  %old = tensor.dim %pastK, %c2 : !k
  %all = arith.addi %old, %new : index
  %keys = tensor.concat dim(2) %pastK, %k : (!k, !k) -> !k
  %values = tensor.concat dim(2) %pastV, %v : (!k, !k) -> !k

  %seen = arith.constant 0.0 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %empty = tensor.empty(%new, %all) : tensor<?x?xf32>
  %mask = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%empty : tensor<?x?xf32>) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %last = arith.addi %i, %old : index
    %isEarlier = arith.cmpi sge, %last, %j : index
    %end = arith.addi %j, %window : index
    %isNear = arith.cmpi sgt, %end, %last : index
    %isSeen = arith.andi %isEarlier, %isNear : i1
    %0 = arith.select %isSeen, %seen, %hidden : f32
    linalg.yield %0 : f32
  } -> tensor<?x?xf32>

  %scale = arith.constant dense<0.25> : tensor<f32>
  %0 = fuse.reshape %keys, %batch, %all : (!k, index, index) -> !shared
  %1 = fuse.transpose %0 {permutation = array<i64: 0, 1, 2, 4, 3>} : (!shared) -> tensor<?x2x1x16x?xf32>
  %2 = fuse.mul %1, %scale : (tensor<?x2x1x16x?xf32>, tensor<f32>) -> tensor<?x2x1x16x?xf32>
  %3 = fuse.matmul %q, %2 : (!q, tensor<?x2x1x16x?xf32>) -> !scores
  %4 = fuse.add %3, %mask : (!scores, tensor<?x?xf32>) -> !scores
  %5 = fuse.softmax %4 {axis = -1} : (!scores) -> !scores
  %6 = fuse.reshape %values, %batch, %all : (!k, index, index) -> !shared
  %y = fuse.matmul %5, %6 : (!scores, !shared) -> !q
  return %y, %keys, %values : !q, !k, !k
}
