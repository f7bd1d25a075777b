//===- Peers.h - What Fuse is measured against ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_BENCHMARKS_PEERS_H
#define FUSE_BENCHMARKS_PEERS_H

#include "Workload.h"
#include "fuse/Target/Target.h"

#include <functional>
#include <string>

namespace mlir::fuse::benchmark {

/// A library that computes f32 workloads, on one thread.
struct Peer {
  std::string name;
  std::string version;
  /// Whether it computes more than the product.
  bool hasEpilogue;
  /// Does all that can be done ahead, and returns what is timed.
  std::function<void()> (*prepare)(const Problem &problem, Tensor &result);
};

Peer getOneDnn();
Peer getOpenBlas();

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
