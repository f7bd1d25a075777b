//===- Partition.h - Chooses the nodes that Fuse takes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_PROVIDER_PARTITION_H
#define FUSE_LIB_PROVIDER_PARTITION_H

#include "Provider/Graph.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::fuse::provider {

/// The largest parts of `graph` that Fuse can import, and that hold a product.
/// No path leaves a part and comes back. `leave` is told of the nodes that Fuse
/// cannot import.
std::vector<Part> chooseParts(
    const Graph &graph,
    llvm::function_ref<void(const Graph::Node &, llvm::StringRef reason)>
        leave);

} // namespace mlir::fuse::provider

#endif // FUSE_LIB_PROVIDER_PARTITION_H
