func.func @split(%a: tensor<7x22xui8>, %b: tensor<22x9xi8>) -> tensor<7x9xi32> {
  %0 = fuse.matmul %a, %b {fuse.schedule = #fuse.schedule<instruction = "split_dot", tile_m = 2, tile_n = 4,
                                                          block_m = 8, block_n = 12, block_k = 24, pack_m = rows>}
      : (tensor<7x22xui8>, tensor<22x9xi8>) -> tensor<7x9xi32>
  return %0 : tensor<7x9xi32>
}
