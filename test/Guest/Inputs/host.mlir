// A host's ops and regions around, and between, what Fuse rewrites.
"host.global"() {sym_name = "state", kind = #host.kind<"x">} : () -> ()

func.func @mixed(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>, %token: !host.token)
    -> tensor<?x8xf32> attributes {host.note} {
  %unused = "host.unused"() : () -> tensor<4xf32>
  %0 = fuse.matmul %x, %w : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
  %1 = "host.between"(%0, %token) : (tensor<?x8xf32>, !host.token) -> tensor<?x8xf32>
  %2 = "host.region"(%1) ({
  ^bb0(%y: tensor<?x8xf32>):
    %t = fuse.transpose %w {permutation = array<i64: 1, 0>} : (tensor<8x8xf32>) -> tensor<8x8xf32>
    %3 = fuse.matmul %y, %t : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
    %4 = fuse.add %3, %0 : (tensor<?x8xf32>, tensor<?x8xf32>) -> tensor<?x8xf32>
    %5 = fuse.tanh %4 : (tensor<?x8xf32>) -> tensor<?x8xf32>
    "host.yield"(%5) : (tensor<?x8xf32>) -> ()
  }) : (tensor<?x8xf32>) -> tensor<?x8xf32>
  %6 = fuse.relu %2 : (tensor<?x8xf32>) -> tensor<?x8xf32>
  return %6 : tensor<?x8xf32>
}
