//===- Emulator.h - Runs AArch64 code under QEMU --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_DRIVER_EMULATOR_H
#define FUSE_DRIVER_EMULATOR_H

#include "fuse/Driver/Compiler.h"
#include "fuse/Driver/Tensor.h"

#include <string>
#include <vector>

namespace mlir::fuse {

/// Whether `target` is AArch64 Linux, and this machine is something else.
bool needsEmulator(const Target &target);

/// A command that runs QEMU's user mode with a CPU that suits `target`.
llvm::Expected<std::string> findEmulator(const Target &target);

/// Links `program` once with a harness, and runs it under each of `emulators`,
/// which are commands such as "qemu-aarch64 -cpu max". Returns the outputs of
/// each run. Every buffer ends at an inaccessible page, inputs are read-only,
/// and a stray access is an error.
llvm::Expected<std::vector<std::vector<Tensor>>>
runEmulated(const Program &program, ArrayRef<Tensor> inputs,
            ArrayRef<std::string> emulators);

} // namespace mlir::fuse

#endif // FUSE_DRIVER_EMULATOR_H
