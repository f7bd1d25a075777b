//===- Registration.h - Adds Fuse to a host compiler ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_PIPELINES_REGISTRATION_H
#define FUSE_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::fuse {

/// Adds the dialect, and its implementations of upstream's interfaces.
void registerDialect(DialectRegistry &registry);

/// Registers every pass and pipeline of Fuse by name. Later calls do nothing.
void registerPasses();

} // namespace mlir::fuse

#endif // FUSE_PIPELINES_REGISTRATION_H
