// Patterns for --fuse-merge-composites. The first that matches an op takes it,
// so the larger ones come first.

!any = tensor<*xf32>

// Strides, padding and the like are absent, and so may be anything.
func.func @conv2d_bias_relu(%x: !any, %weights: !any, %bias: !any) -> !any {
  %0 = fuse.conv2d %x, %weights : (!any, !any) -> !any
  %1 = fuse.add %0, %bias : (!any, !any) -> !any
  %2 = fuse.relu %1 : (!any) -> !any
  return %2 : !any
}

// Two forms of one composite.
func.func @with_relu(%x: !any, %weights: !any {fuse.constant}, %bias: !any) -> !any
    attributes {fuse.name = "matmul_bias_activation"} {
  %0 = fuse.matmul %x, %weights : (!any, !any) -> !any
  %1 = fuse.add %0, %bias : (!any, !any) -> !any
  %2 = fuse.relu %1 : (!any) -> !any
  return %2 : !any
}

func.func @with_gelu(%x: !any, %weights: !any {fuse.constant}, %bias: !any) -> !any
    attributes {fuse.name = "matmul_bias_activation"} {
  %0 = fuse.matmul %x, %weights : (!any, !any) -> !any
  %1 = fuse.add %0, %bias : (!any, !any) -> !any
  %2 = fuse.gelu %1 : (!any) -> !any
  return %2 : !any
}

// (a + b) * (a - b), with the same a and b in both.
func.func @add_sub_mul(%a: !any, %b: !any) -> !any attributes {fuse.any_element_type} {
  %0 = fuse.add %a, %b : (!any, !any) -> !any
  %1 = fuse.sub %a, %b : (!any, !any) -> !any
  %2 = fuse.mul %0, %1 : (!any, !any) -> !any
  return %2 : !any
}

func.func @add_relu(%a: !any, %b: !any) -> !any attributes {fuse.any_element_type} {
  %0 = fuse.add %a, %b : (!any, !any) -> !any
  %1 = fuse.relu %0 : (!any) -> !any
  return %1 : !any
}
