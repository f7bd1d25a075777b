//===- TiedWeights.h - Weights that repeat a gathered table ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_TIEDWEIGHTS_H
#define FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_TIEDWEIGHTS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::fuse {

/// Exporters often write a tied embedding twice. Makes the gemms below `root`
/// read the table itself, so that it is stored once.
///
///   %row = tensor.extract %table[%id, %k]
///   %y = fuse.gemm ins(%x[m, k], %transposedCopy[k, n])
///
/// becomes
///
///   %y = fuse.gemm ins(%x[m, k], %table[n, k])
void tieWeights(Operation *root, RewriterBase &rewriter);

} // namespace mlir::fuse

#endif // FUSE_LIB_DIALECT_FUSE_TRANSFORMS_CONSTANTS_TIEDWEIGHTS_H
