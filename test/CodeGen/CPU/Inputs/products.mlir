// A product with constant weights and one with dynamic sizes. check-products
// fills in the types and the 23 x 150 weights.
func.func @products(%a: tensor<37x23xLHS>, %bias: tensor<150xSUM>,
                    %c: tensor<?x?xLHS>, %d: tensor<?x?xRHS>)
    -> (tensor<37x150xSUM>, tensor<?x?xSUM>) {
  %numbers = arith.constant dense<[
    WEIGHTS
  ]> : tensor<3450xi32>
  // Every type holds these exactly, or wraps them.
  %flat = fuse.cast %numbers : (tensor<3450xi32>) -> tensor<3450xRHS>
  %b = fuse.reshape %flat : (tensor<3450xRHS>) -> tensor<23x150xRHS>
  %0 = fuse.matmul %a, %b : (tensor<37x23xLHS>, tensor<23x150xRHS>) -> tensor<37x150xSUM>
  %1 = fuse.add %0, %bias : (tensor<37x150xSUM>, tensor<150xSUM>) -> tensor<37x150xSUM>
  %2 = fuse.matmul %c, %d : (tensor<?x?xLHS>, tensor<?x?xRHS>) -> tensor<?x?xSUM>
  return %1, %2 : tensor<37x150xSUM>, tensor<?x?xSUM>
}
