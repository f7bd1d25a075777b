//===- Accesses.h - Finds the bytes behind an address ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef FUSE_TEST_SIMULATOR_ACCESSES_H
#define FUSE_TEST_SIMULATOR_ACCESSES_H

#include "Simulator/Launch.h"

namespace mlir::fuse::simulator {

enum class Space { Generic, Global, Shared, Local, Parameter };

/// The bytes that a lane reaches, or else null and the launch's fault.
char *reach(Warp &warp, unsigned lane, Space space, uint64_t address,
            unsigned size, SharedMemory::Use use);

/// Each lane's address in `operand`. Those of shared memory have 32 bits.
std::array<uint64_t, kLanes> getAddresses(Warp &warp, const Operand &operand,
                                          Space space);

} // namespace mlir::fuse::simulator

#endif // FUSE_TEST_SIMULATOR_ACCESSES_H
