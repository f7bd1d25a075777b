//===- dense.c - A dense layer by OpenBLAS --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlp.h" // Written by fuse-compile.

#include <cblas.h>
#include <limits.h>

int blas_dense(const fuse_tensor *inputs, const fuse_tensor *outputs) {
  const fuse_tensor *x = &inputs[0], *weights = &inputs[1], *bias = &inputs[2];
  int64_t m = x->sizes[0], k = x->sizes[1], n = weights->sizes[1];
  // The pattern also matches a product of one column that the bias widens.
  if (m > INT_MAX || k > INT_MAX || n > INT_MAX || outputs[0].sizes[1] != n)
    return mlp_BAD_SIZE;

  float *y = outputs[0].data;
  const float *biases = bias->data;
  for (int64_t i = 0; i < m * n; ++i)
    y[i] = biases[i % bias->sizes[0]];
  if (m > 0 && k > 0 && n > 0)
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)m, (int)n,
                (int)k, 1, x->data, (int)k, weights->data, (int)n, 1, y,
                (int)n);
  return mlp_SUCCESS;
}
