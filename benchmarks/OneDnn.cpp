//===- OneDnn.cpp - oneDNN, with packed weights and post-ops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Peers.h"

#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FormatVariadic.h"

#include <oneapi/dnnl/dnnl.hpp>

#include <unordered_map>

namespace mlir::fuse::benchmark {

using dnnl::memory;
using Layout = memory::format_tag;
using Arguments = std::unordered_map<int, memory>;

static memory::desc describe(int64_t rows, int64_t columns, Layout layout) {
  return {{rows, columns}, memory::data_type::f32, layout};
}

static memory wrap(const Tensor &tensor, const memory::desc &desc,
                   const dnnl::engine &engine) {
  return {desc, engine, const_cast<char *>(tensor.getBytes().data())};
}

static void appendActivation(dnnl::post_ops &ops, Activation activation) {
  if (activation == Activation::None)
    return;
  dnnl::algorithm algorithm = dnnl::algorithm::eltwise_relu;
  if (activation == Activation::Gelu)
    algorithm = dnnl::algorithm::eltwise_gelu_erf;
  if (activation == Activation::Silu)
    algorithm = dnnl::algorithm::eltwise_swish;
  float alpha = activation == Activation::Silu ? 1 : 0;
#if DNNL_VERSION_MAJOR < 3
  ops.append_eltwise(/*scale=*/1, algorithm, alpha, /*beta=*/0);
#else
  ops.append_eltwise(algorithm, alpha, /*beta=*/0);
#endif
}

static dnnl::matmul::primitive_desc
describeMatmul(const memory::desc &x, const memory::desc &weight,
               const memory::desc &bias, const memory::desc &result,
               const dnnl::post_ops &ops, const dnnl::engine &engine) {
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(ops);
#if DNNL_VERSION_MAJOR < 3
  return {dnnl::matmul::desc(x, weight, bias, result), attributes, engine};
#else
  return {engine, x, weight, bias, result, attributes};
#endif
}

/// oneDNN takes its thread count from whichever OpenMP it was linked with.
static void setThreads(unsigned threads) {
  void *setNumThreads = llvm::sys::DynamicLibrary::getPermanentLibrary(nullptr)
                            .getAddressOfSymbol("omp_set_num_threads");
  if (setNumThreads)
    reinterpret_cast<void (*)(int)>(setNumThreads)(static_cast<int>(threads));
}

static void prepare(const Problem &problem, unsigned threads, ServeFn serve) {
  setThreads(threads);
  const LayerData &layer = *problem.layer;
  int64_t m = layer.m, k = layer.k, n = layer.n;
  Tensor result = allocate({m, n}, problem.resultType);
  dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  memory::desc xDesc = describe(m, k, Layout::ab);
  memory::desc resultDesc = describe(m, n, Layout::ab);
  memory::desc weightDesc =
      describe(k, n, layer.isTransposed() ? Layout::ba : Layout::ab);
  memory weight = wrap(layer.weight, weightDesc, engine);
  Arguments arguments = {{DNNL_ARG_SRC, wrap(layer.x, xDesc, engine)},
                         {DNNL_ARG_WEIGHTS, weight},
                         {DNNL_ARG_DST, wrap(result, resultDesc, engine)}};

  memory::desc biasDesc;
  if (layer.hasConstants()) {
    weightDesc = describe(k, n, Layout::any);
    biasDesc = describe(1, n, Layout::ab);
    arguments[DNNL_ARG_BIAS] = wrap(layer.bias, biasDesc, engine);
  }
  dnnl::post_ops ops;
  appendActivation(ops, layer.activation);
  if (layer.form == Form::Residual) {
    arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(ops.len()) | DNNL_ARG_SRC_1] =
        wrap(layer.residual, resultDesc, engine);
    ops.append_binary(dnnl::algorithm::binary_add, resultDesc);
  }

  dnnl::matmul::primitive_desc desc =
      describeMatmul(xDesc, weightDesc, biasDesc, resultDesc, ops, engine);
  if (layer.hasConstants()) {
    memory packed(desc.weights_desc(), engine);
    dnnl::reorder(weight, packed).execute(stream, weight, packed);
    arguments[DNNL_ARG_WEIGHTS] = packed;
  }
  dnnl::matmul matmul(desc);
  auto run = [&] {
    matmul.execute(stream, arguments);
    stream.wait();
  };
  serve(run, result);
}

Contender getOneDnn() {
  const dnnl::version_t *version = dnnl::version();
  return {"oneDNN",
          llvm::formatv("{0}.{1}.{2}", version->major, version->minor,
                        version->patch),
          Scope::Layer, prepare};
}

} // namespace mlir::fuse::benchmark
