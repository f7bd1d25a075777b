// Each term is 1 plus a small power of two. A sum that takes them one after the
// other soon has no room for the small part, and a pairwise one keeps it.
// RUN: fuse-literal-test %s --cpu=%host_cpus

!row = tensor<1x300001xf32>
!columns = tensor<100003x19xf32>
!image = tensor<601x3x501xf32>

func.func @inner(%x: tensor<f32> {check.is = "1.000030517578125"}) {
  %zeros = arith.constant dense<0.0> : !row
  %row = fuse.add %x, %zeros : (tensor<f32>, !row) -> !row
  %0 = fuse.reduce_sum %row {axis = 1, check.near = "300010.1553"} : (!row) -> tensor<1x1xf32>
  %1 = fuse.reduce_mean %row {axis = 1, check.near = "1.0000305176"} : (!row) -> tensor<1x1xf32>
  return
}

func.func @outer(%x: tensor<f32> {check.is = "1.000030517578125"}) {
  %zeros = arith.constant dense<0.0> : !columns
  %columns = fuse.add %x, %zeros : (tensor<f32>, !columns) -> !columns
  %means = fuse.reduce_mean %columns {axis = 0} : (!columns) -> tensor<1x19xf32>
  %0 = fuse.reduce_max %means {axis = 1, check.near = "1.0000305176"} : (tensor<1x19xf32>) -> tensor<1x1xf32>
  return
}

func.func @two_axes(%x: tensor<3x1xf32> {check.is = "1.000030517578125 2.00006103515625 inf"}) {
  %zeros = arith.constant dense<0.0> : !image
  %image = fuse.add %x, %zeros : (tensor<3x1xf32>, !image) -> !image
  %init = arith.constant dense<1000.0> : tensor<3xf32>
  %0 = linalg.reduce { arith.addf } ins(%image : !image) outs(%init : tensor<3xf32>) dimensions = [0, 2]
      {check.near = "302110.1889 603220.3777 inf"}
  return
}

func.func @doubles(%x: tensor<f64> {check.is = "0x1.00000000001p0"}) {
  %zeros = arith.constant dense<0.0> : tensor<300001xf64>
  %row = fuse.add %x, %zeros : (tensor<f64>, tensor<300001xf64>) -> tensor<300001xf64>
  %0 = fuse.reduce_mean %row {axis = 0, check.near = "0x1.00000000001p0"} : (tensor<300001xf64>) -> tensor<1xf64>
  return
}

// The compiler folds this one.
func.func @constant() {
  %row = arith.constant dense<1.000030517578125> : !row
  %0 = fuse.reduce_sum %row {axis = 1, check.near = "300010.1553"} : (!row) -> tensor<1x1xf32>
  return
}
