//===- OpenBlas.cpp - OpenBLAS, for the product alone ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

#include <cblas.h>

namespace mlir::fuse::benchmark {

static std::function<void()> prepare(const Problem &problem, Tensor &result) {
  auto m = static_cast<blasint>(problem.workload.m);
  auto k = static_cast<blasint>(problem.workload.k);
  auto n = static_cast<blasint>(problem.workload.n);
  bool isTransposed = problem.workload.isTransposed();
  const auto *x = reinterpret_cast<const float *>(problem.x.getBytes().data());
  const auto *weight =
      reinterpret_cast<const float *>(problem.weight.getBytes().data());
  auto *y = reinterpret_cast<float *>(result.getBytes().data());

  if (m == 1 && isTransposed)
    return [=] {
      cblas_sgemv(CblasRowMajor, CblasNoTrans, n, k, 1, weight, k, x, 1, 0, y,
                  1);
    };
  return [=] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans,
                isTransposed ? CblasTrans : CblasNoTrans, m, n, k, 1, x, k,
                weight, isTransposed ? k : n, 0, y, n);
  };
}

Peer getOpenBlas() {
  openblas_set_num_threads(1);
  StringRef version = openblas_get_config();
  version.consume_front("OpenBLAS ");
  return {"OpenBLAS",
          (version.split(' ').first + ", with its kernels for " +
           openblas_get_corename())
              .str(),
          /*hasEpilogue=*/false, prepare};
}

} // namespace mlir::fuse::benchmark
