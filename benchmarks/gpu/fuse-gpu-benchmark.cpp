//===- fuse-gpu-benchmark.cpp - Fuse beside cuBLASLt ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <cublasLt.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

#define WORKLOAD(name, ...)                                                    \
  extern "C" int name##_on_stream(const void *, const void *, const void *,    \
                                  void *, void *, void *);                     \
  extern "C" size_t name##_workspace_size();
#include "Workloads.inc"
#undef WORKLOAD

namespace {
enum Kind { layer, gelu, residual, attention };

struct Workload {
  const char *name;
  int (*run)(const void *, const void *, const void *, void *, void *, void *);
  size_t (*getWorkspaceSize)();
  Kind kind;
  int64_t batch, m, k, n;
};

using Task = std::function<void()>;
} // namespace

static const Workload kWorkloads[] = {
#define WORKLOAD(name, ...)                                                    \
  {#name, name##_on_stream, name##_workspace_size, __VA_ARGS__},
#include "Workloads.inc"
};

static void check(int status, const char *what) {
  if (status == 0)
    return;
  std::fprintf(stderr, "fuse-gpu-benchmark: error: %s returned %d\n", what,
               status);
  std::exit(EXIT_FAILURE);
}
#define CHECK(call) check(call, #call)

namespace {
/// Numbers of f16 on the device, and their copy on the host.
struct Buffer {
  explicit Buffer(size_t count, float scale = 0) : host(count) {
    static std::minstd_rand engine;
    std::uniform_real_distribution<float> draw(-1, 1);
    if (scale != 0)
      std::generate(host.begin(), host.end(),
                    [&] { return __float2half(draw(engine) * scale); });
    CHECK(cudaMalloc(&device, count * sizeof(__half)));
    CHECK(cudaMemcpy(device, host.data(), count * sizeof(__half),
                     cudaMemcpyHostToDevice));
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() { cudaFree(device); }

  void fetch() {
    CHECK(cudaMemcpy(host.data(), device, host.size() * sizeof(__half),
                     cudaMemcpyDeviceToHost));
  }
  double operator[](size_t index) const { return __half2float(host[index]); }

  std::vector<__half> host;
  void *device = nullptr;
};

/// `y` = `x` times `w`, or its transpose, plus `extra`. All are row-major.
struct Product {
  Kind kind;
  int64_t batch, m, k, n;
  bool isTransposed;
  const void *x, *w, *extra;
  void *y;
};
} // namespace

/// The median microseconds of each task, which run in turns.
static std::vector<double> timeInTurns(const std::vector<Task> &tasks) {
  constexpr int kRounds = 9, kRepeats = 20;
  cudaEvent_t start = nullptr, stop = nullptr;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  std::vector<std::vector<float>> samples(tasks.size(),
                                          std::vector<float>(kRounds));
  for (int round = 0; round < kRounds; ++round) {
    for (size_t index = 0; index < tasks.size(); ++index) {
      tasks[index]();
      CHECK(cudaEventRecord(start));
      for (int repeat = 0; repeat < kRepeats; ++repeat)
        tasks[index]();
      CHECK(cudaEventRecord(stop));
      CHECK(cudaEventSynchronize(stop));
      CHECK(cudaEventElapsedTime(&samples[index][round], start, stop));
    }
  }
  std::vector<double> medians;
  for (std::vector<float> &times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[kRounds / 2] * 1e3 / kRepeats);
  }
  return medians;
}

static cublasLtMatrixLayout_t describe(int32_t batch, int64_t rows,
                                       int64_t length) {
  cublasLtMatrixLayout_t layout = nullptr;
  int64_t distance = rows * length;
  CHECK(cublasLtMatrixLayoutCreate(&layout, CUDA_R_16F, length, rows, length));
  CHECK(cublasLtMatrixLayoutSetAttribute(
      layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof batch));
  CHECK(cublasLtMatrixLayoutSetAttribute(
      layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &distance,
      sizeof distance));
  return layout;
}

/// The fastest of the algorithms that cuBLASLt proposes. It is column-major, so
/// it computes the transposed product.
static Task prepare(const Product &product, const Buffer &workspace) {
  static cublasLtHandle_t handle = nullptr;
  if (!handle)
    CHECK(cublasLtCreate(&handle));
  cublasLtMatmulDesc_t operation = nullptr;
  CHECK(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
    CHECK(cublasLtMatmulDescSetAttribute(operation, attribute, &value,
                                         sizeof value));
  };
  set(CUBLASLT_MATMUL_DESC_TRANSA,
      product.isTransposed ? CUBLAS_OP_T : CUBLAS_OP_N);
  if (product.kind == layer || product.kind == gelu) {
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, product.kind == gelu
                                           ? CUBLASLT_EPILOGUE_GELU_BIAS
                                           : CUBLASLT_EPILOGUE_BIAS);
    set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, product.extra);
  }
  auto batch = static_cast<int32_t>(product.batch);
  cublasLtMatrixLayout_t w = product.isTransposed
                                 ? describe(batch, product.n, product.k)
                                 : describe(batch, product.k, product.n),
                         x = describe(batch, product.m, product.k),
                         y = describe(batch, product.m, product.n);

  size_t bytes = workspace.host.size() * sizeof(__half);
  cublasLtMatmulPreference_t preference = nullptr;
  CHECK(cublasLtMatmulPreferenceCreate(&preference));
  CHECK(cublasLtMatmulPreferenceSetAttribute(
      preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes,
      sizeof bytes));
  constexpr int kCandidates = 8;
  cublasLtMatmulHeuristicResult_t proposals[kCandidates];
  int count = 0;
  CHECK(cublasLtMatmulAlgoGetHeuristic(handle, operation, w, x, y, y,
                                       preference, kCandidates, proposals,
                                       &count));
  check(count == 0, "the search for an algorithm");

  std::vector<Task> tasks;
  for (int index = 0; index < count; ++index)
    tasks.emplace_back([=, algorithm = proposals[index].algo,
                        room = workspace.device] {
      float one = 1, keeps = product.kind == residual;
      CHECK(cublasLtMatmul(handle, operation, &one, product.w, w, product.x, x,
                           &keeps,
                           product.kind == residual ? product.extra : product.y,
                           y, product.y, y, &algorithm, room, bytes, nullptr));
    });
  std::vector<double> times = timeInTurns(tasks);
  return tasks[std::min_element(times.begin(), times.end()) - times.begin()];
}

/// One row of the result, in double precision.
static std::vector<double> computeRow(const Workload &work, int64_t row,
                                      const Buffer &x, const Buffer &w,
                                      const Buffer &extra) {
  int64_t first = row / work.m * work.n;
  std::vector<double> sums(work.n), result(work.k);
  for (int64_t column = 0; column < work.n; ++column) {
    double &sum = sums[column];
    for (int64_t step = 0; step < work.k; ++step)
      sum += x[row * work.k + step] * w[(first + column) * work.k + step];
    if (work.kind != attention)
      sum += extra[work.kind == residual ? row * work.n + column : column];
    if (work.kind == gelu)
      sum *= 0.5 + 0.5 * std::tanh(std::sqrt(2 / M_PI) *
                                   (sum + 0.044715 * sum * sum * sum));
  }
  if (work.kind != attention)
    return sums;
  double total = 0;
  for (double &sum : sums)
    total += sum = std::exp(sum);
  for (int64_t key = 0; key < work.n; ++key)
    for (int64_t column = 0; column < work.k; ++column)
      result[column] +=
          sums[key] / total * extra[(first + key) * work.k + column];
  return result;
}

static void measure(const Workload &work) {
  auto [name, run, getWorkspaceSize, kind, batch, m, k, n] = work;
  int64_t width = kind == attention ? k : n;
  constexpr size_t kPeerWorkspace = 16 << 20;
  Buffer x(batch * m * k, 1),
      w(batch * n * k, 4 / std::sqrt(static_cast<float>(k))),
      extra(kind == attention  ? batch * n * k
            : kind == residual ? m * n
                               : n,
            1),
      y(batch * m * width), sums(batch * m * n),
      workspace(std::max(getWorkspaceSize() / sizeof(__half), kPeerWorkspace));
  Task fuse = [&] {
    CHECK(work.run(x.device, w.device, extra.device, y.device, workspace.device,
                   nullptr));
  };
  fuse();
  y.fetch();
  for (int64_t row : {int64_t(0), batch * m / 2, batch * m - 1}) {
    std::vector<double> wanted = computeRow(work, row, x, w, extra);
    for (int64_t column = 0; column < width; ++column)
      check(!(std::abs(y[row * width + column] - wanted[column]) <=
              0.004 * (std::abs(wanted[column]) + 1)),
            "the check of a result");
  }

  Task peer = prepare({kind, batch, m, k, n, /*isTransposed=*/true, x.device,
                       w.device, extra.device, sums.device},
                      workspace);
  if (kind == attention)
    peer = [first = peer,
            second = prepare({kind, batch, m, n, k, /*isTransposed=*/false,
                              sums.device, extra.device, nullptr, y.device},
                             workspace)] {
      first();
      second();
    };
  std::vector<double> times = timeInTurns({fuse, peer});
  double flops =
      (kind == attention ? 4.0 : 2.0) * static_cast<double>(batch * m * k * n);
  std::printf("| %s | %.1f | %.1f | %.1f | %.2f |\n", name, times[0],
              flops / times[0] * 1e-6, times[1], times[1] / times[0]);
}

int main() {
  cudaDeviceProp properties = {};
  CHECK(cudaGetDeviceProperties(&properties, 0));
  std::printf("%s, cuBLASLt %zu. For attention, cuBLASLt runs the two products "
              "alone.\n\n"
              "| batch, M, K, N | µs | TFLOP/s | cuBLASLt's µs | speed over it "
              "|\n|---|--:|--:|--:|--:|\n",
              properties.name, cublasLtGetVersion());
  for (const Workload &work : kWorkloads)
    measure(work);
  return EXIT_SUCCESS;
}
