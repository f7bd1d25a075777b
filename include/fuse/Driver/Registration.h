//===- Registration.h - Everything that the tools register ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_REGISTRATION_H
#define FUSE_DRIVER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::fuse {

/// Adds the dialects, extensions and translations of Fuse and of upstream MLIR
/// to `registry`, and registers their passes and pipelines.
void registerEverything(DialectRegistry &registry);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_REGISTRATION_H
