//===- Peers.h - Fuse, and what it is compared with -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_PEERS_H
#define FUSE_BENCHMARKS_PEERS_H

#include "Workload.h"
#include "fuse/Driver/Compiler.h"

#include <functional>
#include <string>

namespace mlir::fuse::benchmark {

/// Takes what is to be timed, and the tensor that it writes.
using ServeFn =
    function_ref<void(function_ref<void()> run, const Tensor &result)>;

/// How much of a workload a contender computes.
enum class Scope { Product, Layer, Model };

struct Contender {
  std::string name;
  std::string version;
  Scope scope;
  /// Does all that can be done ahead, and hands the rest to `serve`.
  std::function<void(const Problem &problem, unsigned threads, ServeFn serve)>
      prepare;
};

Contender getFuse(const CompileOptions &options);
Contender getOneDnn();
Contender getOnnxRuntime();
Contender getOpenBlas();

/// A loop of nothing but independent f32 multiply-adds.
struct FmaLoop {
  void (*run)();
  double flops;
  unsigned vectorBits;
};

/// The loop with the widest fixed-size vectors that `target` has.
FmaLoop getFmaLoop(const Target &target);

} // namespace mlir::fuse::benchmark

#endif // FUSE_BENCHMARKS_PEERS_H
