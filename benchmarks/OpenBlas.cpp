//===- OpenBlas.cpp - OpenBLAS, for the product alone ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

#include <cblas.h>

namespace mlir::fuse::benchmark {

static void prepare(const Problem &problem, unsigned threads, ServeFn serve) {
  openblas_set_num_threads(static_cast<int>(threads));
  const LayerData &layer = *problem.layer;
  auto m = static_cast<blasint>(layer.m);
  auto k = static_cast<blasint>(layer.k);
  auto n = static_cast<blasint>(layer.n);
  bool isTransposed = layer.isTransposed();
  Tensor result = allocate({m, n}, problem.resultType);
  const auto *x = reinterpret_cast<const float *>(layer.x.getBytes().data());
  const auto *weight =
      reinterpret_cast<const float *>(layer.weight.getBytes().data());
  auto *y = reinterpret_cast<float *>(result.getBytes().data());

  auto run = [&] {
    if (m == 1 && isTransposed)
      cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, weight, k, x, 1, 0, y,
                  1);
    else
      cblas_sgemm(CblasRowMajor, CblasNoTrans,
                  isTransposed ? CblasTrans : CblasNoTrans, m, n, k, 1, x, k,
                  weight, isTransposed ? k : n, 0, y, n);
  };
  serve(run, result);
}

Contender getOpenBlas() {
  StringRef version = openblas_get_config();
  version.consume_front("OpenBLAS ");
  return {"OpenBLAS",
          (version.split(' ').first + ", with its kernels for " +
           openblas_get_corename())
              .str(),
          Scope::Product, prepare};
}

} // namespace mlir::fuse::benchmark
