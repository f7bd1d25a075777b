//===- Bufferization.h - Bufferization of fuse.gemm -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DIALECT_FUSE_TRANSFORMS_BUFFERIZATION_H
#define FUSE_DIALECT_FUSE_TRANSFORMS_BUFFERIZATION_H

namespace mlir {
class DialectRegistry;

namespace fuse {
/// Lets One-Shot Bufferize turn a `fuse.gemm` on tensors into one on memrefs.
void registerBufferizableOpInterfaceExternalModels(DialectRegistry &registry);
} // namespace fuse
} // namespace mlir

#endif // FUSE_DIALECT_FUSE_TRANSFORMS_BUFFERIZATION_H
